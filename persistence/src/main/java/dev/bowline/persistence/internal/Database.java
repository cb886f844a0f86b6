package dev.bowline.persistence.internal;

import dev.bowline.core.DamagedJournalException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.function.Function;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteErrorCode;

/** One connection to a journal file. Calls are serialised. */
final class Database implements AutoCloseable {
    private static final int APPLICATION_ID = 0x426F776C; // "Bowl"
    private static final int VERSION = 2;
    private static final int PAGE_BYTES = 16 << 10;
    private static final int WRITE_AHEAD_BYTES = 4 << 20;

    private final Path file;
    private final Sql sql;
    private String action = "open";
    private long version;
    private boolean closed;

    private Database(Path file, SQLiteConfig config) {
        this.file = file;
        config.setBusyTimeout(30_000);
        config.setGetGeneratedKeys(false);
        try {
            // As a URI, so that a ? or # in the path stays part of the path.
            sql = new Sql(
                    config.createConnection(
                            "jdbc:sqlite:" + file.toAbsolutePath().toUri()),
                    this::translate);
        } catch (SQLException e) {
            throw translate(e);
        }
    }

    /** Creates the tables that the file lacks. From then on, a release that has fewer refuses it. */
    static Database forWriting(Path file) {
        SQLiteConfig config = new SQLiteConfig();
        // In WAL mode, anything less leaves the last commits unsynced.
        config.setSynchronous(SQLiteConfig.SynchronousMode.FULL);
        // Without this, macOS leaves a sync in the drive's cache.
        config.enableFullSync(true);
        // For a new file. Each page costs system calls, and a full commit has hundreds of kilobytes.
        config.setPageSize(PAGE_BYTES);
        return new Database(file, config).prepared(true);
    }

    static Database forReading(Path file) {
        SQLiteConfig config = new SQLiteConfig();
        config.setReadOnly(true);
        return new Database(file, config).prepared(false);
    }

    private Database prepared(boolean writes) {
        try {
            if (!writes || sql.number("SELECT count(*) FROM sqlite_master") > 0) {
                if (sql.number("PRAGMA application_id") != APPLICATION_ID) {
                    throw new DamagedJournalException(file + " is cut short, or is not a Bowline journal");
                }
                version = sql.number("PRAGMA user_version");
                Envelope.requireKnownVersion(file, version, VERSION);
            }
            if (writes && version < VERSION) {
                version = sql.inTransaction(Database::createTables);
            }
            if (writes) {
                sql.execute("PRAGMA journal_mode = WAL");
                sql.execute("PRAGMA wal_autocheckpoint = " + WRITE_AHEAD_BYTES / sql.number("PRAGMA page_size"));
            }
            return this;
        } catch (RuntimeException e) {
            close();
            throw e;
        }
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

    /** Does the work. An error says that it could not do this to the journal. */
    synchronized <T> T attempt(String what, Function<Sql, T> work) {
        if (closed) {
            throw new IllegalStateException("the journal " + file + " is closed");
        }
        action = what;
        return work.apply(sql);
    }

    long highest() {
        return attempt("read", connection -> connection.number("SELECT max(sequence) FROM commits"));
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
        sql.close();
    }
}
