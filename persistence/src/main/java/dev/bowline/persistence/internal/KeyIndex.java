package dev.bowline.persistence.internal;

import dev.bowline.core.DamagedJournalException;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Says which commits may hold a key. It is made from the hashes that each commit stores, a run of commits at a time and apart
 * from the writing of them, so it may lag or lose a page at no cost but time: what it does not cover is looked through.
 *
 * <p>A <em>segment</em> covers a run of commits. It is a list of (hash, commit) in the order of the commits, dealt into
 * pages by the hash's first bits, so a key needs one page of it. Eight segments of one level are merged into one of the next, so there are few.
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

    public static final int SEGMENT_BYTES = 4 << 20;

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

        static Segment in(ResultSet row) throws SQLException {
            return new Segment(row.getLong(1), row.getLong(2), row.getInt(3), row.getInt(4), row.getLong(5));
        }

        /** Its row has no checksum, and with the wrong {@code bits} a key would be looked for on the wrong page. */
        boolean isSound() {
            return first >= 1
                    && last >= first
                    && last - first < MERGED_COMMITS_MAX
                    && entries >= 0
                    && entries <= Integer.MAX_VALUE
                    && equals(of(first, last, level, entries));
        }
    }

    /** One page of the segment of these commits; no entries if it is missing or damaged. */
    private record Page(long first, long last, Optional<long[]> entries) {}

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

    /** The last commit that it covers, or 0. A segment's row has no checksum, so it counts only if a page agrees with it. */
    public long lastCommit() {
        return database.read(sql -> sql.number(
                "SELECT max(last_commit) FROM bowline_index_segment s WHERE log = ? AND EXISTS (SELECT 1 FROM bowline_index_page p"
                        + " WHERE p.log = s.log AND p.first_commit = s.first_commit AND p.last_commit = s.last_commit)",
                log));
    }

    /** The commits within this run that may hold a key with this hash, in order. */
    List<Run> find(int hash, Run within) {
        List<Page> pages = database.read(sql -> sql.query(
                "SELECT s.first_commit, s.last_commit, s.level, s.bits, s.entries, p.bytes"
                        + " FROM bowline_index_segment s LEFT JOIN bowline_index_page p"
                        + " ON p.log = s.log AND p.first_commit = s.first_commit AND p.last_commit = s.last_commit"
                        + " AND p.page = (CAST(? AS BIGINT) >> (31 - s.bits))"
                        + " WHERE s.log = ? AND s.last_commit >= ? AND s.first_commit <= ? ORDER BY s.first_commit",
                row -> new Page(
                        row.getLong(1),
                        row.getLong(2),
                        Segment.in(row).isSound() ? entriesIn(row.getBytes(6)) : Optional.empty()),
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
            for (long entry : page.entries().get()) {
                long commit = page.first() + (int) entry;
                if (entry >>> Integer.SIZE == hash && commit >= next && commit <= within.last()) {
                    found.add(new Run(commit, commit));
                    next = commit + 1;
                }
            }
            next = Math.max(next, page.last() + 1);
        }
        found.add(new Run(next, within.last()));
        return found;
    }

    private static Optional<long[]> entriesIn(byte @Nullable [] page) {
        try {
            return Optional.ofNullable(page).map(bytes -> {
                LongBuffer stored = Envelope.open(bytes, "a page").asLongBuffer();
                long[] entries = new long[stored.remaining()];
                stored.get(entries);
                return entries;
            });
        } catch (DamagedJournalException e) {
            return Optional.empty();
        }
    }

    private List<Segment> segments() {
        return database.read(sql -> sql.query(
                "SELECT first_commit, last_commit, level, bits, entries FROM bowline_index_segment WHERE log = ? ORDER BY first_commit",
                Segment::in,
                log));
    }

    /** Indexes the commits from the log's start up to {@code last}, but for the last few if they are too little for a segment. */
    void catchUp(JournalReader journal, long start, long last) {
        List<Segment> segments = segments();
        // Those that begin before the start are a trim's to delete, and the first of the rest may then begin anywhere.
        Predicate<Segment> isTrimmed = segment -> segment.isSound() && segment.first() < start;
        long first = Math.max(
                start,
                segments.stream()
                                .filter(isTrimmed)
                                .mapToLong(Segment::last)
                                .max()
                                .orElse(0)
                        + 1);
        segments.removeIf(isTrimmed);
        if (start > 1 && !segments.isEmpty() && segments.get(0).isSound()) {
            first = segments.get(0).first();
        }
        long highest = journal.source().highest();
        for (Segment segment : segments) {
            if (!segment.isSound() || segment.first() != first || segment.last() > highest) {
                throw dropFrom(first, "from " + first + " on has a damaged row");
            }
            first = segment.last() + 1;
        }
        // In case the last merge was interrupted.
        merge(segments);
        LongStream.Builder entries = LongStream.builder();
        long bytes = 0;
        // A commit names a key for each of its waves. This drops most of those repeats, and the rest do no harm.
        long[] recent = new long[1 << 14];
        for (Iterator<StoredCommit> commits = journal.commits(first, last).iterator(); commits.hasNext(); ) {
            StoredCommit commit = commits.next();
            for (StoredCommit.Block block : commit.blocks()) {
                for (int i = 0; i < block.keys().limit(); i++) {
                    int hash = block.keys().get(i);
                    long high = (long) hash << Integer.SIZE;
                    if (recent[hash & (recent.length - 1)] != (high | (commit.sequence() & 0xFFFFFFFFL))) {
                        recent[hash & (recent.length - 1)] = high | (commit.sequence() & 0xFFFFFFFFL);
                        entries.add(high | (commit.sequence() - first));
                    }
                }
            }
            bytes += commit.bytes().length;
            if (bytes >= (commits.hasNext() ? SEGMENT_BYTES : SEGMENT_BYTES / 8)
                    || commit.sequence() - first + 1 >= SEGMENT_COMMITS) {
                long[] all = entries.build().toArray();
                Segment segment = Segment.of(first, commit.sequence(), 0, all.length);
                store(segment, List.of(new Input(first, 0, page -> all)));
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
                            .map(part -> new Input(part.first(), part.bits(), page -> read(part, page)))
                            .toList());
            newest.clear();
            segments.add(merged);
        }
    }

    /** Leaves no entry of a commit before this one. A segment that it falls within is written again without them. */
    void dropBefore(long start) {
        for (Segment old : segments()) {
            if (old.isSound() && old.first() < start && start <= old.last()) {
                IntFunction<long[]> kept = page -> Arrays.stream(
                                stored(old, page).orElseThrow(() -> new DamagedJournalException("a page is missing")))
                        .filter(entry -> old.first() + (int) entry >= start)
                        .toArray();
                try {
                    store(
                            Segment.of(start, old.last(), old.level(), old.entries()),
                            List.of(new Input(old.first(), old.bits(), kept)));
                } catch (DamagedJournalException e) {
                    // Its commits are looked through until they are trimmed too.
                }
            }
        }
        String before = " WHERE log = ? AND first_commit < ?";
        if (database.read(sql -> sql.number("SELECT count(*) FROM bowline_index_segment" + before, log, start)) > 0) {
            database.write(sql -> sql.execute("DELETE FROM bowline_index_segment" + before, log, start));
        }
        String pages = "SELECT first_commit, last_commit, page FROM bowline_index_page" + before + " LIMIT "
                + PAGES_PER_WRITE / 2;
        while (database.read(sql -> sql.number(pages, log, start)) != 0) {
            database.write(sql -> sql.execute(
                    "DELETE FROM bowline_index_page WHERE log = ? AND (first_commit, last_commit, page) IN (" + pages
                            + ")",
                    log,
                    log,
                    start));
        }
    }

    private long[] read(Segment segment, int page) {
        return stored(segment, page)
                .orElseThrow(() ->
                        dropFrom(segment.first(), segment.first() + " to " + segment.last() + " has a damaged page"));
    }

    private Optional<long[]> stored(Segment segment, int page) {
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
                .findFirst();
    }

    /** Deletes a damaged segment and those after it, so that the next update makes them again. */
    private DamagedJournalException dropFrom(long first, String damage) {
        database.write(sql -> List.of("bowline_index_segment", "bowline_index_page")
                .forEach(table -> sql.execute(
                        "DELETE FROM " + table
                                + " WHERE log = ? AND NOT (first_commit BETWEEN 1 AND last_commit AND last_commit < ?)",
                        log,
                        first)));
        return new DamagedJournalException("the index of commits " + damage + ", and will be made again");
    }

    /** The pages of a part of a new segment, which starts at the commit {@code first}. */
    private record Input(long first, int bits, IntFunction<long[]> pages) {
        /** Deals its entries onto those pages of the segment, from {@code start} on, that they belong on. */
        void deal(Segment into, int start, List<LongStream.Builder> onto) {
            int finer = into.bits() - bits;
            for (int page = start >>> finer; page <= (start + onto.size() - 1) >>> finer; page++) {
                for (long entry : pages.apply(page)) {
                    long index = (entry >>> (Integer.SIZE + HASH_BITS - into.bits())) - start;
                    if (index >= 0 && index < onto.size()) {
                        onto.get((int) index).add(entry + (first - into.first()));
                    }
                }
            }
        }
    }

    /** Writes the pages a few at a time, so that commits get their turn, and then puts the segment in the place of its parts. */
    private void store(Segment segment, List<Input> inputs) {
        int pages = 1 << segment.bits();
        for (int next = 0; next < pages; next += PAGES_PER_WRITE) {
            int start = next;
            List<LongStream.Builder> batch = Stream.generate(LongStream::builder)
                    .limit(Math.min(pages, PAGES_PER_WRITE))
                    .toList();
            inputs.forEach(input -> input.deal(segment, start, batch));
            List<byte[]> sealed = batch.stream().map(KeyIndex::seal).toList();
            database.write(sql -> {
                for (int i = 0; i < sealed.size(); i++) {
                    sql.execute(
                            "INSERT INTO bowline_index_page VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
                            log,
                            segment.first(),
                            segment.last(),
                            (long) start + i,
                            sealed.get(i));
                }
                if (start + PAGES_PER_WRITE >= pages) {
                    publish(segment, sql);
                }
            });
        }
    }

    private static byte[] seal(LongStream.Builder page) {
        long[] entries = page.build().toArray();
        ByteBuffer bytes = ByteBuffer.allocate(entries.length * Long.BYTES);
        bytes.asLongBuffer().put(entries);
        return Envelope.seal(out -> out.write(bytes.array()));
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
