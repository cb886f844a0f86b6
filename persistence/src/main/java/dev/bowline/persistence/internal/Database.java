package dev.bowline.persistence.internal;

import dev.bowline.core.DamagedJournalException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.sqlite.BusyHandler;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteErrorCode;

/** One connection to a journal file. Calls take turns in the order in which they come, so a trim's steps cannot starve a commit. */
final class Database implements AutoCloseable {
    /** A transaction that has read first would fail, and not wait, if another connection wrote meanwhile. */
    static final String BEGIN_WRITING = "BEGIN IMMEDIATE";

    /** How long it sleeps between tries for a file that another connection has. SQLite's own sleeps grow to 100 ms. */
    static final long RETRY_NANOS = 500_000;

    static final String LAST_REMOVED = "(SELECT coalesce(max(last_removed), 0) FROM bowline_log)";

    private static final Duration PATIENCE = Duration.ofSeconds(30);

    /** No commit can be written while a checkpoint waits for readers. */
    private static final Duration CHECKPOINT_PATIENCE = Duration.ofMillis(20);

    private static final int INCREMENTAL = 2;
    private static final int APPLICATION_ID = 0x426F776C; // "Bowl"
    private static final int VERSION = 2;
    static final int PAGE_BYTES = 16 << 10;
    private static final int WRITE_AHEAD_BYTES = 4 << 20;

    /** How often a read is begun again because a machine started or stopped during it. */
    private static final int READS_MAX = 10;

    private final MachineFolder folder;
    private final Path file;
    private final SQLiteConfig config;
    private final boolean mayCreateFiles;
    private final ReentrantLock turn = new ReentrantLock(true);
    private final Retries retries = new Retries();
    private @Nullable Sql connection;

    /** What the connection relies on in place of locks; null once it has those. */
    private @Nullable ReadOnlyFolder assumed;

    private String action = "open";
    private volatile long version;
    private boolean closed;

    private static final class Retries extends BusyHandler {
        Duration patience = PATIENCE;
        private long since;

        @Override
        protected int callback(int earlierTries) {
            since = earlierTries == 0 ? System.nanoTime() : since;
            LockSupport.parkNanos(RETRY_NANOS);
            return System.nanoTime() - since < patience.toNanos() ? 1 : 0;
        }
    }

    private Database(MachineFolder folder, SQLiteConfig config, boolean mayCreateFiles) {
        this.folder = folder;
        this.file = folder.journal();
        this.config = config;
        this.mayCreateFiles = mayCreateFiles;
        config.setBusyTimeout((int) PATIENCE.toMillis());
        config.setGetGeneratedKeys(false);
    }

    /** Creates the tables that the file lacks. From then on, a release that has fewer refuses it. */
    static Database forWriting(MachineFolder folder) {
        SQLiteConfig config = new SQLiteConfig();
        // In WAL mode, anything less leaves the last commits unsynced.
        config.setSynchronous(SQLiteConfig.SynchronousMode.FULL);
        // Without this, macOS leaves a sync in the drive's cache.
        config.enableFullSync(true);
        // For a new file. Each page costs system calls, and a full commit has hundreds of kilobytes.
        config.setPageSize(PAGE_BYTES);
        return new Database(folder, config, true).prepared(true);
    }

    static Database forReading(MachineFolder folder, boolean mayCreateFiles) {
        SQLiteConfig config = new SQLiteConfig();
        config.setReadOnly(true);
        return new Database(folder, config, mayCreateFiles).prepared(false);
    }

    private Database prepared(boolean writes) {
        try {
            version = attempt("open", sql -> prepare(sql, writes));
            return this;
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    private long prepare(Sql sql, boolean writes) {
        long found = 0;
        if (!writes || sql.number("SELECT count(*) FROM sqlite_master") > 0) {
            if (sql.number("PRAGMA application_id") != APPLICATION_ID) {
                throw new DamagedJournalException(file + " is cut short, or is not a Bowline journal");
            }
            found = sql.number("PRAGMA user_version");
            Envelope.requireKnownVersion(file, found, VERSION);
        }
        if (writes) {
            // What is deleted or replaced is overwritten with zeros.
            sql.execute("PRAGMA secure_delete = ON");
        }
        if (writes && found < VERSION) {
            if (found == 0) {
                sql.execute("PRAGMA auto_vacuum = " + INCREMENTAL);
            }
            found = sql.inTransaction(BEGIN_WRITING, Database::createTables);
        }
        if (writes) {
            sql.execute("PRAGMA journal_mode = WAL");
            sql.execute("PRAGMA wal_autocheckpoint = " + WRITE_AHEAD_BYTES / sql.number("PRAGMA page_size"));
        }
        return found;
    }

    private static int createTables(Sql sql) {
        sql.execute("PRAGMA application_id = " + APPLICATION_ID);
        sql.execute("PRAGMA user_version = " + VERSION);
        sql.execute("CREATE TABLE IF NOT EXISTS commits (sequence INTEGER PRIMARY KEY, bytes BLOB NOT NULL)");
        KeyIndex.TABLES.forEach(sql::execute);
        TrimTables.TABLES.forEach(sql::execute);
        return VERSION;
    }

    /** Rewrites a file of the first release, which can give no page back and may hold deleted bytes. Any other stays as it is. */
    void allowShrinking() {
        if (attempt("read", sql -> sql.number("PRAGMA auto_vacuum")) != INCREMENTAL) {
            attempt("compact", sql -> {
                sql.execute("PRAGMA auto_vacuum = " + INCREMENTAL);
                try {
                    sql.execute("VACUUM");
                } finally {
                    tryToEmptyWriteAhead(sql);
                }
                return sql;
            });
        }
    }

    /** Moves the write-ahead log into the file, and cuts both to their size. Commits go on between its tries. */
    void emptyWriteAhead() {
        long since = System.nanoTime();
        while (!attempt("empty the write-ahead log of", this::tryToEmptyWriteAhead)) {
            if (System.nanoTime() - since > PATIENCE.toNanos()) {
                String problem = "another connection has been reading it for " + PATIENCE.toSeconds() + " s";
                throw new UncheckedIOException(
                        "cannot empty the write-ahead log of " + file + ": " + problem, new IOException(problem));
            }
            LockSupport.parkNanos(CHECKPOINT_PATIENCE.toNanos());
        }
    }

    private boolean tryToEmptyWriteAhead(Sql sql) {
        retries.patience = CHECKPOINT_PATIENCE;
        try {
            return sql.number("PRAGMA wal_checkpoint(TRUNCATE)") == 0;
        } finally {
            retries.patience = PATIENCE;
        }
    }

    /** A reader of an earlier release's file looks again, since a machine or a trim may have upgraded it. */
    boolean hasAllTables() {
        if (version != VERSION) {
            version = attempt("read", sql -> sql.number("PRAGMA user_version"));
        }
        return version == VERSION;
    }

    /**
     * Does the work. An error says that it could not do this to the journal. What was read with no locks counts only if the
     * files have not changed meanwhile, so a reader's work may be done again.
     */
    <T> T attempt(String what, Function<Sql, T> work) {
        turn.lock();
        try {
            return attemptInTurn(what, work);
        } finally {
            turn.unlock();
        }
    }

    private <T> T attemptInTurn(String what, Function<Sql, T> work) {
        if (closed) {
            throw new IllegalStateException("the journal " + file + " is closed");
        }
        action = what;
        for (int read = 0; read < READS_MAX; read++) {
            try {
                T result = work.apply(connected());
                if (assumed != null && assumed.allowsLocks()) {
                    assumed = null;
                }
                if (isAsAssumed()) {
                    return result;
                }
            } catch (RuntimeException e) {
                if (isAsAssumed()) {
                    throw e;
                }
            }
            disconnect();
        }
        throw translate(new SQLException("its files keep changing, and its folder is read-only"));
    }

    private boolean isAsAssumed() {
        return assumed == null || assumed.equals(ReadOnlyFolder.look(folder));
    }

    private Sql connected() {
        if (connection == null) {
            assumed = mayCreateFiles ? null : ReadOnlyFolder.look(folder);
            // As a URI, so that a ? or # in the path stays part of the path.
            String url =
                    "jdbc:sqlite:" + file.toAbsolutePath().toUri() + (assumed == null ? "" : assumed.uriParameters());
            try {
                Connection opened = config.createConnection(url);
                connection = new Sql(opened, this::translate);
                BusyHandler.setHandler(opened, retries);
            } catch (SQLException e) {
                throw translate(e);
            }
        }
        return connection;
    }

    private void disconnect() {
        Sql open = connection;
        connection = null;
        if (open != null) {
            open.close();
        }
    }

    long highest() {
        String query = "SELECT coalesce(max(sequence), 0) FROM commits";
        // In one statement, since a trim may remove the last commit between two.
        String orRemoved = "SELECT max((" + query + "), " + LAST_REMOVED + ")";
        String chosen = hasAllTables() ? orRemoved : query;
        return attempt("read", sql -> sql.number(chosen));
    }

    private RuntimeException translate(SQLException e) {
        int code = e.getErrorCode() & 0xff;
        if (code == SQLiteErrorCode.SQLITE_CORRUPT.code || code == SQLiteErrorCode.SQLITE_NOTADB.code) {
            return new DamagedJournalException(
                    "the journal " + file + " is damaged or cut short: " + e.getMessage(), e);
        }
        return new UncheckedIOException(
                "cannot " + action + " the journal " + file + ": " + e.getMessage(), new IOException(e));
    }

    @Override
    public void close() {
        turn.lock();
        try {
            closed = true;
            action = "close";
            disconnect();
        } finally {
            turn.unlock();
        }
    }
}
