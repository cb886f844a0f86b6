package dev.bowline.postgres.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.bowline.persistence.internal.Envelope;
import dev.bowline.persistence.internal.Sql;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Optional;

/** Bowline's tables, in the first schema on the connection's search path that has them, or else in the first of all. */
final class Schema {
    static final int VERSION = 2;

    /** The server leaves a schema that the role may not use out of the path in silence, so this reads the setting itself. */
    private static final String PLACES = """
            SELECT schemaname, has_schema_privilege(schemaname, 'USAGE'), current_user
            FROM regexp_matches(current_setting('search_path'), '"((?:[^"]|"")*)"|([^\\s,]+)', 'g')
                WITH ORDINALITY AS path (spelling, place),
              coalesce(replace(spelling[1], '""', '"'), lower(spelling[2])) AS name,
              pg_tables
            WHERE tablename = 'bowline_schema' AND schemaname = CASE name WHEN '$user' THEN current_user ELSE name END
            ORDER BY place""";

    private record Place(String schema, boolean isUsable, String role) {}

    private Schema() {}

    /** Creates those that are missing. Call it in a transaction; any number of processes may do so at once. */
    static void ensure(Sql sql) {
        if (version(sql) < VERSION) {
            sql.execute("SELECT pg_advisory_xact_lock(hashtextextended('bowline schema', 0))");
            if (version(sql) < VERSION) {
                sql.execute("SELECT set_config('search_path', quote_ident(?), true)", name(sql));
                sql.execute(script());
            }
        }
    }

    /** Their version; 0 if there are none. One from a newer release is a {@link dev.bowline.core.DamagedJournalException}. */
    static long version(Sql sql) {
        if (found(sql).isEmpty()) {
            return 0;
        }
        long version = sql.number("SELECT max(version) FROM bowline_schema");
        Envelope.requireKnownVersion("the database's table bowline_schema", version, VERSION);
        return version;
    }

    /** The schema that has the tables, or would get them. */
    static String name(Sql sql) {
        return found(sql)
                .orElseGet(() -> sql.query("SELECT coalesce(current_schema(), '')", row -> row.getString(1))
                        .get(0));
    }

    /** It reads the catalogue as a table, and so sees what another process has made since this transaction began. */
    private static Optional<String> found(Sql sql) {
        Optional<Place> first =
                sql.query(PLACES, row -> new Place(row.getString(1), row.getBoolean(2), row.getString(3))).stream()
                        .findFirst();
        if (first.isPresent() && !first.get().isUsable()) {
            String message = "permission denied: the role " + first.get().role() + " lacks USAGE ON SCHEMA "
                    + first.get().schema() + ", which has Bowline's tables. Grant that, or name another schema with"
                    + " currentSchema=NAME in the URL";
            throw new UncheckedIOException(message, new IOException(message));
        }
        return first.map(Place::schema);
    }

    private static String script() {
        try (InputStream in = requireNonNull(Schema.class.getResourceAsStream("schema.sql"))) {
            return new String(in.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
