package dev.bowline.core.internal;

import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonObject;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Knows which large values have been met, by identity, so that each is counted or stored once. A journal shares what this
 * finds shared, so a wave that is read back takes the memory that was counted when it was derived. Not thread-safe.
 */
@SuppressWarnings("IdentityHashMapUsage")
public final class SharedParts {
    /** A value with less weight is always a copy. */
    public static final int LARGE_BYTES = 256;

    /** A list starts with the last {@code kept} items of the large value with this number. */
    public record Overlap(int number, int kept) {}

    private record Numbered(Trail trail, int number) {}

    private final List<Json> inOrder = new ArrayList<>();

    /** Made at the first large value, since most waves have none. */
    private Map<Json, Integer> numbers = Map.of();

    private Map<Object, Numbered> lastOfFamily = Map.of();

    /** Its place among the large values so far, if it is one of them. */
    public @Nullable Integer numberOf(Json value) {
        return inOrder.isEmpty() ? null : numbers.get(value);
    }

    /** What it has of the list that it grew from, if that has been met. */
    public @Nullable Overlap overlapOf(JsonArray list) {
        if (list.items() instanceof Trail trail && lastOfFamily.containsKey(trail.family())) {
            Numbered earlier = lastOfFamily.get(trail.family());
            int kept = trail.keptFrom(earlier.trail());
            return kept == 0 ? null : new Overlap(earlier.number(), kept);
        }
        return null;
    }

    /** Gives a large value the next number. Its parts come before it. */
    public void add(Json value) {
        if (inOrder.isEmpty()) {
            numbers = new IdentityHashMap<>();
            lastOfFamily = new IdentityHashMap<>(2);
        }
        if (value instanceof JsonArray list && list.items() instanceof Trail trail) {
            lastOfFamily.put(trail.family(), new Numbered(trail, numbers.size()));
        }
        numbers.put(value, numbers.size());
        inOrder.add(value);
    }

    /** How many large values have been met. */
    public int size() {
        return inOrder.size();
    }

    /** Forgets all but the first so many. */
    public void keepFirst(int count) {
        while (size() > count) {
            Json value = inOrder.remove(size() - 1);
            numbers.remove(value);
            if (value instanceof JsonArray list && list.items() instanceof Trail trail) {
                lastOfFamily.remove(trail.family());
            }
        }
    }

    /** Meets a value and its parts, and gives the {@linkplain Json#footprint footprint} of those that are new. */
    public long footprintAddedBy(Json value) {
        long added = value.footprint();
        if (value.weight() < LARGE_BYTES) {
            return added;
        } else if (numberOf(value) != null) {
            return 0;
        } else if (value instanceof JsonObject object) {
            added = JsonObject.EMPTY.footprint() + 16L * object.size();
            for (int i = 0; i < object.size(); i++) {
                added += object.name(i).length() + footprintAddedBy(object.value(i));
            }
        } else if (value instanceof JsonArray list) {
            Overlap overlap = overlapOf(list);
            added = JsonArray.EMPTY.footprint();
            for (int i = overlap == null ? 0 : overlap.kept(); i < list.size(); i++) {
                added += 8 + footprintAddedBy(list.get(i));
            }
        }
        add(value);
        return added;
    }
}
