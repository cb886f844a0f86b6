package dev.bowline.postgres.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.bowline.persistence.internal.Envelope;
import dev.bowline.persistence.internal.Sql;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;

/** Bowline's tables, in the first schema on the connection's search path. */
final class Schema {
    static final int VERSION = 2;

    private Schema() {}

    /** Creates those that are missing. Call it in a transaction; any number of processes may do so at once. */
    static void ensure(Sql sql) {
        if (version(sql) < VERSION) {
            sql.execute("SELECT pg_advisory_xact_lock(hashtextextended('bowline schema', 0))");
            if (version(sql) < VERSION) {
                sql.execute(script());
            }
        }
    }

    /** Their version; 0 if there are none. One from a newer release is a {@link dev.bowline.core.DamagedJournalException}. */
    static long version(Sql sql) {
        if (sql.number(
                        "SELECT count(*) FROM pg_tables WHERE schemaname = current_schema() AND tablename = 'bowline_schema'")
                == 0) {
            return 0;
        }
        long version = sql.number("SELECT max(version) FROM bowline_schema");
        Envelope.requireKnownVersion("the database's table bowline_schema", version, VERSION);
        return version;
    }

    private static String script() {
        try (InputStream in = requireNonNull(Schema.class.getResourceAsStream("schema.sql"))) {
            return new String(in.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
