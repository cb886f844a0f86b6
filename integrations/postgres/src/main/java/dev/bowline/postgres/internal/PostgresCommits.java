package dev.bowline.postgres.internal;

import dev.bowline.core.DamagedJournalException;
import dev.bowline.persistence.internal.CommitStore;
import dev.bowline.persistence.internal.KeyIndex;
import dev.bowline.persistence.internal.LogEnd;
import dev.bowline.persistence.internal.Sql;
import dev.bowline.persistence.internal.SqlCommits;
import dev.bowline.persistence.internal.TrimSession;
import dev.bowline.persistence.internal.TrimTables;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * One log's rows, for reading and trimming.
 *
 * @param hasAllTables false for the schema of the first release
 * @param trims begins a trim of this log
 */
record PostgresCommits(Sql.Pool pool, String logId, boolean hasAllTables, Supplier<TrimSession> trims, Runnable onClose)
        implements SqlCommits {
    static final String TO_FORGET =
            "delete that log's rows from bowline_snapshot, bowline_index_segment and bowline_index_page";

    private static final int BATCH_BYTES = 1 << 20;

    /** It bounds the range itself. With a LIMIT, a table that has no statistics yet is sorted whole for each batch. */
    private static final int BATCH_COMMITS = 256;

    /** For one that does not own its pool, and is never trimmed. */
    static PostgresCommits toRead(Sql.Pool pool, String logId, boolean hasAllTables) {
        Supplier<TrimSession> refusal = () -> {
            throw new IllegalStateException(logId + " was opened for reading");
        };
        return new PostgresCommits(pool, logId, hasAllTables, refusal, () -> {});
    }

    /** The sizes are known without reading the bytes, so a batch of small commits can be long. */
    @Override
    public List<CommitStore.Stored> read(long from, long to) {
        return pool.read(sql -> sql.query(
                "SELECT sequence_number, event_payload FROM (SELECT sequence_number, event_payload,"
                        + " sum(length(event_payload)) OVER (ORDER BY sequence_number) - length(event_payload) AS before"
                        + " FROM bowline_journal WHERE persistence_id = ? AND sequence_number BETWEEN ? AND ? AND NOT deleted)"
                        + " AS batch WHERE before < ? ORDER BY sequence_number",
                PostgresCommits::stored,
                logId,
                from,
                Math.min(to, from + BATCH_COMMITS - 1),
                BATCH_BYTES));
    }

    @Override
    public long highest() {
        return pool.read(sql -> highest(sql, logId));
    }

    static long highest(Sql sql, String logId) {
        return sql.number("SELECT max(sequence_number) FROM bowline_journal WHERE persistence_id = ?", logId);
    }

    @Override
    public Optional<CommitStore.Stored> loadSnapshot() {
        return pool
                .read(sql -> sql.query(
                        "SELECT sequence_number, snapshot_payload FROM bowline_snapshot WHERE persistence_id = ?"
                                + " ORDER BY sequence_number DESC LIMIT 1",
                        PostgresCommits::stored,
                        logId))
                .stream()
                .findFirst();
    }

    @Override
    public void requireNoLoss() {
        LogEnd.Marks marks = marks();
        long removed = lastRemoved();
        long head = highest();
        if (head < removed) {
            throw new DamagedJournalException("the log " + logId + " ends at commit " + head
                    + ", but a trim has passed commit " + removed + ": rows are lost. Restore a backup");
        }
        LogEnd.require("the log " + logId, head, marks, TO_FORGET);
    }

    long lastRemoved() {
        return trimTables().map(tables -> tables.start().removed().sequence()).orElse(0L);
    }

    LogEnd.Marks marks() {
        return new LogEnd.Marks(
                pool.read(sql -> sql.number(
                        "SELECT max(sequence_number) FROM bowline_snapshot WHERE persistence_id = ?", logId)),
                index().map(KeyIndex::lastCommit).orElse(0L));
    }

    private static CommitStore.Stored stored(ResultSet row) throws SQLException {
        return new CommitStore.Stored(row.getLong(1), row.getBytes(2));
    }

    @Override
    public Optional<KeyIndex> index() {
        return hasAllTables ? Optional.of(new KeyIndex(pool, logId)) : Optional.empty();
    }

    @Override
    public Optional<TrimTables> trimTables() {
        return hasAllTables ? Optional.of(new TrimTables(pool, logId)) : Optional.empty();
    }

    @Override
    public TrimSession beginTrim() {
        return trims.get();
    }

    @Override
    public void replace(List<CommitStore.Stored> commits) {
        pool.write(sql -> commits.forEach(commit -> sql.execute(
                "UPDATE bowline_journal SET event_payload = ? WHERE persistence_id = ? AND sequence_number = ?",
                commit.bytes(),
                logId,
                commit.sequence())));
    }

    @Override
    public void close() {
        onClose.run();
    }
}
