package dev.bowline.postgres.internal;

import dev.bowline.persistence.internal.CommitSource;
import dev.bowline.persistence.internal.CommitStore;
import dev.bowline.persistence.internal.Sql;
import java.util.List;
import java.util.Optional;

/** One log, as its writer's plugins see it. */
record PostgresStore(String logId, CommitSource source, ConnectionPool commits, ConnectionPool snapshots)
        implements CommitStore {
    /** The id of Pekko's serializer for bytes, which the tables ask for. */
    private static final int BYTES_SERIALIZER = 4;

    /** No bytes stand for a commit that a trim has removed. */
    static void insert(Sql sql, String logId, long sequence, byte[] bytes) {
        sql.execute(
                "INSERT INTO bowline_journal (persistence_id, sequence_number, deleted, writer, write_timestamp,"
                        + " adapter_manifest, event_ser_id, event_ser_manifest, event_payload)"
                        + " VALUES (?, ?, ?, '', 0, '', ?, '', ?)",
                logId,
                sequence,
                bytes.length == 0,
                BYTES_SERIALIZER,
                bytes);
    }

    @Override
    public synchronized void append(long sequence, byte[] bytes) {
        commits.run(sql -> insert(sql, logId, sequence, bytes));
    }

    /** A recovery waits for the write that the last engine left under way, and tries the connection that its own will use. */
    @Override
    public synchronized long highest() {
        return commits.read(sql -> PostgresCommits.highest(sql, logId));
    }

    @Override
    public List<Stored> read(long from, long to) {
        return source.read(from, to);
    }

    @Override
    public void saveSnapshot(Stored snapshot) {
        snapshots.run(sql -> {
            sql.execute(
                    "INSERT INTO bowline_snapshot (persistence_id, sequence_number, created, snapshot_ser_id,"
                            + " snapshot_ser_manifest, snapshot_payload) VALUES (?, ?, 0, ?, '', ?)"
                            + " ON CONFLICT (persistence_id, sequence_number)"
                            + " DO UPDATE SET snapshot_payload = excluded.snapshot_payload",
                    logId,
                    snapshot.sequence(),
                    BYTES_SERIALIZER,
                    snapshot.bytes());
            deleteSnapshots(sql, logId, snapshot.sequence());
        });
    }

    static void deleteSnapshots(Sql sql, String logId, long before) {
        sql.execute("DELETE FROM bowline_snapshot WHERE persistence_id = ? AND sequence_number < ?", logId, before);
    }

    @Override
    public Optional<Stored> loadSnapshot() {
        return source.loadSnapshot();
    }

    @Override
    public void deleteSnapshot() {
        snapshots.run(sql -> deleteSnapshots(sql, logId, Long.MAX_VALUE));
    }

    @Override
    public void close() {
        source.close();
    }
}
