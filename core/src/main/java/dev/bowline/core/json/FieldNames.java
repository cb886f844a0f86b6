package dev.bowline.core.json;

import java.util.Arrays;
import java.util.Comparator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The field names of an object, in order. Objects of one shape share them, so that a million of them hold one array of
 * names, which was checked and weighed once.
 */
final class FieldNames {
    static final FieldNames NONE = new FieldNames(new String[0]);

    private static final int SHARED_WEIGHT_MAX = 1024;
    private static final int SCANNED_MAX = 32;

    /** The last of each hash. It needs no lock: a lost entry only means that an equal one is made. */
    private static final @Nullable FieldNames[] RECENT = new FieldNames[4096];

    final String[] inOrder;
    /** Of the names and all punctuation. */
    final long weight;

    /** The heap that these take. A few short names are taken to be shared, and count for little. */
    final long footprint;

    /** The positions in the order of their names, once a name has been sought among many. */
    private volatile int @Nullable [] sorted;

    private FieldNames(String[] inOrder) {
        long total = 2;
        for (String name : inOrder) {
            JsonString.requireWellFormed(name);
            total += name.length() + 4;
        }
        this.inOrder = inOrder;
        this.weight = total;
        this.footprint = inOrder.length <= 16 && total <= SHARED_WEIGHT_MAX ? total / 4 : total + 48L * inOrder.length;
    }

    /** The first so many of these, which must differ from each other. */
    static FieldNames of(String[] names, int count) {
        int hash = 0;
        for (int i = 0; i < count; i++) {
            hash = 31 * hash + names[i].hashCode();
        }
        int slot = (hash ^ (hash >>> 16)) & (RECENT.length - 1);
        FieldNames recent = RECENT[slot];
        if (recent != null && recent.are(names, count)) {
            return recent;
        }
        FieldNames made = new FieldNames(Arrays.copyOf(names, count));
        if (made.weight <= SHARED_WEIGHT_MAX) {
            RECENT[slot] = made;
        }
        return made;
    }

    private boolean are(String[] names, int count) {
        boolean same = inOrder.length == count;
        for (int i = 0; same && i < count; i++) {
            same = inOrder[i].equals(names[i]);
        }
        return same;
    }

    /** Where the name is, or -1. */
    int indexOf(String name) {
        if (inOrder.length > SCANNED_MAX) {
            return search(name);
        }
        for (int i = 0; i < inOrder.length; i++) {
            if (name.equals(inOrder[i])) {
                return i;
            }
        }
        return -1;
    }

    private int search(String name) {
        int[] positions = sorted;
        if (positions == null) {
            positions = IntStream.range(0, inOrder.length)
                    .boxed()
                    .sorted(Comparator.comparing(position -> inOrder[position]))
                    .mapToInt(Integer::intValue)
                    .toArray();
            sorted = positions;
        }
        int from = 0;
        int to = positions.length;
        while (from < to) {
            int middle = (from + to) >>> 1;
            int order = name.compareTo(inOrder[positions[middle]]);
            if (order == 0) {
                return positions[middle];
            } else if (order < 0) {
                to = middle;
            } else {
                from = middle + 1;
            }
        }
        return -1;
    }
}
