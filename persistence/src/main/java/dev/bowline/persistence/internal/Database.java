package dev.bowline.persistence.internal;

import dev.bowline.core.DamagedJournalException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteErrorCode;

/** One connection to a journal file. Calls are serialised. */
final class Database implements AutoCloseable {
    private static final int APPLICATION_ID = 0x426F776C; // "Bowl"
    private static final int VERSION = 2;
    private static final int PAGE_BYTES = 16 << 10;
    private static final int WRITE_AHEAD_BYTES = 4 << 20;

    /** How often a read is begun again because a machine started or stopped during it. */
    private static final int READS_MAX = 10;

    private final MachineFolder folder;
    private final Path file;
    private final SQLiteConfig config;
    private final boolean mayCreateFiles;
    private @Nullable Sql connection;

    /** What the connection relies on in place of locks; null once it has those. */
    private @Nullable ReadOnlyFolder assumed;

    private String action = "open";
    private long version;
    private boolean closed;

    private Database(MachineFolder folder, SQLiteConfig config, boolean mayCreateFiles) {
        this.folder = folder;
        this.file = folder.journal();
        this.config = config;
        this.mayCreateFiles = mayCreateFiles;
        config.setBusyTimeout(30_000);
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
        if (writes && found < VERSION) {
            found = sql.inTransaction(Database::createTables);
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
        return VERSION;
    }

    synchronized boolean hasIndex() {
        return version == VERSION;
    }

    /**
     * Does the work. An error says that it could not do this to the journal. What was read with no locks counts only if the
     * files have not changed meanwhile, so a reader's work may be done again.
     */
    synchronized <T> T attempt(String what, Function<Sql, T> work) {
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
                connection = new Sql(config.createConnection(url), this::translate);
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
        return attempt("read", sql -> sql.number("SELECT max(sequence) FROM commits"));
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
    public synchronized void close() {
        closed = true;
        action = "close";
        disconnect();
    }
}
