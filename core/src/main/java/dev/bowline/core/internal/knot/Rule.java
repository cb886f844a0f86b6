package dev.bowline.core.internal.knot;

import static java.util.Objects.requireNonNull;

import dev.bowline.core.Fact;
import dev.bowline.core.internal.Fields;
import dev.bowline.core.internal.Window;
import dev.bowline.core.internal.expression.Expression;
import dev.bowline.core.internal.expression.ExpressionException;
import dev.bowline.core.internal.expression.Variables;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.json.JsonString;
import dev.bowline.core.reading.Reading;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A collect rule: which facts fill a slot, and how.
 *
 * @param was the name that the slot had in an earlier programme
 * @param value gives what the slot takes, in place of a {@code field}
 * @param standing whether the slot survives a readiness and an expiry
 * @param uniqueBy gives the value by which a fact is known again
 * @param by gives a fact's own time, by which a list is ordered
 * @param within how much older than its newest item such a list's others may be
 */
record Rule(
        String slot,
        @Nullable String was,
        List<String> factTypes,
        Reducer reducer,
        @Nullable String field,
        @Nullable Expression value,
        List<Clause> where,
        @Nullable Expression condition,
        int keep,
        boolean standing,
        @Nullable Expression uniqueBy,
        @Nullable Expression by,
        @Nullable Duration within) {
    private static final String DATA = "data";
    private static final String FACT_TYPE = "factType";
    private static final Pattern DATA_FIELD = Pattern.compile("\\bdata\\.\\??(\\w+)");

    /** A missing field equals nothing, not even null. */
    record Clause(String field, Json value, boolean equal) {
        static Clause parse(Json json) {
            JsonObject clause = json.asObject();
            if (clause.has("equals") == clause.has("not_equals")) {
                throw new IllegalArgumentException("a clause needs one of equals and not_equals");
            }
            boolean equal = clause.has("equals");
            return new Clause(new Fields(clause).text("field"), clause.path(equal ? "equals" : "not_equals"), equal);
        }

        boolean holds(JsonObject data) {
            return value.equals(data.get(field)) == equal;
        }
    }

    static List<Rule> parseAll(Fields wind) {
        List<Rule> rules = wind.list("collect", rule -> parse(Fields.of(rule)));
        if (rules.isEmpty()) {
            throw new IllegalArgumentException("collect needs at least one rule");
        }
        return rules;
    }

    private static Rule parse(Fields rule) {
        String reduce = rule.choice("reduce", Reducer.BY_WORD.keySet().toArray(String[]::new));
        Rule parsed = new Rule(
                rule.text("as"),
                rule.textOrNull("was"),
                rule.object().get("match_type") instanceof JsonArray
                        ? rule.list("match_type", Json::asString)
                        : List.of(rule.text("match_type")),
                requireNonNull(Reducer.BY_WORD.get(reduce)),
                rule.textOrNull("field"),
                rule.expression("value"),
                rule.list("where", Clause::parse),
                rule.expression("if"),
                rule.limit("keep"),
                rule.flag("standing"),
                rule.expression("unique_by"),
                rule.expression("by"),
                rule.span("within"));
        if (parsed.by == null ? parsed.within != null : !parsed.reducer.keepsMany()) {
            throw new IllegalArgumentException("within needs by, and by needs reduce: append");
        }
        return parsed;
    }

    static Set<String> factTypes(List<Rule> rules) {
        return rules.stream().flatMap(rule -> rule.factTypes.stream()).collect(Collectors.toUnmodifiableSet());
    }

    static boolean anyGathers(List<Rule> rules, String factType) {
        return rules.stream()
                .anyMatch(rule ->
                        rule.factTypes.contains(factType) && (rule.reducer.keepsMany() || rule.uniqueBy != null));
    }

    /** Whether some rule accepts the fact on some clew. */
    static boolean anyMayAccept(List<Rule> rules, Fact fact) {
        return rules.stream()
                .anyMatch(rule -> rule.looksOnlyAtFact() ? rule.accepts(fact, variables(fact, null)) : rule.fits(fact));
    }

    private boolean looksOnlyAtFact() {
        return condition == null || Set.of(DATA, FACT_TYPE).containsAll(condition.names());
    }

    /** What the rules of a knot with no slots to read see. */
    static Variables variables(Fact fact, @Nullable String key) {
        return variablesAmong(fact, Variables.of(JsonObject.EMPTY, JsonObject.EMPTY, key));
    }

    /** What a rule's expressions see: the fact, and what it does not hide of these. */
    static Variables variablesAmong(Fact fact, Variables others) {
        return new Variables() {
            @Override
            public Object value(String name) {
                return name.equals(DATA)
                        ? fact.data()
                        : name.equals(FACT_TYPE) ? Json.of(fact.type()) : others.value(name);
            }

            @Override
            public boolean isEmpty(String name) {
                return !name.equals(DATA) && !name.equals(FACT_TYPE) && others.isEmpty(name);
            }
        };
    }

    boolean accepts(Fact fact, Variables variables) {
        return fits(fact) && (condition == null || condition.holds(variables));
    }

    private boolean fits(Fact fact) {
        if (!factTypes.contains(fact.type())) {
            return false;
        }
        for (Clause clause : where) {
            if (!clause.holds(fact.data())) {
                return false;
            }
        }
        return true;
    }

    /** The fields of a fact's data that it names. */
    Stream<String> fieldsRead() {
        Stream<String> inExpressions = Stream.of(condition, value, uniqueBy, by)
                .flatMap(expression ->
                        DATA_FIELD.matcher(Objects.toString(expression, "")).results())
                .map(read -> read.group(1));
        return Stream.of(Stream.ofNullable(field), where.stream().map(Clause::field), inExpressions)
                .flatMap(names -> names);
    }

    /** What a deterministic knot takes from the fact. */
    Json valueOf(Fact fact, Variables variables) {
        return value != null
                ? value.evaluate(variables)
                : field == null ? fact.data() : fact.data().path(field);
    }

    /** What a semantic knot with this many rules takes from the fact. */
    Json delta(Fact fact, Variables variables, int rules) {
        Json taken = valueOf(fact, variables);
        String text =
                taken instanceof JsonString string ? string.value() : (value == null ? fact.data() : taken).toString();
        return new JsonString(rules > 1 ? "[" + slot + "] " + text : text);
    }

    /** What an agent with this many rules takes from the fact. It is never more than the rule names, since it leaves for a model. */
    String message(Fact fact, Variables variables, int rules) {
        Json taken = valueOf(fact, variables);
        if (taken.isNull()) {
            throw new ExpressionException(fact.type() + " has no message: "
                    + (field == null ? "`" + value + "` is null" : "it lacks the field " + field));
        }
        String text = taken instanceof JsonString string ? string.value() : taken.toString();
        return rules > 1 && !text.isBlank() ? "[" + slot + "] " + text : text;
    }

    /** What its slot is to an expression while it is empty. */
    Object empty() {
        return by == null ? reducer.empty() : Window.EMPTY;
    }

    Reading.Slot lack() {
        return new Reading.Slot(slot, String.join(" or ", factTypes));
    }
}
