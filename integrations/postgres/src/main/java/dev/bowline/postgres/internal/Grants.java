package dev.bowline.postgres.internal;

import dev.bowline.persistence.internal.Sql;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * What a role must be granted on Bowline's tables. It is checked at the start, since a snapshot or an index that cannot be
 * written would otherwise be only a warning, much later. A table that does not exist yet is passed over.
 */
final class Grants {
    /** Privileges on a table, or with {@code USAGE} on a sequence, with commas between them. */
    private record Need(String relation, String privileges) {}

    private static final List<Need> TO_READ = List.of(
            new Need("bowline_schema", "SELECT"),
            new Need("bowline_machine", "SELECT"),
            new Need("bowline_journal", "SELECT"),
            new Need("bowline_snapshot", "SELECT"),
            new Need("bowline_index_segment", "SELECT"),
            new Need("bowline_index_page", "SELECT"),
            new Need("bowline_log", "SELECT"),
            new Need("bowline_checkpoint", "SELECT"),
            new Need("bowline_request", "SELECT"),
            new Need("bowline_blob", "SELECT"));

    private static final List<Need> TO_WRITE = List.of(
            new Need("bowline_machine", "INSERT"),
            new Need("bowline_journal", "INSERT"),
            new Need("bowline_journal_ordering_seq", "USAGE"),
            new Need("bowline_snapshot", "INSERT,UPDATE,DELETE"),
            new Need("bowline_index_segment", "INSERT,DELETE"),
            new Need("bowline_index_page", "INSERT,DELETE"),
            new Need("bowline_log", "INSERT,UPDATE"),
            new Need("bowline_blob", "INSERT,UPDATE"),
            new Need("bowline_blob_owner", "SELECT,INSERT,UPDATE"));

    private static final List<Need> TO_TRIM = List.of(
            new Need("bowline_journal", "UPDATE,DELETE"),
            new Need("bowline_checkpoint", "INSERT,DELETE"),
            new Need("bowline_request", "INSERT,DELETE"),
            new Need("bowline_blob", "DELETE"),
            new Need("bowline_blob_owner", "DELETE"));

    private Grants() {}

    static void requireToRead(Sql sql, Postgres database) {
        refuseIfAny(missing(sql, TO_READ), sql, database);
    }

    static void requireToRun(Sql sql, Postgres database) {
        List<String> missing = missing(sql, TO_READ);
        missing.addAll(missing(sql, TO_WRITE));
        refuseIfAny(missing, sql, database);
    }

    static void requireToTrim(Sql sql, Postgres database) {
        refuseIfAny(
                missing(
                        sql,
                        Stream.of(TO_READ, TO_WRITE, TO_TRIM)
                                .flatMap(List::stream)
                                .toList()),
                sql,
                database);
    }

    private static List<String> missing(Sql sql, List<Need> needs) {
        String schema = Schema.name(sql);
        List<String> missing = new ArrayList<>();
        for (Need need : needs) {
            List<String> lacked = sql.query(
                    "SELECT privilege FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace,"
                            + " unnest(string_to_array(?, ',')) AS privilege WHERE nspname = ? AND relname = ?"
                            + " AND NOT CASE relkind WHEN 'S' THEN has_sequence_privilege(pg_class.oid, privilege)"
                            + " ELSE has_table_privilege(pg_class.oid, privilege) END",
                    row -> row.getString(1),
                    need.privileges(),
                    schema,
                    need.relation());
            if (!lacked.isEmpty()) {
                missing.add(String.join(", ", lacked) + " ON " + schema + "." + need.relation());
            }
        }
        return missing;
    }

    private static void refuseIfAny(List<String> missing, Sql sql, Postgres database) {
        if (!missing.isEmpty()) {
            String role =
                    sql.query("SELECT current_user", row -> row.getString(1)).get(0);
            String message =
                    database + ": permission denied: the role " + role + " lacks " + String.join("; ", missing);
            throw new UncheckedIOException(message, new IOException(message));
        }
    }
}
