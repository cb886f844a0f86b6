package dev.bowline.postgres.internal;

import dev.bowline.core.BlobStore;
import dev.bowline.core.DamagedJournalException;
import dev.bowline.persistence.Verification;
import dev.bowline.persistence.internal.Archive;
import dev.bowline.persistence.internal.JournalReader;
import dev.bowline.persistence.internal.LogIds;
import dev.bowline.persistence.internal.MachineCut;
import dev.bowline.persistence.internal.NamedBlobs;
import dev.bowline.persistence.internal.Sql;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;

/** The logs of a database, at rest: the plugins' tables, read and filled with no actor system. */
record PostgresLogs(Postgres database) implements Archive {
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    @Override
    public Map<String, List<String>> machines() {
        return Catalogue.machines(database);
    }

    @Override
    public JournalReader read(String logId) {
        boolean indexed = database.transact(Schema::version) == Schema.VERSION;
        ConnectionPool pool = new ConnectionPool(database, 1, PATIENCE);
        return new JournalReader(
                logId, new PostgresCommits(pool, logId, indexed, pool::close), new PostgresBlobs(pool));
    }

    @Override
    public MachineCut cut(String id) {
        List<String> logIds = logsOf(id);
        if (logIds.isEmpty()) {
            throw noMachine(id);
        }
        ConnectionPool pool = new ConnectionPool(database, 1, PATIENCE);
        try {
            boolean indexed = pool.read(Schema::version) == Schema.VERSION;
            BlobStore blobs = new PostgresBlobs(pool);
            List<JournalReader> readers = logIds.stream()
                    .map(log -> new JournalReader(log, new PostgresCommits(pool, log, indexed, () -> {}), blobs))
                    .toList();
            readers.forEach(reader -> reader.source().requireNoLoss());
            List<Long> heads = pool.read(sql -> heads(sql, logIds));
            List<MachineCut.Log> logs = IntStream.range(0, readers.size())
                    .mapToObj(index -> new MachineCut.Log(readers.get(index), heads.get(index)))
                    .toList();
            return requireEachLog(new MachineCut(id, logs, blobs, true, () -> {
                readers.forEach(JournalReader::close);
                pool.close();
            }));
        } catch (RuntimeException e) {
            pool.close();
            throw e;
        }
    }

    /** One statement sees one moment. So a fact that has arrived in one partition has been sent in the other. */
    private static List<Long> heads(Sql sql, List<String> logIds) {
        return sql.query(
                "SELECT (SELECT max(sequence_number) FROM bowline_journal WHERE persistence_id = id)"
                        + " FROM unnest(?::text[]) WITH ORDINALITY AS logs (id, place) ORDER BY place",
                row -> row.getLong(1),
                (Object) logIds.toArray(String[]::new));
    }

    @Override
    public MachineCut cut(JournalReader log) {
        log.source().requireNoLoss();
        return requireEachLog(MachineCut.of(log));
    }

    /** Each start writes a commit here. */
    private MachineCut requireEachLog(MachineCut machine) {
        List<String> empty = machine.logs().stream()
                .filter(log -> log.head() == 0)
                .map(MachineCut.Log::id)
                .toList();
        if (!empty.isEmpty()) {
            throw new DamagedJournalException(database + " has no commit of " + empty
                    + ", which bowline_machine lists. Unless the machine has yet to finish its first start,"
                    + " they are lost. Restore a backup");
        }
        return machine;
    }

    @Override
    public void requireUsable(String machineId) {
        LogIds.parse(machineId).ifPresent(partition -> {
            throw new IllegalArgumentException(machineId + " is one partition, and they go into a database only"
                    + " together. Name the machine " + partition.machineId());
        });
        Catalogue.requireUsable(machineId);
    }

    @Override
    public Verification receive(MachineCut source, NamedBlobs named, Function<MachineCut, Verification> accept) {
        requireUsable(source.machineId());
        try (MachineLock lock = MachineLock.exclusive(database, source.machineId())) {
            // Apart, since other machines would wait for the tables until the copy was done.
            database.transact(sql -> {
                Schema.ensure(sql);
                return sql;
            });
            Verification found = database.transact(sql -> {
                try (MachineCut copy = new MachineInsert(database, sql).of(source, named)) {
                    Verification accepted = accept.apply(copy);
                    // After an error that the check only noted, COMMIT would roll back in silence. This fails.
                    sql.execute("SELECT 1");
                    return accepted;
                }
            });
            index(source);
            return found;
        }
    }

    /** If this is cut short, the machine does the rest when it runs. */
    private void index(MachineCut machine) {
        try (ConnectionPool pool = new ConnectionPool(database, 1, PATIENCE)) {
            for (MachineCut.Log log : machine.logs()) {
                try (JournalReader copy = new JournalReader(
                        log.id(), new PostgresCommits(pool, log.id(), true, () -> {}), new PostgresBlobs(pool))) {
                    copy.updateIndex(log.head());
                }
            }
        }
    }

    @Override
    public String place() {
        return database + " (schema " + database.transact(Schema::name) + ")";
    }

    @Override
    public String toString() {
        return database.toString();
    }
}
