package dev.bowline.persistence.internal;

import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Function;

/** A trim's work on a machine's folder. */
final class SqliteTrim implements TrimSession {
    private static final int STEP_COMMITS = 1000;

    /** Longer than a writer in another process sleeps between its tries for the file. */
    private static final long PAUSE_NANOS = 3 * Database.RETRY_NANOS;

    private final MachineFolder folder;
    private final SqliteStore store;
    private final Database writer;
    private final boolean pauses;
    private final TrimLock lock;

    /** It {@code pauses} after each step if the machine would write through another connection, which no queue orders. */
    SqliteTrim(MachineFolder folder, SqliteStore store, Database writer, boolean pauses) {
        this.folder = folder;
        this.store = store;
        this.writer = writer;
        this.pauses = pauses;
        this.lock = TrimLock.forTrimming(folder, store::highest);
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

    @Override
    public void deleteCommits(LogStart start) {
        for (long last = endOfStep(start); last > 0; last = endOfStep(start)) {
            long through = last;
            write(sql -> sql.execute("DELETE FROM commits WHERE sequence <= ?", through));
        }
    }

    /** The last of the commits to delete next; 0 if none is left. */
    private long endOfStep(LogStart start) {
        return read(sql -> {
            long[] last = {0};
            long[] bytes = {0};
            sql.scan(
                    "SELECT sequence, length(bytes) FROM commits WHERE sequence < ? ORDER BY sequence LIMIT ?",
                    row -> {
                        last[0] = row.getLong(1);
                        bytes[0] += row.getLong(2);
                        return bytes[0] < TrimTables.STEP_BYTES;
                    },
                    start.commit(),
                    STEP_COMMITS);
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
    }
}
