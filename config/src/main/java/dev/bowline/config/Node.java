package dev.bowline.config;

import static dev.bowline.config.Spelling.quote;
import static java.util.Objects.requireNonNullElse;

import dev.bowline.core.internal.Durations;
import dev.bowline.core.internal.FactTypes;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonBoolean;
import dev.bowline.core.json.JsonNumber;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.json.JsonString;
import java.math.BigDecimal;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A place in a programme, and the value there if there is one.
 *
 * <p>Each reader gives null, or nothing to iterate, both when the value is absent and when it is wrong; in the second
 * case it has reported why. So one mistake gives one error, and callers need not branch.
 */
final class Node {
    static final int NAME_LENGTH_MAX = 256;

    /** Keys of the Nest format that Bowline does not run. */
    private static final Set<String> RESERVED_KEYS =
            Set.of("affinity", "synthesize", "fanout", "generate", "terminal", "polarity", "evaluate");

    private static final Pattern NAME = Pattern.compile("(?U)(?!\\s)\\P{Cc}*(?<!\\s)");
    private static final Pattern PLAIN_KEY = Pattern.compile("[\\w$-]{1,80}");

    private final @Nullable Json value;
    private final String path;
    private final Marks marks;
    private final Diagnostics diagnostics;

    private Node(@Nullable Json value, String path, Marks marks, Diagnostics diagnostics) {
        this.value = value;
        this.path = path;
        this.marks = marks;
        this.diagnostics = diagnostics;
    }

    /** The top of a document. One that was never text has {@link Marks#NONE}. */
    static Node root(Json value, Marks marks, Diagnostics diagnostics) {
        return new Node(value, "", marks, diagnostics);
    }

    static boolean isReserved(String word) {
        return RESERVED_KEYS.contains(word);
    }

    @Nullable
    Json value() {
        return value;
    }

    String path() {
        return path;
    }

    Diagnostics diagnostics() {
        return diagnostics;
    }

    boolean isPresent() {
        return value != null;
    }

    boolean isMapping() {
        return value instanceof JsonObject;
    }

    /** Whether the value is this text, or this boolean. Reports nothing. */
    boolean is(Object expected) {
        return Json.of(expected).equals(value);
    }

    /** This place, with the content of the file that it names. */
    Node holding(@Nullable Json content) {
        return new Node(content, path, marks, diagnostics);
    }

    Node get(String key) {
        return field(key, value instanceof JsonObject object ? object.get(key) : null, marks.value(key));
    }

    boolean has(String key) {
        return get(key).isPresent();
    }

    /** Whether it has the key, or one that was probably meant as it. */
    boolean means(String key) {
        return has(key) || hasMisspelt(key);
    }

    /** The key itself, as text at its own place. */
    Node nameOf(String key) {
        return field(key, Json.of(key), marks.key(key));
    }

    /** Reports each of these keys that it has. The message is the key, then {@code why}. */
    void refuse(String why, String... keys) {
        Stream.of(keys).filter(this::has).forEach(key -> errorAtKey(key, quote(key) + " " + why));
    }

    /** The field, which must be there. If it is merely misspelt, {@link #allow} says so instead. */
    Node require(String key) {
        if (value instanceof JsonObject object && !object.has(key) && !hasMisspelt(key)) {
            error(quote(key) + " is missing");
        }
        return get(key);
    }

    /** Which of these keys it has; it must have one and no more. */
    @Nullable
    String exactlyOne(String... keys) {
        if (isMapping() && Stream.of(keys).noneMatch(this::means)) {
            error("needs one of " + String.join(", ", keys));
        }
        return atMostOne(keys);
    }

    /** Which of these keys it has, if any; it may not have two. */
    @Nullable
    String atMostOne(String... keys) {
        List<String> found = Stream.of(keys).filter(this::has).toList();
        if (found.size() > 1) {
            refuse("cannot go with " + quote(found.get(0)), found.get(1));
        }
        return found.isEmpty() ? null : found.get(0);
    }

    /** Whether a key that {@link #allow} refused was probably meant as this one. */
    boolean hasMisspelt(String key) {
        return diagnostics.wasMisspelt(pathTo(key));
    }

    /** Checks that it is a mapping with no other keys than these. */
    Node allow(String... keys) {
        List<String> allowed = List.of(keys);
        for (String key : fields().keySet()) {
            if (allowed.contains(key)) {
                continue;
            }
            if (isReserved(key)) {
                errorAtKey(key, quote(key) + " is reserved and not supported");
            } else {
                Spelling.nearest(key, allowed).ifPresent(meant -> diagnostics.noteMisspelt(pathTo(meant)));
                errorAtKey(key, "unknown key " + quote(key) + Spelling.hint(key, allowed));
            }
        }
        return this;
    }

    Map<String, Node> fields() {
        Map<String, Node> fields = new LinkedHashMap<>();
        JsonObject object = expect(JsonObject.class, "a mapping");
        if (object != null) {
            object.forEach((key, field) -> fields.put(key, field(key, field, marks.value(key))));
        }
        return fields;
    }

    /** The items of a list. A key with nothing after it is an empty list. */
    List<Node> items() {
        JsonArray list = value == null || value.isNull() ? null : expect(JsonArray.class, "a list");
        return list == null
                ? List.of()
                : IntStream.range(0, list.size())
                        .mapToObj(i -> new Node(list.get(i), path + "[" + i + "]", marks.item(i), diagnostics))
                        .toList();
    }

    /** The list with each item compiled, or null if there is no list. */
    @Nullable
    JsonArray each(Function<Node, ? extends @Nullable Object> compile) {
        return value == null
                ? null
                : JsonArray.copyOf(items().stream().map(compile).toList());
    }

    /** The items of a list that must have some. */
    List<Node> someItems() {
        if (value != null && (value.isNull() || value.equals(JsonArray.EMPTY))) {
            error("the list is empty");
        }
        return items();
    }

    /** Text that is not blank. */
    @Nullable
    String text() {
        JsonString text = expect(JsonString.class, "text");
        if (text != null && text.value().isBlank()) {
            error("the text is empty");
            return null;
        }
        return text == null ? null : text.value();
    }

    /** An id, slot, field or fact type. */
    @Nullable
    String name() {
        String name = text();
        if (name == null) {
            return null;
        } else if (name.length() > NAME_LENGTH_MAX) {
            error("a name may have " + NAME_LENGTH_MAX + " characters at most");
            return null;
        } else if (!NAME.matcher(name).matches()) {
            error(quote(name) + " has a space at one end, or a control character");
            return null;
        }
        return name;
    }

    /** A list of fact types, each named once. */
    @Nullable
    JsonArray factTypes() {
        return each(new DeclaredNames("fact type")::declare);
    }

    /** A fact type that the programme writes. */
    @Nullable
    String writableType() {
        String type = name();
        if (type != null && FactTypes.isReserved(type)) {
            error("only the machine writes fact types that start with "
                    + quote(type.substring(0, type.indexOf('.') + 1)));
        }
        return type;
    }

    @Nullable
    String oneOf(String... choices) {
        return oneOf("value", List.of(choices));
    }

    /** A name that must be among the choices; {@code what} says what they are. */
    @Nullable
    String oneOf(String what, Collection<String> choices) {
        String name = name();
        if (name == null || choices.contains(name)) {
            return name;
        }
        error("unknown " + what + " " + quote(name) + Spelling.hint(name, choices));
        return null;
    }

    /** Checks a key of the Nest format of which Bowline runs only one value. */
    void only(String supported) {
        String name = name();
        if (name != null && !name.equals(supported)) {
            error(quote(name) + " is not supported; only " + quote(supported) + " is");
        }
    }

    @Nullable
    JsonBoolean truth() {
        return expect(JsonBoolean.class, "true or false");
    }

    /** A span of time. */
    @Nullable
    String span() {
        if (value instanceof JsonNumber number) {
            error("a span needs a unit, as in " + number + "s; the units are ms, s, m, h and d");
            return null;
        }
        String span = name();
        if (span != null) {
            try {
                Durations.parse(span);
            } catch (IllegalArgumentException e) {
                error(String.valueOf(e.getMessage()));
            }
        }
        return span;
    }

    /** True, false or a span of time. */
    @Nullable
    Object truthOrSpan() {
        boolean triesASpan = value instanceof JsonNumber
                || (value instanceof JsonString text && text.value().matches("(?s)\\d.*"));
        return triesASpan ? span() : expect(JsonBoolean.class, "true, false or a span such as 30d");
    }

    @Nullable
    JsonNumber grade() {
        JsonNumber grade = expect(JsonNumber.class, "a number");
        if (grade != null && grade.asDecimal().signum() < 0) {
            error("a grade is never below 0");
        }
        return grade;
    }

    /** A whole number from 1. */
    @Nullable
    Integer count() {
        return countFrom(1);
    }

    @Nullable
    Integer countFrom(int least) {
        JsonNumber number = expect(JsonNumber.class, "a whole number");
        if (number == null) {
            return null;
        }
        BigDecimal count = number.asDecimal();
        if (count.intValue() >= least && count.compareTo(BigDecimal.valueOf(count.intValue())) == 0) {
            return count.intValue();
        }
        error("expected a whole number from " + least + " to " + Integer.MAX_VALUE + " but found " + number);
        return null;
    }

    void error(String message) {
        report(Diagnostic.Severity.ERROR, message);
    }

    void errorAtKey(String key, String message) {
        field(key, null, marks.key(key)).error(message);
    }

    void warn(String message) {
        report(Diagnostic.Severity.WARNING, message);
    }

    private void report(Diagnostic.Severity severity, String message) {
        String file = requireNonNullElse(marks.file(), diagnostics.file());
        diagnostics.add(new Diagnostic(severity, file, marks.line(), marks.column(), path, message));
    }

    private Node field(String key, @Nullable Json field, Marks place) {
        return new Node(field, pathTo(key), place, diagnostics);
    }

    private String pathTo(String key) {
        return (path.isEmpty() ? "" : path + ".") + (PLAIN_KEY.matcher(key).matches() ? key : quote(key));
    }

    private <T extends Json> @Nullable T expect(Class<T> type, String expected) {
        if (value == null || type.isInstance(value)) {
            return type.cast(value);
        }
        boolean quotesWouldDo = type == JsonString.class && !value.isNull() && !(value instanceof JsonArray);
        error("expected " + expected + " but found " + describe(value) + (quotesWouldDo ? "; put it in quotes" : ""));
        return null;
    }

    private static String describe(Json value) {
        if (value instanceof JsonString text) {
            return quote(text.value());
        } else if (value instanceof JsonObject) {
            return "a mapping";
        } else if (value instanceof JsonArray) {
            return "a list";
        }
        return value.isNull() ? "nothing" : value.toString();
    }
}
