package dev.bowline.core.json;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** A JSON object that keeps its keys in the order they were put. */
public final class JsonObject implements Json {
    public static final JsonObject EMPTY = new JsonObject(FieldNames.NONE, new Json[0]);

    /** Up to this many fields, a scan finds a name sooner than a hash table would. */
    private static final int SCANNED_MAX = 16;

    private final FieldNames names;
    private final Json[] values;

    private final int depth;
    private final int weight;
    private final int footprint;

    private JsonObject(FieldNames names, Json[] values) {
        int deepest = 0;
        long total = names.weight;
        long heap = 48 + 4L * values.length + names.footprint;
        for (Json value : values) {
            // The commonest kinds are named so that their calls are direct.
            if (value instanceof JsonString string) {
                total += string.weight();
                heap += string.footprint();
            } else if (value instanceof JsonObject object) {
                deepest = Math.max(deepest, object.depth);
                total += object.weight;
                heap += object.footprint;
            } else {
                deepest = Math.max(deepest, value.depth());
                total += value.weight();
                heap += value.footprint();
            }
        }
        this.names = names;
        this.values = values;
        this.depth = deepest + 1;
        this.weight = (int) Math.min(total, Integer.MAX_VALUE);
        this.footprint = (int) Math.min(heap, Integer.MAX_VALUE);
    }

    public static JsonObject of(String name, @Nullable Object value) {
        return new JsonObject(FieldNames.of(new String[] {name}, 1), new Json[] {Json.of(value)});
    }

    public static JsonObject of(String name1, @Nullable Object value1, String name2, @Nullable Object value2) {
        return name1.equals(name2)
                ? of(name2, value2)
                : new JsonObject(
                        FieldNames.of(new String[] {name1, name2}, 2), new Json[] {Json.of(value1), Json.of(value2)});
    }

    public static Builder builder() {
        return new Builder();
    }

    public Builder toBuilder() {
        return builder().putAll(this);
    }

    public int size() {
        return values.length;
    }

    public boolean isEmpty() {
        return values.length == 0;
    }

    /** The name of the field at this position. */
    public String name(int index) {
        return names.inOrder[index];
    }

    /** The value of the field at this position. */
    public Json value(int index) {
        return values[index];
    }

    public List<String> names() {
        return List.of(names.inOrder);
    }

    /** The field's value, or Java's null if there is no such field. */
    public @Nullable Json get(String name) {
        int index = names.indexOf(name);
        return index < 0 ? null : values[index];
    }

    public boolean has(String name) {
        return get(name) != null;
    }

    @Override
    public Json path(String name) {
        int index = names.indexOf(name);
        return index < 0 ? JsonNull.NULL : values[index];
    }

    /** The field's text, or null if it is missing or not a string. */
    public @Nullable String text(String name) {
        return get(name) instanceof JsonString string ? string.value() : null;
    }

    /** A copy with this field set: in its old place if it has one, else last. */
    public JsonObject with(String name, @Nullable Object value) {
        return toBuilder().put(name, value).build();
    }

    /** A copy that lacks this field. */
    public JsonObject without(String name) {
        Builder rest = builder();
        forEach((field, value) -> rest.putIfPresent(field, field.equals(name) ? null : value));
        return rest.build();
    }

    public void forEach(BiConsumer<String, Json> action) {
        for (int i = 0; i < size(); i++) {
            action.accept(name(i), value(i));
        }
    }

    /** The fields in order, as a new map. */
    @JsonValue
    public Map<String, Json> toMap() {
        Map<String, Json> map = new LinkedHashMap<>();
        forEach(map::put);
        return map;
    }

    @Override
    public JsonObject asObject() {
        return this;
    }

    @Override
    public int depth() {
        return depth;
    }

    @Override
    public long weight() {
        return weight;
    }

    @Override
    public long footprint() {
        return footprint;
    }

    @Override
    public String describe() {
        return "an object";
    }

    @Override
    public boolean equals(@Nullable Object other) {
        if (this == other) {
            return true;
        }
        if (!(other instanceof JsonObject object) || size() != object.size()) {
            return false;
        }
        for (int i = 0; i < size(); i++) {
            if (!value(i).equals(name(i).equals(object.name(i)) ? object.value(i) : object.get(name(i)))) {
                return false;
            }
        }
        return true;
    }

    @Override
    public int hashCode() {
        int hash = 0;
        for (int i = 0; i < size(); i++) {
            hash += name(i).hashCode() ^ value(i).hashCode();
        }
        return hash;
    }

    @Override
    public String toString() {
        return JsonMapping.print(this);
    }

    /** Collects fields in order. Values are converted by {@link Json#of}. Not thread-safe. */
    public static final class Builder {
        private String[] names = new String[6];
        private Json[] values = new Json[6];
        private int size;
        private @Nullable Map<String, Integer> positions;

        private Builder() {}

        /** Sets a field; Java's null is JSON null. A name that was put before keeps its place. */
        public Builder put(String name, @Nullable Object value) {
            Json json = Json.of(value);
            int position = positionOf(name);
            if (position == size) {
                if (size == names.length) {
                    names = Arrays.copyOf(names, 2 * size);
                    values = Arrays.copyOf(values, 2 * size);
                }
                names[size++] = name;
            }
            values[position] = json;
            return this;
        }

        /** Sets a field unless the value is Java's null. */
        public Builder putIfPresent(String name, @Nullable Object value) {
            return value == null ? this : put(name, value);
        }

        public Builder putAll(JsonObject object) {
            object.forEach(this::put);
            return this;
        }

        public int size() {
            return size;
        }

        public JsonObject build() {
            return size == 0 ? EMPTY : new JsonObject(FieldNames.of(names, size), Arrays.copyOf(values, size));
        }

        /** Where the name is, or will go. */
        private int positionOf(String name) {
            if (size() < SCANNED_MAX) {
                int position = 0;
                while (position < size && !name.equals(names[position])) {
                    position++;
                }
                return position;
            }
            if (positions == null) {
                positions = new HashMap<>();
            }
            for (int indexed = positions.size(); indexed < size; indexed++) {
                positions.put(names[indexed], indexed);
            }
            return positions.getOrDefault(name, size);
        }
    }
}
