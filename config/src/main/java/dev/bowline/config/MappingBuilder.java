package dev.bowline.config;

import static java.util.Objects.requireNonNullElse;

import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonObject;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A mapping that the builders fill in, as a YAML file would have it. Each value is marked with the line of the user's
 * source that gave it, so that the compiler's diagnostics point there.
 */
final class MappingBuilder {
    private static final Pattern OWN_CLASSES = Pattern.compile(
            Pattern.quote(MappingBuilder.class.getPackageName()) + "\\.(Programme|\\w+Builder)(\\$.*)?");

    /** Its value is a {@link Json}, a {@link MappingBuilder} or {@link Items}. */
    private record Entry(Object value, Marks at) {}

    private record Items(List<Entry> entries) {}

    private record Marked(Json value, Marks marks) {}

    private final Map<String, Entry> fields = new LinkedHashMap<>();

    /** Shared by all the mappings of one programme. */
    private final List<Diagnostic> errors;

    MappingBuilder() {
        this(new ArrayList<>());
    }

    private MappingBuilder(List<Diagnostic> errors) {
        this.errors = errors;
    }

    /** As in YAML, a key may be given once. */
    MappingBuilder put(String key, @Nullable Object value) {
        Marks at = caller();
        Entry first = fields.putIfAbsent(key, new Entry(Json.of(value), at));
        if (first != null) {
            error(
                    at,
                    "the key " + Spelling.quote(key) + " is already on line "
                            + first.at().line());
        }
        return this;
    }

    /** Puts the JSON Schema of a record or bean. If it has none, one that takes any object stands in, so that one error is all. */
    void putSchemaOf(String key, Class<?> type) {
        try {
            put(key, TypeSchema.of(type));
        } catch (IllegalArgumentException e) {
            error(caller(), e.getMessage() + "; give " + Spelling.quote(key) + " as JSON Schema");
            put(key, JsonObject.of("type", "object", "additionalProperties", true));
        }
    }

    private void error(Marks at, String message) {
        errors.add(new Diagnostic(Diagnostic.Severity.ERROR, fileOf(at), at.line(), 0, "", message));
    }

    /** A whole grade is written without a fraction, as people write it in YAML. */
    MappingBuilder putGrade(String key, double grade) {
        return grade == (long) grade ? put(key, (long) grade) : put(key, grade);
    }

    /** The mapping under this key, which is made at the first call. */
    MappingBuilder mapping(String key) {
        return part(key, MappingBuilder.class, () -> new MappingBuilder(errors));
    }

    /** A mapping under a key that may be given once. */
    MappingBuilder newMapping(String key) {
        if (fields.containsKey(key)) {
            put(key, null);
            return new MappingBuilder(errors);
        }
        return mapping(key);
    }

    /** Adds a mapping to the list under this key. */
    MappingBuilder addMapping(String key) {
        MappingBuilder item = new MappingBuilder(errors);
        list(key).add(new Entry(item, caller()));
        return item;
    }

    void addAll(String key, String... values) {
        List<Entry> list = list(key);
        Marks at = caller();
        Stream.of(values).forEach(value -> list.add(new Entry(Json.of(value), at)));
    }

    private List<Entry> list(String key) {
        return part(key, Items.class, () -> new Items(new ArrayList<>())).entries();
    }

    private <T> T part(String key, Class<T> type, Supplier<T> empty) {
        Object part = fields.computeIfAbsent(key, unused -> new Entry(empty.get(), caller()))
                .value();
        if (type.isInstance(part)) {
            return type.cast(part);
        }
        put(key, null);
        return empty.get();
    }

    /** This mapping as the top of a document, under the limits that a file has. */
    Node toRoot(Marks at) {
        Marked root = mark(new Entry(this, at));
        Diagnostics diagnostics = new Diagnostics(fileOf(at));
        errors.forEach(diagnostics::add);
        if (root.value().depth() > YamlReader.DEPTH_MAX) {
            throw new ProgrammeException(fileOf(at), at.line(), 0, YamlReader.TOO_DEEP);
        } else if (root.value().weight() > ProgrammeCompiler.WEIGHT_MAX) {
            throw new ProgrammeException(
                    fileOf(at), at.line(), 0, "the programme comes to " + ProgrammeCompiler.TOO_HEAVY);
        }
        return Node.root(root.value(), root.marks(), diagnostics);
    }

    private static Marked mark(Entry entry) {
        if (entry.value() instanceof MappingBuilder mapping) {
            JsonObject.Builder object = JsonObject.builder();
            Map<String, Marks.Field> places = new HashMap<>();
            mapping.fields.forEach((key, field) -> {
                Marked marked = mark(field);
                object.put(key, marked.value());
                places.put(key, new Marks.Field(field.at(), marked.marks()));
            });
            return new Marked(object.build(), entry.at().holding(places, List.of()));
        } else if (entry.value() instanceof Items list) {
            List<Marked> items =
                    list.entries().stream().map(MappingBuilder::mark).toList();
            return new Marked(
                    JsonArray.copyOf(items.stream().map(Marked::value).toList()),
                    entry.at()
                            .holding(Map.of(), items.stream().map(Marked::marks).toList()));
        }
        return new Marked((Json) entry.value(), entry.at());
    }

    /** The line that called a builder; no line if that class was compiled without debugging information. */
    static Marks caller() {
        return StackWalker.getInstance()
                .walk(frames -> frames.filter(frame ->
                                !OWN_CLASSES.matcher(frame.getClassName()).matches())
                        .findFirst())
                .map(frame ->
                        new Marks(frame.getFileName(), Math.max(0, frame.getLineNumber()), 0, Map.of(), List.of()))
                .orElse(Marks.NONE);
    }

    private static String fileOf(Marks at) {
        return requireNonNullElse(at.file(), "<java>");
    }
}
