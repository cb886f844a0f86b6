package dev.bowline.persistence.internal;

import static java.util.Objects.requireNonNullElse;

import dev.bowline.core.DamagedJournalException;
import java.util.List;
import java.util.OptionalInt;

/** One log's rows in the tables that stand in for its removed commits: its start, its checkpoints and its kept requests. */
public record TrimTables(Sql.Pool database, String log) {
    /**
     * The same in SQLite and PostgreSQL, but for the type {@code BLOB}. {@code last_removed} repeats a number in {@code start}, so that
     * SQL can tell where a log with no commit left ends.
     */
    public static final List<String> TABLES = List.of(
            "CREATE TABLE IF NOT EXISTS bowline_log (log TEXT PRIMARY KEY, id_window INTEGER,"
                    + " last_removed BIGINT NOT NULL DEFAULT 0, start BLOB)",
            "CREATE TABLE IF NOT EXISTS bowline_checkpoint (log TEXT, after_commit BIGINT, part INTEGER,"
                    + " bytes BLOB NOT NULL, PRIMARY KEY (log, after_commit, part))",
            "CREATE TABLE IF NOT EXISTS bowline_request (log TEXT, first_offset BIGINT, bytes BLOB NOT NULL,"
                    + " PRIMARY KEY (log, first_offset))");

    /** About as much as one transaction of a trim writes or deletes, so that commits get their turn. */
    public static final int STEP_BYTES = 512 << 10;

    public LogStart start() {
        return database
                .read(sql -> sql.query(
                        "SELECT last_removed, start FROM bowline_log WHERE log = ? AND (last_removed <> 0 OR start IS NOT NULL)",
                        row -> checked(row.getLong(1), requireNonNullElse(row.getBytes(2), new byte[0])),
                        log))
                .stream()
                .findFirst()
                .orElse(LogStart.UNTRIMMED);
    }

    private static LogStart checked(long lastRemoved, byte[] bytes) {
        LogStart start = LogStart.decode(bytes);
        if (start.removed().sequence() != lastRemoved) {
            throw new DamagedJournalException("the start of the log is damaged: it names two commits");
        }
        return start;
    }

    void moveStart(LogStart start) {
        database.write(sql -> sql.execute(
                "INSERT INTO bowline_log (log, last_removed, start) VALUES (?, ?, ?)"
                        + " ON CONFLICT (log) DO UPDATE SET last_removed = excluded.last_removed, start = excluded.start",
                log,
                start.removed().sequence(),
                start.encode()));
    }

    /** How many submission ids the log's machine remembers; nothing if none has started on it. */
    OptionalInt idWindow() {
        long ids = database.read(sql -> sql.number("SELECT id_window FROM bowline_log WHERE log = ?", log));
        return ids > 0 ? OptionalInt.of((int) Math.min(ids, Integer.MAX_VALUE)) : OptionalInt.empty();
    }

    /** For a machine that starts, so that a trim in another process keeps as many ids as it does. */
    public void noteIdWindow(int ids) {
        if (idWindow().orElse(0) != ids) {
            database.write(sql -> sql.execute(
                    "INSERT INTO bowline_log (log, id_window) VALUES (?, ?)"
                            + " ON CONFLICT (log) DO UPDATE SET id_window = excluded.id_window",
                    log,
                    ids));
        }
    }

    public Checkpoints checkpoints() {
        return new Checkpoints(database, log);
    }

    public KeptRequests requests() {
        return new KeptRequests(database, log);
    }
}
