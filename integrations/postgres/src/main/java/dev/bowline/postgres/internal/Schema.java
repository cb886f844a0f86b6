package dev.bowline.postgres.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.bowline.core.DamagedJournalException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;

/** Bowline's tables, in the first schema on the connection's search path. */
final class Schema {
    private static final int VERSION = 1;

    private Schema() {}

    /** Creates them if they are missing. Call it in a transaction; any number of processes may do so at once. */
    static void ensure(Session session) {
        if (!exists(session)) {
            session.execute("SELECT pg_advisory_xact_lock(hashtextextended('bowline schema', 0))");
            if (!exists(session)) {
                session.execute(script());
            }
        }
    }

    /** Whether they are there. Those of another version are a {@link DamagedJournalException}. */
    static boolean exists(Session session) {
        if (session.number(
                        "SELECT count(*) FROM pg_tables WHERE schemaname = current_schema() AND tablename = 'bowline_schema'")
                == 0) {
            return false;
        }
        long version = session.number("SELECT max(version) FROM bowline_schema");
        if (version != VERSION) {
            throw new DamagedJournalException(session + " has format version " + version
                    + ", and this release of Bowline reads version " + VERSION);
        }
        return true;
    }

    private static String script() {
        try (InputStream in = requireNonNull(Schema.class.getResourceAsStream("schema.sql"))) {
            return new String(in.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
