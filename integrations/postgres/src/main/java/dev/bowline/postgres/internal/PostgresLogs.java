package dev.bowline.postgres.internal;

import dev.bowline.persistence.internal.CommitSource;
import dev.bowline.persistence.internal.CommitStore;
import dev.bowline.persistence.internal.JournalReader;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/** Logs at rest: the plugins' tables, read and filled with no actor system. */
public final class PostgresLogs {
    /** The id of Pekko's serializer for byte arrays, which stores them as they are. */
    private static final int BYTES_SERIALIZER = 4;

    private PostgresLogs() {}

    /** Reads a log, which a machine may be writing. */
    public static JournalReader read(Postgres database, String logId) {
        return new JournalReader(logId, new Rows(database.connect(), logId), PostgresBlobs.in(database));
    }

    /**
     * Copies a log and its blobs into the database, wholly or not at all, as a machine with one partition.
     *
     * @throws IllegalArgumentException if the database has that machine already
     */
    public static void copy(JournalReader source, Postgres database) {
        database.transact(session -> {
            String id = source.machineId();
            Catalogue.enter(session, id, 1);
            if (new Rows(session, id).highest() > 0) {
                throw new IllegalArgumentException(
                        database + " has a machine " + id + " already, and it is never overwritten");
            }
            source.copyTo(
                    commit -> session.execute(
                            "INSERT INTO bowline_journal (persistence_id, sequence_number, writer, write_timestamp, adapter_manifest,"
                                    + " event_ser_id, event_ser_manifest, event_payload) VALUES (?, ?, 'copy', 0, '', ?, '', ?)",
                            id,
                            commit.sequence(),
                            BYTES_SERIALIZER,
                            commit.bytes()),
                    blob -> PostgresBlobs.put(session, blob));
            return id;
        });
    }

    private record Rows(Session session, String logId) implements CommitSource {
        @Override
        public List<CommitStore.Stored> read(long from, long to) {
            return session.query(
                    "SELECT sequence_number, event_payload FROM bowline_journal WHERE persistence_id = ?"
                            + " AND sequence_number BETWEEN ? AND ? ORDER BY sequence_number LIMIT 16",
                    Rows::stored,
                    logId,
                    from,
                    to);
        }

        @Override
        public long highest() {
            return session.number("SELECT max(sequence_number) FROM bowline_journal WHERE persistence_id = ?", logId);
        }

        @Override
        public Optional<CommitStore.Stored> loadSnapshot() {
            return session
                    .query(
                            "SELECT sequence_number, snapshot_payload FROM bowline_snapshot WHERE persistence_id = ?"
                                    + " ORDER BY sequence_number DESC LIMIT 1",
                            Rows::stored,
                            logId)
                    .stream()
                    .findFirst();
        }

        private static CommitStore.Stored stored(ResultSet row) throws SQLException {
            return new CommitStore.Stored(row.getLong(1), row.getBytes(2));
        }

        @Override
        public void close() {
            session.close();
        }
    }
}
