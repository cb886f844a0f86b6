package dev.bowline.core.json;

import com.fasterxml.jackson.annotation.JsonValue;
import dev.bowline.core.internal.MeasuredList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A JSON list. */
public final class JsonArray implements Json, Iterable<Json> {
    public static final JsonArray EMPTY = new JsonArray(List.of(), 0, 0, 0);

    private final List<Json> items;
    private final int depth;
    private final int weight;
    private final int footprint;

    private JsonArray(List<Json> items, int itemDepth, long itemWeight, long itemFootprint) {
        this.items = items;
        this.depth = itemDepth + 1;
        this.weight = (int) Math.min(2 + itemWeight + items.size(), Integer.MAX_VALUE);
        this.footprint = (int) Math.min(64 + itemFootprint + 4L * items.size(), Integer.MAX_VALUE);
    }

    /** A list of these values, each converted by {@link Json#of}. */
    public static JsonArray of(@Nullable Object... values) {
        return copyOf(Arrays.asList(values));
    }

    /** A list of these values, each converted by {@link Json#of}. */
    public static JsonArray copyOf(Collection<? extends @Nullable Object> values) {
        if (values instanceof MeasuredList list) {
            return new JsonArray(list, list.depth(), list.weight(), list.footprint());
        }
        Json[] items = new Json[values.size()];
        int next = 0;
        int depth = 0;
        long weight = 0;
        long footprint = 0;
        for (Object value : values) {
            Json item = Json.of(value);
            items[next++] = item;
            depth = Math.max(depth, item.depth());
            weight += item.weight();
            footprint += item.footprint();
        }
        return new JsonArray(List.of(items), depth, weight, footprint);
    }

    @JsonValue
    public List<Json> items() {
        return items;
    }

    public Json get(int index) {
        return items.get(index);
    }

    public int size() {
        return items.size();
    }

    public boolean isEmpty() {
        return items.isEmpty();
    }

    public Stream<Json> stream() {
        return items.stream();
    }

    @Override
    public Iterator<Json> iterator() {
        return items.iterator();
    }

    @Override
    public JsonArray asArray() {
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
        return "a list";
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof JsonArray array && items.equals(array.items);
    }

    @Override
    public int hashCode() {
        return items.hashCode();
    }

    @Override
    public String toString() {
        return JsonMapping.print(this);
    }
}
