package dev.bowline.core.internal.knot;

import dev.bowline.core.internal.MeasuredList;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonObject;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The clew of a deterministic knot: its filled slots, in the order they were filled, and what they have seen. A slot holds a
 * {@link Json} value, or a {@link MeasuredList} of them.
 */
final class Slots {
    static final Slots EMPTY = new Slots(new Object[0], Map.of());

    /** Name, value, name, value. */
    private final Object[] entries;

    private final Map<String, SeenValues> seen;

    private Slots(Object[] entries, Map<String, SeenValues> seen) {
        this.entries = entries;
        this.seen = seen;
    }

    Map<String, SeenValues> seen() {
        return seen;
    }

    SeenValues seenBy(String name) {
        return seen.getOrDefault(name, SeenValues.NONE);
    }

    Slots withSeen(String name, SeenValues values) {
        Map<String, SeenValues> next = new HashMap<>(seen);
        next.compute(name, (unused, old) -> values.size() == 0 ? null : values);
        return new Slots(entries, Map.copyOf(next));
    }

    int size() {
        return entries.length / 2;
    }

    @Nullable
    Object get(String name) {
        int index = indexOf(name);
        return index == entries.length ? null : entries[index + 1];
    }

    Slots with(String name, Object value) {
        int index = indexOf(name);
        Object[] next = Arrays.copyOf(entries, Math.max(entries.length, index + 2));
        next[index] = name;
        next[index + 1] = value;
        return new Slots(next, seen);
    }

    Slots without(String name) {
        int index = indexOf(name);
        if (index == entries.length) {
            return this;
        }
        Object[] next = Arrays.copyOf(entries, entries.length - 2);
        System.arraycopy(entries, index + 2, next, index, next.length - index);
        return new Slots(next, seen);
    }

    List<String> names() {
        return IntStream.range(0, entries.length / 2)
                .mapToObj(i -> (String) entries[2 * i])
                .toList();
    }

    JsonObject toJson() {
        JsonObject.Builder object = JsonObject.builder();
        for (int i = 0; i < entries.length; i += 2) {
            Object value = entries[i + 1];
            object.put((String) entries[i], value instanceof MeasuredList items ? JsonArray.copyOf(items) : value);
        }
        return object.build();
    }

    long footprint() {
        long bytes = 40 + 4L * entries.length;
        for (int i = 1; i < entries.length; i += 2) {
            bytes += entries[i] instanceof MeasuredList items
                    ? JsonArray.copyOf(items).footprint()
                    : ((Json) entries[i]).footprint();
        }
        for (SeenValues values : seen.values()) {
            bytes += values.footprint();
        }
        return bytes;
    }

    private int indexOf(String name) {
        int index = 0;
        while (index < entries.length && !name.equals(entries[index])) {
            index += 2;
        }
        return index;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Slots slots && Arrays.equals(entries, slots.entries) && seen.equals(slots.seen);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(entries);
    }
}
