package dev.bowline.config;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The source positions of a value and of its parts, as a tree with the shape of the JSON value.
 *
 * @param file the Java source that gave the value; null if it is in the document's own file
 * @param line from 1; 0 if the value came from no text
 */
record Marks(@Nullable String file, int line, int column, Map<String, Field> fields, List<Marks> items) {
    static final Marks NONE = at(0, 0);

    record Field(Marks key, Marks value) {}

    static Marks at(int line, int column) {
        return new Marks(null, line, column, Map.of(), List.of());
    }

    /** This position, with these parts. */
    Marks holding(Map<String, Field> newFields, List<Marks> newItems) {
        return new Marks(file, line, column, newFields, newItems);
    }

    /** Like {@link #value} and {@link #item}, it gives this position for a part that has none. */
    Marks key(String name) {
        Field field = fields.get(name);
        return field == null ? alone() : field.key();
    }

    Marks value(String name) {
        Field field = fields.get(name);
        return field == null ? alone() : field.value();
    }

    Marks item(int index) {
        return index < items.size() ? items.get(index) : alone();
    }

    private Marks alone() {
        return holding(Map.of(), List.of());
    }
}
