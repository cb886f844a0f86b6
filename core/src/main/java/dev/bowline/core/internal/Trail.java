package dev.bowline.core.internal;

import static java.util.Objects.requireNonNull;

import dev.bowline.core.json.Json;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * An immutable list of values that grows at the end in amortised constant time, so that a clew can gather a million facts.
 *
 * <p>Successive trails share one array. Only the newest writes to it, and only past the end of the older ones; any other
 * copies first. One thread may extend trails while others read those that were handed to them.
 */
public final class Trail extends MeasuredList {
    public static final Trail EMPTY = new Trail(new Json[0], 0, 0, 0, 0, 0, 0);

    private final @Nullable Json[] shared;
    private final int from;
    private final int to;
    private final int depth;
    private final long weight;
    private final long footprint;

    /** The footprint of the items before {@code from}, which the array keeps alive. */
    private final long dropped;

    private Trail(@Nullable Json[] shared, int from, int to, int depth, long weight, long footprint, long dropped) {
        this.dropped = dropped;
        this.shared = shared;
        this.from = from;
        this.to = to;
        this.depth = depth;
        this.weight = weight;
        this.footprint = footprint;
    }

    /** These items, which are copied unless they are a trail. */
    public static Trail of(List<Json> items) {
        if (items instanceof Trail trail) {
            return trail;
        }
        Trail trail = new Trail(new Json[items.size()], 0, 0, 0, 0, 0, 0);
        for (Json item : items) {
            trail = trail.plus(item);
        }
        return trail;
    }

    public Trail plus(Json item) {
        return plus(item, Integer.MAX_VALUE);
    }

    /** This trail with one more item, cut to its newest {@code keep}. */
    public Trail plus(Json item, int keep) {
        if (to == shared.length || shared[to] != null) {
            return copy().plus(item, keep);
        }
        shared[to] = item;
        Trail longer = new Trail(
                shared,
                from,
                to + 1,
                Math.max(depth, item.depth()),
                weight + item.weight(),
                footprint + item.footprint(),
                dropped);
        return longer.newest(keep);
    }

    /** Its last so many items. */
    public Trail newest(int count) {
        if (count >= size()) {
            return this;
        }
        long keptWeight = weight;
        long keptFootprint = footprint;
        for (Json item : subList(0, size() - count)) {
            keptWeight -= item.weight();
            keptFootprint -= item.footprint();
        }
        // Items are mostly alike, so this ends at the first.
        int keptDepth = 0;
        for (int i = size() - 1; i >= size() - count && keptDepth < depth; i--) {
            keptDepth = Math.max(keptDepth, get(i).depth());
        }
        Trail kept = new Trail(
                shared, to - count, to, keptDepth, keptWeight, keptFootprint, dropped + footprint - keptFootprint);
        return kept.dropped > (keptFootprint + 8L * count) / 2 ? kept.copy() : kept;
    }

    /** The same items in an array of their own, with room for as many again. */
    private Trail copy() {
        @Nullable Json[] own = new Json[2 * size() + 1];
        System.arraycopy(shared, from, own, 0, size());
        return new Trail(own, 0, size(), depth, weight, footprint, 0);
    }

    /** The same object for trails that may have grown from one another. */
    public Object family() {
        return shared;
    }

    /** How many of its first items are the last ones of an earlier trail, if it grew from that; otherwise 0. */
    @SuppressWarnings("ReferenceEquality")
    public int keptFrom(Trail earlier) {
        return shared == earlier.shared && from >= earlier.from && to >= earlier.to
                ? Math.max(0, earlier.to - from)
                : 0;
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
    public Json get(int index) {
        return requireNonNull(shared[from + Objects.checkIndex(index, size())]);
    }

    @Override
    public int size() {
        return to - from;
    }
}
