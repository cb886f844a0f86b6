package dev.bowline.core.internal.knot;

import dev.bowline.core.internal.Decimals;
import dev.bowline.core.internal.Digest;
import dev.bowline.core.internal.Trail;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonNumber;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.json.JsonString;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The values of {@code unique_by} that one slot has seen: an immutable set that grows in amortised constant time. Successive sets
 * share one index, which only the thread that winds may use.
 */
final class SeenValues {
    static final SeenValues NONE = new SeenValues(Trail.EMPTY, Trail.EMPTY, 0, null);

    /** A longer mark is replaced by its digest, which has this length. */
    private static final int MARK_LENGTH_MAX = 36;

    /** So few are searched with no index. */
    private static final int FEW = 8;

    private static final int INDEX_ENTRY_BYTES = 64;

    private final Trail marks;

    /** Where on the log each was seen. */
    private final Trail offsets;

    /** How many came before the first, and have lapsed. */
    private final int lapsed;

    /** Where each mark is, counting those that have lapsed. It may have those of later sets too. */
    private final @Nullable Map<String, Integer> index;

    private SeenValues(Trail marks, Trail offsets, int lapsed, @Nullable Map<String, Integer> index) {
        this.marks = marks;
        this.offsets = offsets;
        this.lapsed = lapsed;
        this.index = index;
    }

    /** A short text that is the same for equal values, and only for those. */
    static JsonString markOf(Json value) {
        String text = spelling(value);
        return new JsonString(
                text.length() <= MARK_LENGTH_MAX ? text : Digest.of(text).toString());
    }

    private static String spelling(Json value) {
        if (value instanceof JsonObject object) {
            return object.names().stream()
                    .sorted()
                    .map(name -> spelling(new JsonString(name)) + spelling(object.path(name)))
                    .collect(Collectors.joining(",", "{", "}"));
        } else if (value instanceof JsonArray list) {
            return list.stream().map(SeenValues::spelling).collect(Collectors.joining(",", "[", "]"));
        } else if (value instanceof JsonString text) {
            return text.value().length() + "'" + text.value();
        }
        return value instanceof JsonNumber ? Decimals.plain(value.asDecimal()) : value.toString();
    }

    boolean contains(JsonString mark) {
        if (index == null) {
            return marks.contains(mark);
        }
        int at = index.getOrDefault(mark.value(), lapsed - 1) - lapsed;
        return at >= 0 && at < marks.size() && marks.get(at).equals(mark);
    }

    SeenValues plus(Json mark, long offset) {
        Trail longer = marks.plus(mark);
        Map<String, Integer> places = index == null && longer.size() > FEW ? new HashMap<>() : index;
        for (int at = index == null ? 0 : marks.size(); places != null && at < longer.size(); at++) {
            places.put(longer.get(at).asString(), lapsed + at);
        }
        return new SeenValues(longer, offsets.plus(JsonNumber.of(offset)), lapsed, places);
    }

    /** The offset of the oldest; {@link Long#MAX_VALUE} if there is none. */
    long first() {
        return offsets.isEmpty() ? Long.MAX_VALUE : offsets.get(0).asLong();
    }

    /** Those that were seen after this offset. This set is of no use afterwards, but to be saved. */
    SeenValues after(long offset) {
        int count = 0;
        for (; count < size() && offsets.get(count).asLong() <= offset; count++) {
            if (index != null) {
                index.remove(marks.get(count).asString());
            }
        }
        return new SeenValues(marks.newest(size() - count), offsets.newest(size() - count), lapsed + count, index);
    }

    int size() {
        return marks.size();
    }

    long footprint() {
        return 250 + marks.footprint() + offsets.footprint() + (long) INDEX_ENTRY_BYTES * marks.size();
    }

    Json save() {
        return JsonArray.of(JsonArray.copyOf(marks), JsonArray.copyOf(offsets));
    }

    static SeenValues load(Json saved) {
        SeenValues seen = NONE;
        JsonArray marks = saved.asArray().get(0).asArray();
        JsonArray offsets = saved.asArray().get(1).asArray();
        for (int i = 0; i < marks.size(); i++) {
            seen = seen.plus(marks.get(i), offsets.get(i).asLong());
        }
        return seen;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof SeenValues seen && marks.equals(seen.marks);
    }

    @Override
    public int hashCode() {
        return marks.hashCode();
    }
}
