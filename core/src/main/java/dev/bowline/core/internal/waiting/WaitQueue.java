package dev.bowline.core.internal.waiting;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Some waits, oldest first. One that ends stays in the list until half have, so that ending it
 * needs no search, and a page can find its start by bisection.
 */
final class WaitQueue {
    private static final int SKIP_MIN = 16;
    private static final Comparator<Wait<?>> BY_ORDER = Comparator.comparingLong(Wait::order);

    private final ArrayList<Wait<?>> waits = new ArrayList<>(2);

    /** Where long stretches of ended waits stop, by where they start, so that no search crosses one twice. */
    private final Map<Integer, Integer> skips = new HashMap<>();

    private int size;

    void add(Wait<?> wait) {
        waits.add(wait);
        size++;
    }

    /** Call after one of its waits has ended. */
    void ended() {
        if (--size < waits.size() / 2) {
            waits.removeIf(Wait::hasEnded);
            waits.trimToSize();
            skips.clear();
        }
    }

    Stream<Wait<?>> stream() {
        return waits.stream().filter(wait -> !wait.hasEnded());
    }

    int size() {
        return size;
    }

    /** For waits that were added out of their order, as from a snapshot. */
    void sort() {
        waits.sort(BY_ORDER);
    }

    /** The oldest that comes after this place in the order, if any. */
    @Nullable
    Wait<?> after(long order) {
        int low = 0;
        for (int high = waits.size(); low < high && waits.get(low).order() <= order; ) {
            int middle = (low + high) >>> 1;
            if (waits.get(middle).order() <= order) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        int next = skips.getOrDefault(low, low);
        while (next < waits.size() && waits.get(next).hasEnded()) {
            next++;
        }
        if (next - low >= SKIP_MIN) {
            skips.put(low, next);
        }
        return next < waits.size() ? waits.get(next) : null;
    }
}
