package dev.bowline.postgres.internal;

import dev.bowline.persistence.internal.Sql;
import java.nio.file.Path;

/** What the nodes of a clustered machine keep in its database beside the logs: their locks, and the ranks of their programmes. */
public record ClusterRecords(Postgres database, String machineId) {
    /** The rank of a programme, which is 0 if it has none yet, and the highest of all. */
    public record Ranks(long own, long latest) {}

    /**
     * Takes a share in the machine's lock, which keeps a single process out, and enters the machine once it has that.
     *
     * @param data its data directory
     */
    public MachineLock enter(String node, int partitions, Path data) {
        Catalogue.requireUsable(machineId);
        MachineLock lock = MachineLock.shared(database, machineId, node, sql -> {
            StartChecks.require(sql, database, machineId, data);
            Catalogue.enter(sql, machineId, partitions);
        });
        lock.refuseIfTaken();
        return lock;
    }

    /** A share in a second lock, for nodes that have joined a cluster. By it a node can tell that there is another cluster. */
    public MachineLock joined(String node) {
        return MachineLock.shared(database, machineId + "~nodes", node, sql -> {});
    }

    public Ranks ranksOf(String programmeDigest) {
        return database.transact(sql -> ranksOf(programmeDigest, sql));
    }

    /** Gives the programme a rank higher than any before, unless it has one. */
    public Ranks register(String programmeDigest) {
        return database.transact(sql -> {
            sql.execute(
                    "INSERT INTO bowline_release (machine, digest) VALUES (?, ?) ON CONFLICT DO NOTHING",
                    machineId,
                    programmeDigest);
            return ranksOf(programmeDigest, sql);
        });
    }

    private Ranks ranksOf(String programmeDigest, Sql sql) {
        return new Ranks(
                sql.number(
                        "SELECT rank FROM bowline_release WHERE machine = ? AND digest = ?",
                        machineId,
                        programmeDigest),
                sql.number("SELECT max(rank) FROM bowline_release WHERE machine = ?", machineId));
    }
}
