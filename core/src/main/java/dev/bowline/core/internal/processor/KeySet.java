package dev.bowline.core.internal.processor;

import dev.bowline.core.internal.Digest;
import dev.bowline.core.internal.Row;
import dev.bowline.core.internal.Rows;
import dev.bowline.core.json.JsonArray;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Keys as 16-byte digests in open-addressed tables: 20 to 30 bytes a key, however long it is. If it is <em>stamped</em>, each has
 * a number too. There are many tables, so that growing or sweeping one takes little time or spare memory.
 */
final class KeySet {
    static final long ABSENT = -1;

    private static final int TABLES = 64;
    private static final int ROW_KEYS = 512;

    private final Map<Integer, Table> tables = new HashMap<>();

    /** The longs that a key takes: the halves of its digest, and perhaps its stamp. */
    private int width = 2;

    private int size;
    private int swept;

    /** The tuples of a wave mostly have one key, which is then hashed once. */
    private @Nullable String lastKey;

    private Digest lastDigest = Digest.of(null);

    /** With linear probing. A digest of zeros is a free place. */
    private static final class Table {
        final int width;
        long[] cells;
        int used;

        Table(int width, int keys) {
            this.width = width;
            this.cells = new long[width * (4 + keys * 3 / 2)];
        }

        /** Where the digest is, or else the free place where it would go. */
        int find(long high, long low) {
            int at = width * Math.floorMod(low, cells.length / width);
            while (!isFree(at) && (cells[at] != high || cells[at + 1] != low)) {
                at = after(at);
            }
            return at;
        }

        private int after(int at) {
            return at + width == cells.length ? 0 : at + width;
        }

        boolean isFree(int at) {
            return cells[at] == 0 && cells[at + 1] == 0;
        }

        long stampAt(int at) {
            return isFree(at) ? ABSENT : width == 2 ? 0 : cells[at + 2];
        }

        boolean isFull() {
            return used + 1 > 0.8 * cells.length / width;
        }

        void put(long high, long low, long stamp) {
            int at = find(high, low);
            used += isFree(at) ? 1 : 0;
            cells[at] = high;
            cells[at + 1] = low;
            if (width > 2) {
                cells[at + 2] = stamp;
            }
        }

        /** Those that were pushed past it are put again, so that no search stops at the gap. */
        void remove(int found) {
            free(found);
            for (int at = after(found); !isFree(at); at = after(at)) {
                long high = cells[at];
                long low = cells[at + 1];
                long stamp = stampAt(at);
                free(at);
                put(high, low, stamp);
            }
        }

        private void free(int at) {
            Arrays.fill(cells, at, at + width, 0);
            used--;
        }

        /** Where the keys are whose stamps are over this. */
        int[] placesAfter(long stamp) {
            return IntStream.range(0, cells.length / width)
                    .map(place -> place * width)
                    .filter(at -> stampAt(at) > stamp)
                    .toArray();
        }

        Table keeping(long after, int itsWidth, double room) {
            int[] places = placesAfter(after);
            Table kept = new Table(itsWidth, (int) (places.length * room));
            for (int at : places) {
                kept.put(cells[at], cells[at + 1], stampAt(at));
            }
            return kept;
        }

        Table copy() {
            Table copy = new Table(width, 0);
            copy.cells = cells.clone();
            return copy;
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
        return tables.computeIfAbsent(Math.floorMod(high, TABLES), unused -> new Table(width, 0));
    }

    /** {@link #ABSENT} if it lacks the key, and 0 if the key has no stamp. */
    long stampOf(@Nullable String key) {
        if (size == 0) {
            return ABSENT;
        }
        Digest digest = digestOf(key);
        Table table = tableOf(digest.high());
        return table.stampAt(table.find(digest.high(), digest.low()));
    }

    void put(@Nullable String key, long stamp) {
        Digest digest = digestOf(key);
        put(digest.high(), digest.low(), stamp);
    }

    private void put(long high, long low, long stamp) {
        Table table = tableOf(high);
        if (table.isFull()) {
            table = table.keeping(ABSENT, width, 1.25);
            tables.put(Math.floorMod(high, TABLES), table);
        }
        size -= table.used;
        table.put(high, low, stamp);
        size += table.used;
    }

    /** It must have the key. */
    void remove(@Nullable String key) {
        Digest digest = digestOf(key);
        Table table = tableOf(digest.high());
        table.remove(table.find(digest.high(), digest.low()));
        size--;
    }

    /** Removes the keys with stamps up to and with this one from one table: the next, each time. */
    void sweep(long through) {
        swept = (swept + 1) % TABLES;
        tables.computeIfPresent(swept, (index, table) -> keeping(table, through));
    }

    /** Sweeps all the tables, and gives the keys stamps or takes those away. */
    void reshape(boolean stamped, long through) {
        width = stamped ? 3 : 2;
        tables.replaceAll((index, table) -> keeping(table, through));
    }

    private Table keeping(Table table, long after) {
        Table kept = table.keeping(after, width, 1.1);
        size += kept.used - table.used;
        return kept;
    }

    int size() {
        return size;
    }

    /** Rows with this tag, each with many of the keys whose stamps are over this. */
    Rows cut(String tag, long after) {
        List<Table> copy = tables.values().stream().map(Table::copy).toList();
        return sink -> copy.forEach(table -> {
            // In order, so that the rows do not depend on how a table was filled.
            List<Long> sorted = IntStream.of(table.placesAfter(after))
                    .boxed()
                    .sorted(Comparator.comparingLong(at -> table.cells[at]))
                    .flatMap(at ->
                            Arrays.stream(table.cells, at, at + table.width).boxed())
                    .toList();
            int step = table.width * ROW_KEYS;
            for (int from = 0; from < sorted.size(); from += step) {
                sink.accept(Row.of(tag, JsonArray.copyOf(sorted.subList(from, Math.min(sorted.size(), from + step)))));
            }
        });
    }

    /** It must be stamped if the one that was cut was. */
    void restore(Row row) {
        JsonArray cells = row.get(1).asArray();
        for (int i = 0; i < cells.size(); i += width) {
            put(
                    cells.get(i).asLong(),
                    cells.get(i + 1).asLong(),
                    width == 2 ? 0 : cells.get(i + 2).asLong());
        }
    }
}
