package dev.bowline.postgres.internal;

import dev.bowline.core.BlobStore;
import dev.bowline.core.DamagedJournalException;
import dev.bowline.core.internal.log.Commit;
import dev.bowline.persistence.Verification;
import dev.bowline.persistence.internal.Archive;
import dev.bowline.persistence.internal.CommitCodec;
import dev.bowline.persistence.internal.JournalReader;
import dev.bowline.persistence.internal.LogIds;
import dev.bowline.persistence.internal.MachineCut;
import dev.bowline.persistence.internal.NamedBlobs;
import dev.bowline.persistence.internal.Sql;
import dev.bowline.persistence.internal.TrimSession;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.function.Function;
import java.util.function.Supplier;

/** The logs of a database, at rest: its tables, read and filled with no actor system. */
record PostgresLogs(Postgres database) implements Archive {
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    @Override
    public Map<String, List<String>> machines() {
        return Catalogue.machines(database);
    }

    @Override
    public JournalReader read(String logId) {
        boolean hasAllTables = database.transact(Schema::version) == Schema.VERSION;
        ConnectionPool pool = new ConnectionPool(database, 1, PATIENCE, Postgres.STATEMENT_MAX);
        Supplier<TrimSession> trims = () -> PostgresTrim.begin(database, logId, new Semaphore(1));
        return new JournalReader(
                logId,
                new PostgresCommits(pool, logId, hasAllTables, trims, pool::close),
                PostgresBlobs.of(pool, logId));
    }

    /** The tables must not change under an earlier release that is still writing this machine. */
    @Override
    public JournalReader openForTrim(String logId) {
        if (database.transact(Schema::version) < Schema.VERSION) {
            try (MachineLock lock = MachineLock.exclusive(database, LogIds.machineOf(logId))) {
                ensureSchema();
            }
        }
        return read(logId);
    }

    @Override
    public void append(String logId, Supplier<Commit> next) {
        try (MachineLock lock = MachineLock.exclusive(database, LogIds.machineOf(logId))) {
            Commit commit = next.get();
            database.transact(sql -> {
                PostgresStore.insert(sql, logId, commit.sequence(), CommitCodec.encode(commit));
                return sql;
            });
        }
    }

    private void ensureSchema() {
        database.transact(sql -> {
            Schema.ensure(sql);
            return sql;
        });
    }

    /**
     * It is read in one transaction, which sees one moment. So a fact that has arrived in one partition has been sent in the other,
     * and a trim meanwhile takes nothing from it.
     */
    @Override
    public MachineCut cut(String id) {
        List<String> logIds = logsOf(id);
        if (logIds.isEmpty()) {
            throw noMachine(id);
        }
        Sql sql = database.connect();
        try {
            sql.execute("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY");
            sql.execute("SET LOCAL idle_in_transaction_session_timeout = 0");
            Sql.Pool moment = new OneTransaction(sql);
            boolean hasAllTables = Schema.version(sql) == Schema.VERSION;
            BlobStore blobs = PostgresBlobs.of(moment, id);
            List<JournalReader> readers = logIds.stream()
                    .map(log -> new JournalReader(log, PostgresCommits.toRead(moment, log, hasAllTables), blobs))
                    .toList();
            readers.forEach(reader -> reader.source().requireNoLoss());
            List<MachineCut.Log> logs = readers.stream()
                    .map(reader -> new MachineCut.Log(reader, reader.source().highest()))
                    .toList();
            return requireEachLog(new MachineCut(id, logs, blobs, true, () -> {
                readers.forEach(JournalReader::close);
                sql.close();
            }));
        } catch (RuntimeException e) {
            sql.close();
            throw e;
        }
    }

    @Override
    public MachineCut cut(JournalReader log) {
        return cut(log.machineId());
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
            ensureSchema();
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
        try (ConnectionPool pool = new ConnectionPool(database, 1, PATIENCE, Postgres.STATEMENT_MAX)) {
            for (MachineCut.Log log : machine.logs()) {
                try (JournalReader copy = new JournalReader(
                        log.id(), PostgresCommits.toRead(pool, log.id(), true), PostgresBlobs.of(pool, log.id()))) {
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
