package dev.bowline.persistence.internal;

import dev.bowline.core.DamagedJournalException;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.function.LongConsumer;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Says which commits may hold a key. It is made from the hashes that each commit stores, a run of commits at a time and apart
 * from the writing of them, so it may lag or lose a page at no cost but time: what it does not cover is looked through.
 *
 * <p>A <em>segment</em> covers a run of commits. It is a sorted list of (hash, commit), cut into pages by the hash's first
 * bits, so a key needs one page of it. Eight segments of one level are merged into one of the next, so there are few.
 */
public final class KeyIndex {
    /** The same in SQLite and PostgreSQL, but for the type of {@code bytes}. */
    public static final List<String> TABLES = List.of(
            "CREATE TABLE IF NOT EXISTS bowline_index_segment (log TEXT, first_commit BIGINT, last_commit BIGINT NOT NULL,"
                    + " level INTEGER NOT NULL, bits INTEGER NOT NULL, entries BIGINT NOT NULL, PRIMARY KEY (log, first_commit))",
            "CREATE TABLE IF NOT EXISTS bowline_index_page (log TEXT, first_commit BIGINT, last_commit BIGINT, page BIGINT,"
                    + " bytes BLOB NOT NULL, PRIMARY KEY (log, first_commit, last_commit, page))");

    /** A new segment is due after this many commits, or this many bytes of them. */
    public static final int SEGMENT_COMMITS = 256;

    public static final int SEGMENT_BYTES = 2 << 20;

    private static final int HASH_BITS = 31;
    private static final int PAGE_ENTRIES = 1024;
    private static final int PAGES_PER_WRITE = 128;
    private static final int MERGED_AT_ONCE = 8;

    /** These bound the time of a merge, and the page of a key that is in every commit. */
    private static final long MERGED_ENTRIES_MAX = 16 << 20;

    private static final long MERGED_COMMITS_MAX = 2 << 20;

    /** Commits from one number up to and with another. */
    record Run(long first, long last) {}

    private record Segment(long first, long last, int level, int bits, long entries) {
        static Segment of(long first, long last, int level, long entries) {
            return new Segment(
                    first, last, level, Long.SIZE - Long.numberOfLeadingZeros(entries / PAGE_ENTRIES), entries);
        }
    }

    /** One page of the segment of these commits; no entries if it is missing or damaged. */
    private record Page(long first, long last, Optional<LongBuffer> entries) {}

    private final Sql.Pool database;
    private final String log;

    public KeyIndex(Sql.Pool database, String log) {
        this.database = database;
        this.log = log;
    }

    /** 31 bits. Commits store it, so it must never change. */
    static int hashOf(@Nullable String key) {
        long hash = 0;
        for (int i = 0; key != null && i < key.length(); i++) {
            hash = (hash ^ (hash >>> 29) ^ (key.charAt(i) + 1)) * 0x9E3779B97F4A7C15L;
        }
        return (int) (((hash ^ (hash >>> 32)) * 0xBF58476D1CE4E5B9L) >>> (Long.SIZE - HASH_BITS));
    }

    /** The commits within this run that may hold a key with this hash, in order. */
    List<Run> find(int hash, Run within) {
        List<Page> pages = database.read(sql -> sql.query(
                "SELECT s.first_commit, s.last_commit, p.bytes FROM bowline_index_segment s LEFT JOIN bowline_index_page p"
                        + " ON p.log = s.log AND p.first_commit = s.first_commit AND p.last_commit = s.last_commit"
                        + " AND p.page = (CAST(? AS BIGINT) >> (31 - s.bits))"
                        + " WHERE s.log = ? AND s.last_commit >= ? AND s.first_commit <= ? ORDER BY s.first_commit",
                row -> new Page(row.getLong(1), row.getLong(2), entriesIn(row.getBytes(3))),
                (long) hash,
                log,
                within.first(),
                within.last()));
        List<Run> found = new ArrayList<>();
        long next = within.first();
        for (Page page : pages) {
            if (page.entries().isEmpty()) {
                continue;
            } else if (page.first() > next) {
                found.add(new Run(next, page.first() - 1));
            }
            for (LongBuffer entries = page.entries().get(); entries.hasRemaining(); ) {
                long entry = entries.get();
                long commit = page.first() + (int) entry;
                if (entry >>> Integer.SIZE == hash && commit >= next && commit <= within.last()) {
                    found.add(new Run(commit, commit));
                }
            }
            next = Math.max(next, page.last() + 1);
        }
        found.add(new Run(next, within.last()));
        return found;
    }

    private static Optional<LongBuffer> entriesIn(byte @Nullable [] page) {
        try {
            return Optional.ofNullable(page)
                    .map(bytes -> Envelope.open(bytes, "a page").asLongBuffer());
        } catch (DamagedJournalException e) {
            return Optional.empty();
        }
    }

    /** Indexes the commits up to this one, but for the last few if they are too little for a segment. */
    void catchUp(JournalReader journal, long last) {
        List<Segment> segments = database.read(sql -> sql.query(
                "SELECT first_commit, last_commit, level, bits, entries FROM bowline_index_segment WHERE log = ? ORDER BY first_commit",
                row -> new Segment(row.getLong(1), row.getLong(2), row.getInt(3), row.getInt(4), row.getLong(5)),
                log));
        // In case the last merge was interrupted.
        merge(segments);
        long first = segments.isEmpty() ? 1 : segments.get(segments.size() - 1).last() + 1;
        LongStream.Builder entries = LongStream.builder();
        long bytes = 0;
        for (Iterator<StoredCommit> commits = journal.commits(first, last).iterator(); commits.hasNext(); ) {
            StoredCommit commit = commits.next();
            for (StoredCommit.Block block : commit.blocks()) {
                for (int i = 0; i < block.keys().limit(); i++) {
                    entries.add((long) block.keys().get(i) << Integer.SIZE | (commit.sequence() - first));
                }
            }
            bytes += commit.bytes().length;
            if (bytes >= SEGMENT_BYTES || commit.sequence() - first + 1 >= SEGMENT_COMMITS) {
                long[] sorted = entries.build().toArray();
                Arrays.sort(sorted);
                Segment segment = Segment.of(first, commit.sequence(), 0, sorted.length);
                store(segment, List.of(new Input(segment, 0, page -> LongBuffer.wrap(sorted))));
                segments.add(segment);
                merge(segments);
                first = commit.sequence() + 1;
                entries = LongStream.builder();
                bytes = 0;
            }
        }
    }

    private void merge(List<Segment> segments) {
        while (segments.size() >= MERGED_AT_ONCE) {
            List<Segment> newest = segments.subList(segments.size() - MERGED_AT_ONCE, segments.size());
            int level = newest.get(0).level();
            Segment merged = Segment.of(
                    newest.get(0).first(),
                    newest.get(MERGED_AT_ONCE - 1).last(),
                    level + 1,
                    newest.stream().mapToLong(Segment::entries).sum());
            if (newest.stream().anyMatch(segment -> segment.level() != level)
                    || merged.entries() > MERGED_ENTRIES_MAX
                    || merged.last() - merged.first() >= MERGED_COMMITS_MAX) {
                return;
            }
            store(
                    merged,
                    newest.stream()
                            .map(part -> new Input(part, part.bits(), page -> read(part, page)))
                            .toList());
            newest.clear();
            segments.add(merged);
        }
    }

    private LongBuffer read(Segment segment, int page) {
        return database
                .read(sql -> sql.query(
                        "SELECT bytes FROM bowline_index_page WHERE log = ? AND first_commit = ? AND last_commit = ? AND page = ?",
                        row -> entriesIn(row.getBytes(1)),
                        log,
                        segment.first(),
                        segment.last(),
                        (long) page))
                .stream()
                .flatMap(Optional::stream)
                .findFirst()
                .orElseThrow(() -> dropFrom(segment));
    }

    /** Deletes a damaged segment and those after it, so that the next update makes them again. */
    private DamagedJournalException dropFrom(Segment damaged) {
        database.write(sql -> List.of("bowline_index_segment", "bowline_index_page")
                .forEach(table -> sql.execute(
                        "DELETE FROM " + table + " WHERE log = ? AND last_commit >= ?", log, damaged.first())));
        return new DamagedJournalException("the index of commits " + damaged.first() + " to " + damaged.last()
                + " has a damaged page, and will be made again");
    }

    /** The sorted entries of a segment, taken from its pages in order. */
    private static final class Input {
        private final Segment segment;
        private final int bits;
        private final IntFunction<LongBuffer> pages;
        private int page = -1;
        private LongBuffer left = LongBuffer.allocate(0);

        Input(Segment segment, int bits, IntFunction<LongBuffer> pages) {
            this.segment = segment;
            this.bits = bits;
            this.pages = pages;
        }

        /** Gives the entries that belong on this page of a segment that is no smaller. */
        void take(Segment into, int itsPage, LongConsumer entries) {
            if (itsPage >>> (into.bits() - bits) != page) {
                left = pages.apply(++page);
            }
            while (left.hasRemaining()
                    && left.get(left.position()) >>> (Integer.SIZE + HASH_BITS - into.bits()) == itsPage) {
                entries.accept(left.get() + (segment.first() - into.first()));
            }
        }
    }

    /** Writes the pages a few at a time, so that commits get their turn, and then puts the segment in the place of its parts. */
    private void store(Segment segment, List<Input> inputs) {
        int pages = 1 << segment.bits();
        for (int start = 0; start < pages; start += PAGES_PER_WRITE) {
            Map<Long, byte[]> batch = new LinkedHashMap<>();
            for (int page = start; page < Math.min(pages, start + PAGES_PER_WRITE); page++) {
                batch.put((long) page, pageOf(segment, page, inputs));
            }
            boolean isLast = start + PAGES_PER_WRITE >= pages;
            database.write(sql -> {
                batch.forEach((page, bytes) -> sql.execute(
                        "INSERT INTO bowline_index_page VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
                        log,
                        segment.first(),
                        segment.last(),
                        page,
                        bytes));
                if (isLast) {
                    publish(segment, sql);
                }
            });
        }
    }

    private static byte[] pageOf(Segment segment, int page, List<Input> inputs) {
        LongStream.Builder taken = LongStream.builder();
        inputs.forEach(input -> input.take(segment, page, taken));
        long[] entries = taken.build().toArray();
        Arrays.sort(entries);
        ByteBuffer distinct = ByteBuffer.allocate(entries.length * Long.BYTES);
        for (int i = 0; i < entries.length; i++) {
            if (i == 0 || entries[i] != entries[i - 1]) {
                distinct.putLong(entries[i]);
            }
        }
        return Envelope.seal(out -> out.write(distinct.array(), 0, distinct.position()));
    }

    /** It also deletes the pages that an interrupted merge has left within the segment's run. */
    private void publish(Segment segment, Sql sql) {
        String within = " WHERE log = ? AND first_commit >= ? AND last_commit <= ?";
        sql.execute("DELETE FROM bowline_index_segment" + within, log, segment.first(), segment.last());
        sql.execute(
                "DELETE FROM bowline_index_page" + within + " AND last_commit - first_commit < ?",
                log,
                segment.first(),
                segment.last(),
                segment.last() - segment.first());
        sql.execute(
                "INSERT INTO bowline_index_segment VALUES (?, ?, ?, ?, ?, ?)",
                log,
                segment.first(),
                segment.last(),
                segment.level(),
                segment.bits(),
                segment.entries());
    }
}
