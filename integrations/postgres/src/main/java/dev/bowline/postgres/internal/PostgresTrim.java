package dev.bowline.postgres.internal;

import dev.bowline.persistence.internal.LogStart;
import dev.bowline.persistence.internal.Sql;
import dev.bowline.persistence.internal.TrimSession;
import dev.bowline.persistence.internal.TrimTables;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Function;

/** A trim of one log. It works on the connection that holds its advisory lock, so it writes nothing once that is lost. */
final class PostgresTrim implements TrimSession {
    private static final int STEP_COMMITS = 256;
    private static final long TRY_EVERY_NANOS = 50_000_000;

    private final Sql sql;
    private final String logId;
    private final Semaphore turns;

    private PostgresTrim(Sql sql, String logId, Semaphore turns) {
        this.sql = sql;
        this.logId = logId;
        this.turns = turns;
    }

    /** Waits for one of these turns, and for any other trim of the log to end. */
    static PostgresTrim begin(Postgres database, String logId, Semaphore turns) {
        turns.acquireUninterruptibly();
        Sql sql = null;
        try {
            sql = database.connect();
            // A trim that is frozen in a transaction must not keep a snapshot from being saved.
            sql.execute(database.endIdleTransactions());
            sql.execute("SELECT set_config(name, '0', false) FROM pg_settings WHERE name = 'idle_session_timeout'");
            Grants.requireToTrim(sql, database);
            String lock = Schema.name(sql) + " bowline trim~" + logId;
            while (sql.number("SELECT pg_try_advisory_lock(hashtextextended(?, 0))::int", lock) == 0) {
                LockSupport.parkNanos(TRY_EVERY_NANOS);
            }
            return new PostgresTrim(sql, logId, turns);
        } catch (RuntimeException e) {
            turns.release();
            if (sql != null) {
                sql.close();
            }
            throw e;
        }
    }

    @Override
    public <T> T read(Function<Sql, T> work) {
        return work.apply(sql);
    }

    @Override
    public void write(Consumer<Sql> work) {
        sql.inTransaction(same -> {
            work.accept(same);
            return same;
        });
    }

    /** The row of the last one stays, emptied and marked, since it tells where the log ends. */
    @Override
    public void deleteCommits(LogStart start) {
        long last = start.removed().sequence();
        long first = sql.number("SELECT min(sequence_number) FROM bowline_journal WHERE persistence_id = ?", logId);
        while (first > 0 && first < last) {
            long end = Math.min(last, first + STEP_COMMITS) - 1;
            long through = sql.number(
                    "SELECT coalesce(max(sequence_number), ?) FROM (SELECT sequence_number,"
                            + " sum(length(event_payload)) OVER (ORDER BY sequence_number) - length(event_payload) AS before"
                            + " FROM bowline_journal WHERE persistence_id = ? AND sequence_number BETWEEN ? AND ?)"
                            + " AS batch WHERE before < ?",
                    end,
                    logId,
                    first,
                    end,
                    TrimTables.STEP_BYTES);
            sql.execute(
                    "DELETE FROM bowline_journal WHERE persistence_id = ? AND sequence_number BETWEEN ? AND ?",
                    logId,
                    first,
                    through);
            first = through + 1;
        }
        sql.execute(
                "UPDATE bowline_journal SET deleted = TRUE, event_payload = ''"
                        + " WHERE persistence_id = ? AND sequence_number = ? AND NOT deleted",
                logId,
                last);
    }

    @Override
    public void deleteSnapshot(LogStart start) {
        PostgresStore.deleteSnapshots(sql, logId, start.removed().sequence());
    }

    /** The server's autovacuum makes the space of deleted rows free for new ones. */
    @Override
    public void reclaim() {}

    @Override
    public void close() {
        try {
            sql.close();
        } finally {
            turns.release();
        }
    }
}
