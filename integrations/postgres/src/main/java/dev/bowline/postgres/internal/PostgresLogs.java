package dev.bowline.postgres.internal;

import dev.bowline.persistence.Verification;
import dev.bowline.persistence.internal.Archive;
import dev.bowline.persistence.internal.JournalReader;
import dev.bowline.persistence.internal.NamedBlobs;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;

/** The logs of a database, at rest: the plugins' tables, read and filled with no actor system. */
record PostgresLogs(Postgres database) implements Archive {
    /** The id of Pekko's serializer for byte arrays, which stores them as they are. */
    private static final int BYTES_SERIALIZER = 4;

    private static final Duration PATIENCE = Duration.ofSeconds(30);

    @Override
    public List<String> logIds() {
        return Catalogue.logIds(database);
    }

    @Override
    public JournalReader read(String logId) {
        boolean indexed = database.transact(Schema::version) == Schema.VERSION;
        ConnectionPool pool = new ConnectionPool(database, 1, PATIENCE);
        return new JournalReader(
                logId, new PostgresCommits(pool, logId, indexed, pool::close), new PostgresBlobs(pool));
    }

    /** The copy is a machine with one partition. */
    @Override
    public Verification receive(JournalReader source, NamedBlobs named, Function<JournalReader, Verification> verify) {
        String id = source.machineId();
        database.transact(sql -> {
            Schema.ensure(sql);
            return id;
        });
        try (JournalReader copy = read(id)) {
            database.transact(sql -> {
                Catalogue.enter(sql, id, 1);
                if (PostgresCommits.highest(sql, id) > 0) {
                    throw new IllegalArgumentException(
                            database + " has a machine " + id + " already, and it is never overwritten");
                }
                source.copyTo(
                        commit -> sql.execute(
                                "INSERT INTO bowline_journal (persistence_id, sequence_number, writer, write_timestamp, adapter_manifest,"
                                        + " event_ser_id, event_ser_manifest, event_payload) VALUES (?, ?, 'copy', 0, '', ?, '', ?)",
                                id,
                                commit.sequence(),
                                BYTES_SERIALIZER,
                                commit.bytes()),
                        named,
                        copy.blobs()::put);
                return id;
            });
            copy.updateIndex(copy.source().highest());
            return verify.apply(copy);
        }
    }

    @Override
    public String toString() {
        return database.toString();
    }
}
