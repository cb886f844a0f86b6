package dev.bowline.core.internal.processor;

import dev.bowline.core.internal.Digest;
import dev.bowline.core.internal.Row;
import dev.bowline.core.internal.Rows;
import dev.bowline.core.internal.StateSize;
import dev.bowline.core.json.JsonArray;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keys that are remembered for good, as 16-byte digests in open-addressed tables: 20 to 30 bytes a key, however long it is.
 * There are many tables, so that growing one takes little time or spare memory.
 */
final class KeySet {
    private static final int TABLES = 64;
    private static final int KEY_BYTES = 30;
    private static final int ROW_KEYS = 512;

    private final StateSize stateSize;
    private final Map<Integer, Table> tables = new HashMap<>();
    private int size;

    /** The tuples of a wave mostly have one key, which is then hashed once. */
    private @Nullable String lastKey;

    private Digest lastDigest = Digest.of(null);

    KeySet(StateSize stateSize) {
        this.stateSize = stateSize;
    }

    /** Pairs of longs, with linear probing. A pair of zeros is a free place. */
    private static final class Table {
        long[] cells = new long[8];
        int used;

        /** Where the digest is, or else the free place where it would go. */
        int find(long high, long low) {
            int at = home(low);
            while (!isFree(at) && (cells[at] != high || cells[at + 1] != low)) {
                at = after(at);
            }
            return at;
        }

        private int home(long low) {
            return 2 * Math.floorMod(low, cells.length / 2);
        }

        private int after(int at) {
            return at + 2 == cells.length ? 0 : at + 2;
        }

        boolean isFree(int at) {
            return cells[at] == 0 && cells[at + 1] == 0;
        }

        boolean add(long high, long low) {
            if (!isFree(find(high, low))) {
                return false;
            } else if (++used > cells.length * 0.4) {
                long[] old = cells;
                cells = new long[old.length / 2 * 3 / 2 * 2];
                for (int at = 0; at < old.length; at += 2) {
                    put(old[at], old[at + 1]);
                }
            }
            put(high, low);
            return true;
        }

        private void put(long high, long low) {
            int at = find(high, low);
            cells[at] = high;
            cells[at + 1] = low;
        }

        /** Those that were pushed past it are put again, so that no search stops at the gap. */
        boolean remove(long high, long low) {
            int found = find(high, low);
            if (isFree(found)) {
                return false;
            }
            used--;
            Arrays.fill(cells, found, found + 2, 0);
            for (int at = after(found); !isFree(at); at = after(at)) {
                long movedHigh = cells[at];
                long movedLow = cells[at + 1];
                Arrays.fill(cells, at, at + 2, 0);
                put(movedHigh, movedLow);
            }
            return true;
        }

        long[] packed() {
            long[] packed = new long[2 * used];
            for (int at = 0, next = 0; at < cells.length; at += 2) {
                if (!isFree(at)) {
                    packed[next++] = cells[at];
                    packed[next++] = cells[at + 1];
                }
            }
            return packed;
        }
    }

    private Digest digestOf(@Nullable String key) {
        if (!Objects.equals(key, lastKey)) {
            lastKey = key;
            lastDigest = Digest.of(key);
        }
        return lastDigest;
    }

    private Table tableOf(long high) {
        return tables.computeIfAbsent(Math.floorMod(high, TABLES), unused -> new Table());
    }

    boolean contains(@Nullable String key) {
        if (size == 0) {
            return false;
        }
        Digest digest = digestOf(key);
        Table table = tableOf(digest.high());
        return !table.isFree(table.find(digest.high(), digest.low()));
    }

    void add(@Nullable String key) {
        Digest digest = digestOf(key);
        add(digest.high(), digest.low());
    }

    private void add(long high, long low) {
        count(tableOf(high).add(high, low) ? 1 : 0);
    }

    void remove(@Nullable String key) {
        if (size > 0) {
            Digest digest = digestOf(key);
            count(tableOf(digest.high()).remove(digest.high(), digest.low()) ? -1 : 0);
        }
    }

    void clear() {
        tables.clear();
        count(-size);
    }

    private void count(int more) {
        size += more;
        stateSize.add((long) more * KEY_BYTES);
    }

    int size() {
        return size;
    }

    /** Rows with this tag, each with the halves of many digests. */
    Rows cut(String tag) {
        List<long[]> copy = tables.values().stream().map(Table::packed).toList();
        return sink -> copy.forEach(halves -> {
            // In order, so that the rows do not depend on how a table was filled.
            List<Long> sorted = IntStream.range(0, halves.length / 2)
                    .boxed()
                    .sorted(Comparator.comparingLong(pair -> halves[2 * pair]))
                    .flatMap(pair -> Stream.of(halves[2 * pair], halves[2 * pair + 1]))
                    .toList();
            for (int from = 0; from < sorted.size(); from += 2 * ROW_KEYS) {
                sink.accept(Row.of(
                        tag, JsonArray.copyOf(sorted.subList(from, Math.min(sorted.size(), from + 2 * ROW_KEYS)))));
            }
        });
    }

    void restore(Row row) {
        JsonArray halves = row.get(1).asArray();
        for (int i = 0; i < halves.size(); i += 2) {
            add(halves.get(i).asLong(), halves.get(i + 1).asLong());
        }
    }
}
