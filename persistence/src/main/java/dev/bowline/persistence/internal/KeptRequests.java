package dev.bowline.persistence.internal;

import static java.util.Objects.requireNonNullElse;

import dev.bowline.core.DamagedJournalException;
import dev.bowline.core.internal.log.Commit;
import dev.bowline.core.internal.log.Wave;
import dev.bowline.core.reading.Entry;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/**
 * The entries of requests that may still be sent or retried, though their commits have been removed. The state holds no request's
 * scope, so this is where it is read back from. Each is stored as a commit with that one entry.
 */
public final class KeptRequests {
    private static final int STEP_ROWS = 256;

    private record Size(long offset, long bytes) {}

    private final Sql.Pool database;
    private final String log;

    KeptRequests(Sql.Pool database, String log) {
        this.database = database;
        this.log = log;
    }

    public Optional<Entry> at(long offset) {
        return database
                .read(sql -> sql.query(
                        "SELECT bytes FROM bowline_request WHERE log = ? AND at_offset = ?",
                        row -> requireNonNullElse(row.getBytes(1), new byte[0]),
                        log,
                        offset))
                .stream()
                .findFirst()
                .map(bytes -> decode(offset, bytes));
    }

    /** In the order of the log, read as they are wanted. */
    public Stream<Entry> all() {
        return LazyStreams.flatten(
                batches(), batch -> batch.stream().flatMap(row -> at(row.offset()).stream()));
    }

    private Stream<List<Size>> batches() {
        return Stream.iterate(
                after(-1), batch -> !batch.isEmpty(), batch -> after(batch.get(batch.size() - 1).offset()));
    }

    private List<Size> after(long offset) {
        return database.read(sql -> sql.query(
                "SELECT at_offset, length(bytes) FROM bowline_request WHERE log = ? AND at_offset > ? ORDER BY at_offset LIMIT ?",
                row -> new Size(row.getLong(1), row.getLong(2)),
                log,
                offset,
                STEP_ROWS));
    }

    /** Of those that are stored, in order. */
    long[] offsets() {
        return LazyStreams.flatten(batches(), List::stream).mapToLong(Size::offset).toArray();
    }

    /** One that is there already stays as it is. */
    void store(Stream<Entry> requests) {
        inSteps(
                requests.map(entry -> Map.entry(entry.offset(), encode(entry))),
                row -> row.getValue().length,
                (sql, row) -> sql.execute(
                        "INSERT INTO bowline_request VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
                        log,
                        row.getKey(),
                        row.getValue()));
    }

    /** Deletes all but those at these offsets, which are in order. */
    void keepOnly(long[] offsets) {
        inSteps(
                LazyStreams.flatten(batches(), List::stream).filter(row -> Arrays.binarySearch(offsets, row.offset()) < 0),
                Size::bytes,
                (sql, row) -> sql.execute("DELETE FROM bowline_request WHERE log = ? AND at_offset = ?", log, row.offset()));
    }

    private <T> void inSteps(Stream<T> rows, ToLongFunction<T> size, BiConsumer<Sql, T> write) {
        for (Iterator<T> rest = rows.iterator(); rest.hasNext(); ) {
            List<T> step = new ArrayList<>();
            for (long bytes = 0; bytes < TrimTables.STEP_BYTES && step.size() < STEP_ROWS && rest.hasNext(); ) {
                T row = rest.next();
                step.add(row);
                bytes += size.applyAsLong(row);
            }
            database.write(sql -> step.forEach(row -> write.accept(sql, row)));
        }
    }

    private static byte[] encode(Entry entry) {
        return CommitCodec.encode(new Commit(
                LogStart.UNTRIMMED.removed(), 0, entry.offset(), List.of(new Wave(List.of(entry), 1)), List.of(), 0, null));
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

    static String nameOf(long offset) {
        return "the kept request of offset " + offset;
    }
}
