package dev.bowline.core.internal.waiting;

import java.util.ArrayList;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/**
 * The waits of one kind and owner, oldest first. One that ends stays in the list until half have, so that ending it
 * needs no search, and a page can find its start by bisection.
 */
final class WaitQueue {
    private static final Comparator<Wait<?>> BY_ORDER = Comparator.comparingLong(Wait::order);

    private final ArrayList<Wait<?>> waits = new ArrayList<>(2);

    /** All before this index have ended. */
    private int first;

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
            first = 0;
        }
    }

    int size() {
        return size;
    }

    /** For waits that were added out of their order, as from a snapshot. */
    void sort() {
        waits.sort(BY_ORDER);
        first = 0;
    }

    /** The oldest that comes after this place in the order, if any. */
    @Nullable
    Wait<?> after(long order) {
        while (first < waits.size() && waits.get(first).hasEnded()) {
            first++;
        }
        int low = first;
        for (int high = waits.size(); low < high && waits.get(low).order() <= order; ) {
            int middle = (low + high) >>> 1;
            if (waits.get(middle).order() <= order) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        while (low < waits.size() && waits.get(low).hasEnded()) {
            low++;
        }
        return low < waits.size() ? waits.get(low) : null;
    }
}
