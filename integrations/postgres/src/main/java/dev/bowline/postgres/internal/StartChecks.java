package dev.bowline.postgres.internal;

import dev.bowline.persistence.internal.LeftBehind;
import dev.bowline.persistence.internal.LogIds;
import dev.bowline.persistence.internal.Sql;
import java.nio.file.Path;
import java.util.List;

/** What a database must pass before a machine is entered in it, in a cluster or not. The checks write nothing. */
public final class StartChecks {
    /** Whether the connection itself says where the tables are. */
    private static final String NAMES_ONE_SCHEMA = "SELECT count(*) FROM pg_settings"
            + " WHERE name = 'search_path' AND source IN ('client', 'session') AND setting NOT LIKE '%,%'";

    private StartChecks() {}

    /**
     * Refuses a role that lacks a grant, and a machine that would start empty by accident.
     *
     * @param data its data directory, which need not exist
     */
    public static void require(Sql sql, Postgres database, String machineId, Path data) {
        if (database.isTrimmedBySetting()) {
            Grants.requireToTrim(sql, database);
        } else {
            Grants.requireToRun(sql, database);
        }
        if (Schema.version(sql) == 0 || !hasCommits(sql, machineId)) {
            LeftBehind.refuseInDatabase(data, machineId, database.toString());
            if (sql.number(NAMES_ONE_SCHEMA) == 0) {
                refuseIfInAnotherSchema(sql, database, machineId);
            }
        }
    }

    /** The search path follows the role and the server's settings, so it can change while the URL does not. */
    private static void refuseIfInAnotherSchema(Sql sql, Postgres database, String machineId) {
        String own = Schema.name(sql);
        List<String> others = sql.query(
                "SELECT quote_ident(nspname) FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace"
                        + " WHERE relname = 'bowline_machine' AND relkind = 'r' AND nspname <> ?"
                        + " AND has_schema_privilege(relnamespace, 'USAGE') AND has_table_privilege(pg_class.oid, 'SELECT')",
                row -> row.getString(1),
                own);
        for (String other : others) {
            if (sql.number("SELECT count(*) FROM " + other + ".bowline_machine WHERE id = ?", machineId) > 0) {
                throw new IllegalArgumentException(database + " has the machine " + machineId + " in the schema "
                        + other + ", and it would start empty in " + own
                        + ". Choose one with currentSchema=NAME in its URL");
            }
        }
    }

    private static boolean hasCommits(Sql sql, String machineId) {
        int partitions = (int) sql.number("SELECT partitions FROM bowline_machine WHERE id = ?", machineId);
        return LogIds.of(machineId, partitions).stream().anyMatch(id -> PostgresCommits.highest(sql, id) > 0);
    }
}
