package dev.bowline.core.internal.expression;

import dev.bowline.core.internal.Instants;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonBoolean;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.json.JsonString;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A compiled expression: immutable, deterministic and safe to share between threads. */
public final class Expression {
    public static final int LENGTH_MAX = 10_000;

    private static final Pattern NULL_GUARD = Pattern.compile("\\s*([A-Za-z_][\\w-]*)\\s*([!=])=\\s*null\\s*");

    /** One clause of a condition: {@code name != null}, or {@code name == null} if it {@code wantsEmpty}. */
    public record Guard(String name, boolean wantsEmpty) {}

    private final String source;
    private final Set<String> names;
    private final List<Guard> guards;
    private final @Nullable CelProgram program;

    private Expression(String source, Set<String> names, List<Guard> guards, @Nullable CelProgram program) {
        this.source = source;
        this.names = Collections.unmodifiableSet(names);
        this.guards = guards;
        this.program = program;
    }

    /** Compiles it, or throws {@link ExpressionException} with the column and cause. */
    public static Expression compile(String source) {
        return compile(source, false);
    }

    /** As {@link #compile}, for a new programme: it also refuses a literal that cannot be read, which a stored one may hold. */
    public static Expression check(String source) {
        return compile(source, true);
    }

    private static Expression compile(String source, boolean checksLiterals) {
        if (source.length() > LENGTH_MAX) {
            throw new ExpressionException("an expression may have " + LENGTH_MAX + " characters at most");
        }
        List<Guard> guards = new ArrayList<>();
        Set<String> names = new LinkedHashSet<>();
        for (String clause : source.split("&&", -1)) {
            Matcher guard = NULL_GUARD.matcher(clause);
            if (!guard.matches()) {
                CelProgram program = CelProgram.compile(source, checksLiterals);
                return new Expression(source, program.names(), List.of(), program);
            }
            guards.add(new Guard(guard.group(1), guard.group(2).equals("=")));
            names.add(guard.group(1));
        }
        return new Expression(source, names, List.copyOf(guards), null);
    }

    /** The variables that it reads, in order of first use. */
    public Set<String> names() {
        return names;
    }

    /** Its clauses, if it is nothing but null guards joined by {@code &&}; otherwise none. These need no CEL. */
    public List<Guard> guards() {
        return guards;
    }

    /** Its value, with the object's fields as variables. */
    public Json evaluate(JsonObject fields) {
        return evaluate(Variables.of(fields));
    }

    public Json evaluate(Variables variables) {
        return program == null ? JsonBoolean.of(guardsHold(variables)) : program.evaluate(variables);
    }

    /**
     * Its value. An error after it has used the value of an empty variable gives {@code meanwhile}, since that one has yet to come.
     * To ask whether a variable is empty is no such use, and a spent budget is always an error.
     */
    public Json evaluate(Variables variables, Json meanwhile) {
        return evaluate(variables, meanwhile, value -> value);
    }

    /** Whether it is true. What is neither true nor false is an error, and false stands for one that must wait. */
    public boolean holds(Variables variables) {
        return program == null
                ? guardsHold(variables)
                : evaluate(variables, false, value -> {
                    if (value instanceof JsonBoolean truth) {
                        return truth.asBoolean();
                    }
                    throw new ExpressionException("`" + source + "` gave " + value.describe() + ", not true or false");
                });
    }

    private <T> T evaluate(Variables variables, T meanwhile, Function<Json, T> reader) {
        var watched = new Variables() {
            boolean usedEmpty;

            @Override
            public Object value(String name) {
                usedEmpty |= variables.isEmpty(name);
                return variables.value(name);
            }

            @Override
            public boolean isEmpty(String name) {
                return variables.isEmpty(name);
            }
        };
        try {
            return reader.apply(evaluate(watched));
        } catch (ExpressionException e) {
            if (watched.usedEmpty && !(e.getCause() instanceof Budget.Spent)) {
                return meanwhile;
            }
            throw e;
        }
    }

    /** A value that it gave, as a time. */
    public Instant timeIn(Json value) {
        if (!(value instanceof JsonString text)) {
            throw new ExpressionException("`" + source + "` gave " + value.describe() + ", not a time");
        }
        try {
            return Instants.parse(text.value());
        } catch (IllegalArgumentException e) {
            throw new ExpressionException("`" + source + "` gave no time: " + e.getMessage());
        }
    }

    private boolean guardsHold(Variables variables) {
        for (Guard guard : guards) {
            if (variables.isEmpty(guard.name()) != guard.wantsEmpty()) {
                return false;
            }
        }
        return true;
    }

    @Override
    public String toString() {
        return source;
    }
}
