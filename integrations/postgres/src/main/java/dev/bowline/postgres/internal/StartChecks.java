package dev.bowline.postgres.internal;

import dev.bowline.persistence.internal.LeftBehind;
import dev.bowline.persistence.internal.Sql;
import java.nio.file.Path;

/** What a database must pass before a machine is entered in it, in a cluster or not. The checks write nothing. */
public final class StartChecks {
    private StartChecks() {}

    /** Refuses a machine that would start empty by accident. {@code data} is its data directory, which need not exist. */
    public static void require(Sql sql, Postgres database, String machineId, Path data) {
        if (Schema.version(sql) == 0 || !hasCommits(sql, machineId)) {
            LeftBehind.refuseInDatabase(data, machineId, database.toString());
        }
    }

    private static boolean hasCommits(Sql sql, String machineId) {
        int partitions = (int) sql.number("SELECT partitions FROM bowline_machine WHERE id = ?", machineId);
        return Catalogue.logIds(machineId, partitions).stream().anyMatch(id -> PostgresCommits.highest(sql, id) > 0);
    }
}
