package dev.bowline.core.internal;

import dev.bowline.core.Trace;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonException;
import org.jspecify.annotations.Nullable;

/** One line of a snapshot: a tag, then values. */
public record Row(JsonArray cells) {
    public static Row of(@Nullable Object... tagAndValues) {
        return new Row(JsonArray.of(tagAndValues));
    }

    public String tag() {
        return text(0);
    }

    public Json get(int index) {
        if (index >= cells.size()) {
            throw new JsonException("expected at least " + (index + 1) + " values but found " + cells.size());
        }
        return cells.get(index);
    }

    public String text(int index) {
        return get(index).asString();
    }

    public @Nullable String textOrNull(int index) {
        return get(index).isNull() ? null : text(index);
    }

    /** A row that ends before this cell has none. */
    public Trace trace(int index) {
        return index < cells.size() ? Trace.fromJson(get(index)) : Trace.NONE;
    }

    public long number(int index) {
        return get(index).asLong();
    }

    public IllegalArgumentException unknown() {
        return new IllegalArgumentException("a snapshot holds a row of the unknown kind " + tag());
    }
}
