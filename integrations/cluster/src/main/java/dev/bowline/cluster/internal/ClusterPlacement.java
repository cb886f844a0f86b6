package dev.bowline.cluster.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigFactory;
import dev.bowline.actors.Machine;
import dev.bowline.actors.internal.Blueprint;
import dev.bowline.actors.internal.Placement;
import dev.bowline.config.Programme;
import dev.bowline.core.Emission;
import dev.bowline.core.json.JsonArray;
import dev.bowline.persistence.internal.Digests;
import dev.bowline.persistence.internal.Storage;
import dev.bowline.persistence.internal.WriteAccess;
import dev.bowline.postgres.internal.Catalogue;
import dev.bowline.postgres.internal.Postgres;
import dev.bowline.postgres.internal.PostgresStorage;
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
        check(blueprint, settings, journal);

        Postgres database = Postgres.of(journal);
        long release = Catalogue.join(database, blueprint.id(), settings.partitions(), digest(blueprint, settings));
        List<String> logIds = Catalogue.logIds(blueprint.id(), settings.partitions());
        List<Storage> storages = logIds.stream()
                .map(id -> PostgresStorage.of(system, database, id, WriteAccess.ALWAYS, () -> {}))
                .toList();
        Runnable stopControllers =
                blueprint.startControllers(storages.get(0).journal().blobs());
        Region region = new Region(
                system,
                blueprint.id(),
                settings,
                n -> PartitionActor.create(
                        parent -> blueprint.startLog(logIds.get(n), storages.get(n), release, parent)));
        ClusterClient client = new ClusterClient(blueprint, ownsSystem, settings, logIds, region, stopControllers);
        List<RemoteLog> logs = IntStream.range(0, logIds.size())
                .mapToObj(
                        n -> new RemoteLog(blueprint, n, client, storages.get(n).journal()))
                .toList();
        return logs.size() == 1 ? logs.get(0) : new PartitionedMachine(blueprint, client, logs);
    }

    private static void check(Blueprint blueprint, ClusterSettings settings, Config journal) {
        blueprint
                .programme()
                .map(Programme::definitions)
                .flatMap(new Partitioning(settings.partitions())::problemWith)
                .ifPresent(problem -> {
                    throw new IllegalArgumentException(problem);
                });
        Config system = blueprint.system().settings().config();
        if (!journal.getString("url").startsWith(Postgres.SCHEME)) {
            throw new ConfigException.BadValue(
                    journal.getValue("url").origin(),
                    "bowline.journal.url",
                    "a cluster needs a " + Postgres.SCHEME + " URL");
        } else if (!blueprint.system().classicSystem().settings().HasCluster()) {
            throw new ConfigException.BadValue(
                    system.getValue("pekko.actor.provider").origin(),
                    "pekko.actor.provider",
                    "it must be cluster when bowline.clustered is on");
        } else if (Region.exists(blueprint.system(), blueprint.id())) {
            throw new IllegalArgumentException("the machine " + blueprint.id()
                    + " has been started in this actor system before; a clustered one can be only once");
        }
    }

    private static String digest(Blueprint blueprint, ClusterSettings settings) {
        JsonArray definitions =
                JsonArray.copyOf(blueprint.programme().map(Programme::definitions).orElse(List.of()).stream()
                        .map(Emission::payload)
                        .toList());
        return Digests.of(
                JsonArray.of(settings.release(), definitions).toString().getBytes(UTF_8));
    }
}
