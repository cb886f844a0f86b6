package dev.bowline.outbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.sql.SQLException;
import java.util.Map;

/** Creates the outbox's tables. Where a migration has made them it only reads, so it needs no right to create any. */
final class OutboxSchema {
    private static final Map<String, String> SCRIPTS = Map.of(
            "PostgreSQL", "postgresql.sql",
            "H2", "postgresql.sql",
            "SQLite", "sqlite.sql",
            "MariaDB", "mysql.sql",
            "MySQL", "mysql.sql");

    /** A process that creates them beside another can lose the race once for each table. */
    private static final int TRIES = 3;

    private OutboxSchema() {}

    static void ensure(Statements statements) throws SQLException {
        String product = statements.product();
        String script = SCRIPTS.get(product);
        if (script == null) {
            throw new SQLException(
                    "the outbox runs on PostgreSQL, MariaDB, MySQL, H2 and SQLite, and not on " + product);
        }
        for (int tries = 1; !exists(statements); tries++) {
            try {
                for (String statement : read(script).split(";\\s*", 0)) {
                    statements.update(statement);
                }
                return;
            } catch (SQLException e) {
                if (tries == TRIES) {
                    throw new SQLException(
                            "the outbox's tables can be neither read nor created; their definitions are in dev/bowline/outbox/"
                                    + script + " in its jar: " + e.getMessage(),
                            e.getSQLState(),
                            e);
                }
            }
        }
    }

    private static boolean exists(Statements statements) {
        try {
            statements.query("SELECT 1 FROM bowline_outbox, bowline_outbox_counter WHERE 1 = 0", row -> 1);
            return true;
        } catch (SQLException absent) {
            return false;
        }
    }

    private static String read(String script) {
        try (InputStream bytes = requireNonNull(OutboxSchema.class.getResourceAsStream(script))) {
            return new String(bytes.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
