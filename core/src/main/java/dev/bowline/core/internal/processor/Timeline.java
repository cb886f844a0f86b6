package dev.bowline.core.internal.processor;

import dev.bowline.core.internal.Row;
import dev.bowline.core.internal.Rows;
import dev.bowline.core.json.JsonArray;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A queue of offsets with their times, both in order, at 16 bytes each. Some are flagged. */
final class Timeline {
    private static final int CHUNK = 512;

    /** Pairs of an offset, and its time in milliseconds doubled, plus one if it is flagged. */
    private final List<long[]> chunks = new ArrayList<>();

    private int first;
    private int size;

    int size() {
        return size;
    }

    private long[] chunkOf(int index) {
        return chunks.get((first + index) / CHUNK);
    }

    private int cellOf(int index) {
        return (first + index) % CHUNK * 2;
    }

    long offsetAt(int index) {
        return chunkOf(index)[cellOf(index)];
    }

    long millisAt(int index) {
        return chunkOf(index)[cellOf(index) + 1] >> 1;
    }

    /** An offset may be added again, to flag it. A time before the last counts as that. */
    void add(long offset, long millis, boolean isFlagged) {
        if (size == 0 || offsetAt(size - 1) != offset) {
            long time = size == 0 ? millis : Math.max(millis, millisAt(size - 1));
            if (first + size == chunks.size() * CHUNK) {
                chunks.add(new long[2 * CHUNK]);
            }
            chunkOf(size)[cellOf(size)] = offset;
            chunkOf(size)[cellOf(size) + 1] = time << 1;
            size++;
        }
        chunkOf(size - 1)[cellOf(size - 1) + 1] |= isFlagged ? 1 : 0;
    }

    void unflag(long offset) {
        int index = count(at -> offsetAt(at) < offset);
        chunkOf(index)[cellOf(index) + 1] &= ~1L;
    }

    /** How many pass a test that holds up to some point, and not after it. */
    int count(IntPredicate test) {
        int low = 0;
        for (int high = size; low < high; ) {
            int middle = (low + high) >>> 1;
            if (test.test(middle)) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    /** Removes those up to and with this offset, and says how many were flagged. */
    int removeThrough(long offset) {
        int flagged = 0;
        for (; size > 0 && offsetAt(0) <= offset; first++, size--) {
            flagged += (int) (chunkOf(0)[cellOf(0) + 1] & 1);
        }
        chunks.subList(0, first / CHUNK).clear();
        first %= CHUNK;
        return flagged;
    }

    Rows cut(String tag) {
        Timeline copy = new Timeline();
        chunks.forEach(chunk -> copy.chunks.add(chunk.clone()));
        copy.first = first;
        copy.size = size;
        return sink -> {
            for (int from = 0; from < copy.size; from += CHUNK) {
                List<Long> cells = IntStream.range(from, Math.min(copy.size, from + CHUNK))
                        .boxed()
                        .flatMap(at -> Stream.of(copy.offsetAt(at), copy.chunkOf(at)[copy.cellOf(at) + 1]))
                        .toList();
                sink.accept(Row.of(tag, JsonArray.copyOf(cells)));
            }
        };
    }

    void restore(Row row) {
        JsonArray cells = row.get(1).asArray();
        for (int i = 0; i < cells.size(); i += 2) {
            long time = cells.get(i + 1).asLong();
            add(cells.get(i).asLong(), time >> 1, (time & 1) == 1);
        }
    }
}
