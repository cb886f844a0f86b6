package dev.bowline.postgres.internal;

import dev.bowline.persistence.internal.LogIds;
import dev.bowline.persistence.internal.Sql;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** What a database knows of its machines, apart from their logs. */
final class Catalogue {
    private static final int ID_LENGTH_MAX = 200;

    private Catalogue() {}

    /** The ids of each machine's logs. */
    static Map<String, List<String>> machines(Postgres database) {
        try (Sql sql = database.connect()) {
            return machines(sql);
        }
    }

    static Map<String, List<String>> machines(Sql sql) {
        Map<String, List<String>> machines = new TreeMap<>();
        if (Schema.version(sql) > 0) {
            sql.query("SELECT id, partitions FROM bowline_machine", row -> Map.entry(row.getString(1), row.getInt(2)))
                    .forEach(
                            machine -> machines.put(machine.getKey(), LogIds.of(machine.getKey(), machine.getValue())));
        }
        return machines;
    }

    /** A restored log has a rank from another database, and would pass over every programme that was ranked below that here. */
    static void rankNextAbove(Sql sql, long rank) {
        String next = "nextval(pg_get_serial_sequence('bowline_release', 'rank'))";
        long behind = rank == 0 ? 0 : rank - sql.number("SELECT " + next);
        if (behind > 0) {
            // Unlike setval, this can never turn it back, and needs no more of a grant than a node has.
            sql.number("SELECT max(" + next + ") FROM generate_series(1, ?)", behind);
        }
    }

    static void requireUsable(String machineId) {
        if (machineId.isEmpty()
                || machineId.length() > ID_LENGTH_MAX
                || machineId.contains(LogIds.PARTITION_MARK)
                || machineId.contains("\0")) {
            throw new IllegalArgumentException("in PostgreSQL a machine id has 1 to " + ID_LENGTH_MAX
                    + " characters, none of them " + LogIds.PARTITION_MARK);
        }
    }

    /** Sets up the tables if need be, and refuses a machine that is known with another number of partitions. */
    static void enter(Sql sql, String machineId, int partitions) {
        requireUsable(machineId);
        Schema.ensure(sql);
        sql.execute("INSERT INTO bowline_machine VALUES (?, ?) ON CONFLICT DO NOTHING", machineId, partitions);
        long known = sql.number("SELECT partitions FROM bowline_machine WHERE id = ?", machineId);
        if (known != partitions) {
            throw new IllegalArgumentException(
                    "the machine " + machineId + " has " + known
                            + " partitions in the database, and these settings give it " + partitions
                            + ". Keys would go to logs that do not know them, so bowline.cluster.partitions is fixed for a machine's life");
        }
    }
}
