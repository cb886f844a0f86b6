package dev.bowline.cluster.internal;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigFactory;
import dev.bowline.actors.Machine;
import dev.bowline.actors.MachineException;
import dev.bowline.actors.internal.Blueprint;
import dev.bowline.actors.internal.Failures;
import dev.bowline.actors.internal.Placement;
import dev.bowline.persistence.internal.LogIds;
import dev.bowline.persistence.internal.Storage;
import dev.bowline.postgres.internal.ClusterRecords;
import dev.bowline.postgres.internal.MachineLock;
import dev.bowline.postgres.internal.Postgres;
import dev.bowline.postgres.internal.PostgresStorage;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.pekko.actor.typed.ActorSystem;

/** Joins a machine to its cluster, once its settings, programme and database have passed their checks. */
public final class ClusterPlacement implements Placement {
    @Override
    public Config systemDefaults() {
        return ConfigFactory.parseResources(ClusterPlacement.class, "system.conf");
    }

    @Override
    public Machine start(Blueprint blueprint, boolean ownsSystem) {
        ActorSystem<?> system = blueprint.system();
        ClusterSettings settings = ClusterSettings.of(blueprint.settings().config());
        Config journal = blueprint.settings().config().getConfig("journal");
        check(blueprint, journal);
        Postgres database = Postgres.of(journal, blueprint.dataSource());
        ClusterRecords records = new ClusterRecords(database, blueprint.id());
        List<String> logIds = LogIds.of(blueprint.id(), settings.partitions());
        ShardedNetwork network = new ShardedNetwork(system, blueprint.id(), settings);
        ClusterClient client = new ClusterClient(blueprint, ownsSystem, settings, logIds, network);
        try {
            MachineLock lock = records.enter(network.self(), settings.partitions(), blueprint.dataDirectory());
            List<Storage> storages = new ArrayList<>();
            client.onEnd(() -> {
                lock.close();
                storages.forEach(storage -> storage.release().run());
            });
            // A node takes a second lock once it has joined.
            logIds.forEach(id -> storages.add(PostgresStorage.of(system, database, id, lock, 1, () -> {})));
            client.onEnd(blueprint.startControllers(storages.get(0).journal().blobs()));
            network.startRegion();
            new NodeStart(client, records, lock, storages).begin();
            return machineOf(client, storages);
        } catch (RuntimeException e) {
            network.leave();
            client.end(new MachineException(MachineException.Problem.FAILED, Failures.describe(e), e));
            throw e;
        }
    }

    /** The machine as this node's callers see it. */
    static Machine machineOf(ClusterClient client, List<Storage> storages) {
        List<RemoteLog> logs = IntStream.range(0, storages.size())
                .mapToObj(partition -> new RemoteLog(partition, client, storages))
                .toList();
        return logs.size() == 1 ? logs.get(0) : new PartitionedMachine(client.blueprint, client, logs);
    }

    private static void check(Blueprint blueprint, Config journal) {
        Config system = blueprint.system().settings().config();
        if (blueprint.dataSource().isEmpty() && !journal.getString("url").startsWith(Postgres.SCHEME)) {
            throw new ConfigException.BadValue(
                    journal.getValue("url").origin(),
                    "bowline.journal.url",
                    "a cluster needs a " + Postgres.SCHEME + " URL, or a DataSource");
        } else if (!blueprint.system().classicSystem().settings().HasCluster()) {
            throw new ConfigException.BadValue(
                    system.getValue("pekko.actor.provider").origin(),
                    "pekko.actor.provider",
                    "it must be cluster when bowline.clustered is on");
        }
    }
}
