package dev.bowline.persistence.internal;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Function;

/** A trim's work on a machine's folder. */
final class SqliteTrim implements TrimSession {
    private static final int STEP_COMMITS = 1000;

    /** No more than a longer value has on its shared page, so that a stub always fits in its row's place. */
    private static final int STUB_BYTES = 400;

    /** More than the first three pages hold, which are all that SQLite rearranges when the first row is deleted. */
    private static final int CUSHION_BYTES = 3 * Database.PAGE_BYTES + 1;

    /** Longer than a writer in another process sleeps between its tries for the file. */
    private static final long PAUSE_NANOS = 3 * Database.RETRY_NANOS;

    private static final long LONG_NANOS = 800_000_000;

    private final MachineFolder folder;
    private final Sql.Pool store;
    private final Database writer;
    private final boolean pauses;
    private final TrimLock lock;
    private final long begun = System.nanoTime();

    /** It {@code pauses} after each step if the machine would write through another connection, which no queue orders. */
    SqliteTrim(MachineFolder folder, Sql.Pool store, Database writer, boolean pauses) {
        this.folder = folder;
        this.store = store;
        this.writer = writer;
        this.pauses = pauses;
        this.lock = TrimLock.forTrimming(folder, writer::highest);
        try {
            WriterLock.requireNotRetired(folder);
        } catch (RuntimeException e) {
            lock.close();
            throw e;
        }
    }

    @Override
    public <T> T read(Function<Sql, T> work) {
        return store.read(work);
    }

    @Override
    public void write(Consumer<Sql> work) {
        store.write(work);
        if (pauses) {
            LockSupport.parkNanos(PAUSE_NANOS);
        }
    }

    /**
     * To delete a row makes SQLite move its neighbours, and that may leave copies of them which no setting erases. So the rows
     * first become stubs of zeros where they are, and enough stubs stay between what is deleted and what is kept.
     */
    @Override
    public void deleteCommits(LogStart start) {
        String stub = "zeroblob(min(length(bytes), " + STUB_BYTES + "))";
        inSteps(
                start.commit(),
                "UPDATE commits SET bytes = " + stub + " WHERE sequence BETWEEN ? AND ? AND (length(bytes) > "
                        + STUB_BYTES + " OR bytes <> " + stub + ")");
        inSteps(firstOfCushion(start), "DELETE FROM commits WHERE sequence BETWEEN ? AND ?");
        write(sql -> {
            if (sql.number("SELECT max(sequence) FROM commits") < start.commit()) {
                sql.execute("DELETE FROM commits");
            }
        });
        folder.deletePicturesBefore(start.offset());
    }

    private long firstOfCushion(LogStart start) {
        return lastWithin(CUSHION_BYTES, "sequence < ? ORDER BY sequence DESC", start.commit());
    }

    /** Runs a statement on the rows before this one, from the first to the last of a few at a time. */
    private void inSteps(long end, String statement) {
        for (long first = 1; ; ) {
            long from = first;
            long last = lastWithin(
                    TrimTables.STEP_BYTES,
                    "sequence >= ? AND sequence < ? ORDER BY sequence LIMIT " + STEP_COMMITS,
                    from,
                    end);
            if (last == 0) {
                return;
            }
            write(sql -> sql.execute(statement, from, last));
            first = last + 1;
        }
    }

    /** Of the rows that a condition gives, the one that brings them to this size, or else the last; 0 if there is none. */
    private long lastWithin(long size, String condition, Object... values) {
        return read(sql -> {
            long[] last = {0};
            long[] bytes = {0};
            sql.scan(
                    "SELECT sequence, length(bytes) FROM commits WHERE " + condition,
                    row -> {
                        last[0] = row.getLong(1);
                        bytes[0] += row.getLong(2);
                        return bytes[0] < size;
                    },
                    values);
            return last[0];
        });
    }

    @Override
    public void deleteSnapshot(LogStart start) {
        new SnapshotFile(folder).deleteBefore(start);
    }

    @Override
    public void reclaim() {
        writer.allowShrinking();
        long pages = TrimTables.STEP_BYTES / read(sql -> sql.number("PRAGMA page_size"));
        // Bounded, since a running machine may go on freeing pages.
        for (long left = freePages(); left > 0 && freePages() > 0; left -= pages) {
            write(sql -> sql.executeToEnd("PRAGMA incremental_vacuum(" + pages + ")"));
        }
        writer.emptyWriteAhead();
    }

    private long freePages() {
        return read(sql -> sql.number("PRAGMA freelist_count"));
    }

    @Override
    public void close() {
        lock.close();
        // Long trims may follow each other with no gap, in which a backup that waits could never take its turn.
        if (System.nanoTime() - begun > LONG_NANOS) {
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(2 * TrimLock.TRY_EVERY_MILLIS));
        }
    }
}
