package dev.bowline.persistence.internal;

import dev.bowline.core.DamagedJournalException;
import dev.bowline.core.internal.log.Commit;
import dev.bowline.core.internal.log.Wave;
import dev.bowline.core.reading.Entry;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The entries of requests that may still be sent or retried, though their commits have been removed. The state holds no request's
 * scope, so this is where it is read back from. A row is a {@linkplain Padding padded} <em>bundle</em> of neighbours, under the
 * offset of its first. In it, each entry is its offset, a length, and a commit with that one entry.
 */
public final class KeptRequests {
    private static final int BUNDLE_BYTES = 128 << 10;

    /** Entries by their offsets, as they are stored. */
    static final class Bundle {
        static final Bundle EMPTY = new Bundle();

        private final NavigableMap<Long, byte[]> entries = new TreeMap<>();
        private long bytes;

        private void add(long offset, byte[] entry) {
            entries.put(offset, entry);
            bytes += entry.length;
        }

        Optional<Entry> at(long offset) {
            return Optional.ofNullable(entries.get(offset)).map(stored -> decode(offset, stored));
        }

        private byte[] encode() {
            byte[] sealed = Envelope.seal(out -> {
                for (Map.Entry<Long, byte[]> entry : entries.entrySet()) {
                    out.writeLong(entry.getKey());
                    out.writeInt(entry.getValue().length);
                    out.write(entry.getValue());
                }
            });
            return Padding.around(sealed, 0, sealed.length);
        }

        private static Bundle in(ResultSet row) throws SQLException {
            long first = row.getLong(1);
            String name = nameOf(first);
            ByteBuffer body = Envelope.open(Padding.strip(row.getBytes(2)), name);
            return Envelope.decode(name, () -> {
                Bundle bundle = new Bundle();
                while (body.hasRemaining()) {
                    long offset = body.getLong();
                    byte[] entry = new byte[Objects.checkIndex(body.getInt(), body.remaining() + 1)];
                    body.get(entry);
                    bundle.add(offset, entry);
                }
                if (bundle.entries.firstKey() != first) {
                    throw new IOException("another is stored in its place");
                }
                return bundle;
            });
        }
    }

    private final Sql.Pool database;
    private final String log;

    KeptRequests(Sql.Pool database, String log) {
        this.database = database;
        this.log = log;
    }

    public Optional<Entry> at(long offset) {
        return bundleAt(offset).at(offset);
    }

    /** The one that has this offset, if any has. */
    Bundle bundleAt(long offset) {
        return first("first_offset <= ? ORDER BY first_offset DESC", offset).orElse(Bundle.EMPTY);
    }

    private Optional<Bundle> first(String condition, long offset) {
        return database
                .read(sql -> sql.query(
                        "SELECT first_offset, bytes FROM bowline_request WHERE log = ? AND " + condition + " LIMIT 1",
                        Bundle::in,
                        log,
                        offset))
                .stream()
                .findFirst();
    }

    private Optional<Bundle> bundleAfter(long offset) {
        return first("first_offset > ? ORDER BY first_offset", offset);
    }

    /** In the order of the log, read as they are wanted. A trim that runs meanwhile hides none that it keeps. */
    public Stream<Entry> all() {
        Stream<NavigableMap<Long, byte[]>> runs =
                Stream.iterate(runAfter(-1), run -> !run.isEmpty(), run -> runAfter(run.lastKey()));
        return LazyStreams.flatten(
                runs, run -> run.entrySet().stream().map(entry -> decode(entry.getKey(), entry.getValue())));
    }

    /** The next few entries. One statement sees one moment, so none is missed as it moves into the bundle before its own. */
    private NavigableMap<Long, byte[]> runAfter(long offset) {
        return database
                .read(sql -> sql.query(
                        "SELECT first_offset, bytes FROM bowline_request WHERE log = ? AND first_offset >= (SELECT"
                                + " coalesce(max(first_offset), 0) FROM bowline_request WHERE log = ? AND first_offset <= ?)"
                                + " ORDER BY first_offset LIMIT 2",
                        Bundle::in,
                        log,
                        log,
                        offset))
                .stream()
                .map(bundle -> bundle.entries.tailMap(offset, false))
                .filter(run -> !run.isEmpty())
                .findFirst()
                .orElse(Bundle.EMPTY.entries);
    }

    /** Deletes what a killed trim has left from the log's start on. */
    void deleteFrom(long offset) {
        database.read(sql -> sql.query(
                        "SELECT first_offset FROM bowline_request WHERE log = ? AND first_offset >= ?",
                        row -> row.getLong(1),
                        log,
                        offset))
                .forEach(left -> replace(List.of(left), Bundle.EMPTY));
    }

    /** They must be in order, and come after all that are stored. */
    void store(Stream<Entry> requests) {
        for (Iterator<Entry> rest = requests.iterator(); rest.hasNext(); ) {
            Bundle bundle = new Bundle();
            while (bundle.bytes < BUNDLE_BYTES && rest.hasNext()) {
                Entry entry = rest.next();
                bundle.add(entry.offset(), encode(entry));
            }
            replace(List.of(), bundle);
        }
    }

    /** Deletes all but those at these offsets, which are in order, and joins bundles that have become small. */
    void keepOnly(long[] offsets) {
        for (Optional<Bundle> next = bundleAfter(-1); next.isPresent(); ) {
            List<Long> rows = new ArrayList<>();
            Bundle joined = new Bundle();
            long read = 0;
            while (next.isPresent() && joined.bytes < BUNDLE_BYTES / 2 && read < TrimTables.STEP_BYTES) {
                Bundle old = next.get();
                old.entries.forEach((offset, entry) -> {
                    if (Arrays.binarySearch(offsets, offset) >= 0) {
                        joined.add(offset, entry);
                    }
                });
                rows.add(old.entries.firstKey());
                read += old.bytes + (rows.size() > 1 ? Padding.BYTES : 0);
                next = bundleAfter(old.entries.firstKey());
            }
            if (joined.bytes != read) {
                replace(rows, joined);
            }
        }
    }

    private void replace(List<Long> rows, Bundle bundle) {
        database.write(sql -> {
            rows.forEach(
                    row -> sql.execute("DELETE FROM bowline_request WHERE log = ? AND first_offset = ?", log, row));
            if (!bundle.entries.isEmpty()) {
                sql.execute(
                        "INSERT INTO bowline_request VALUES (?, ?, ?)",
                        log,
                        bundle.entries.firstKey(),
                        bundle.encode());
            }
        });
    }

    private static byte[] encode(Entry entry) {
        return CommitCodec.encode(new Commit(
                LogStart.UNTRIMMED.removed(),
                0,
                entry.offset(),
                List.of(new Wave(List.of(entry), 1)),
                List.of(),
                0,
                null));
    }

    private static Entry decode(long offset, byte[] bytes) {
        String name = nameOf(offset);
        return CommitCodec.open(bytes, name)
                .decode()
                .entries()
                .filter(entry -> entry.offset() == offset)
                .findFirst()
                .orElseThrow(() -> new DamagedJournalException(name + " has another stored in its place"));
    }

    static DamagedJournalException missing(long offset) {
        return new DamagedJournalException(nameOf(offset) + " is missing");
    }

    private static String nameOf(long offset) {
        return "the kept request of offset " + offset;
    }
}
