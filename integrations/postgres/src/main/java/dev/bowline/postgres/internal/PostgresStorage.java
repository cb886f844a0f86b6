package dev.bowline.postgres.internal;

import com.typesafe.config.Config;
import dev.bowline.persistence.internal.JournalReader;
import dev.bowline.persistence.internal.Storage;
import dev.bowline.persistence.internal.WriteAccess;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import org.apache.pekko.actor.AbstractExtensionId;
import org.apache.pekko.actor.ClassicActorSystemProvider;
import org.apache.pekko.actor.ExtendedActorSystem;
import org.apache.pekko.actor.Extension;

/** Gives running machines their storage. Those of one actor system share their connections, which end with it. */
public final class PostgresStorage implements Extension {
    private static final AbstractExtensionId<PostgresStorage> ID = new AbstractExtensionId<>() {
        @Override
        public PostgresStorage createExtension(ExtendedActorSystem system) {
            PostgresStorage storage = new PostgresStorage();
            system.registerOnTermination(() -> storage.pools.values().forEach(ConnectionPool::close));
            return storage;
        }
    };

    private final Map<String, ConnectionPool> pools = new ConcurrentHashMap<>();

    /** Each trim has a connection of its own, and all of a node's partitions are due at once. */
    private final Semaphore trimTurns = new Semaphore(2, true);

    private PostgresStorage() {}

    /** For a log of a machine that the {@link Catalogue} has entered. */
    public static Storage of(
            ClassicActorSystemProvider system, Postgres database, String logId, WriteAccess access, Runnable release) {
        Config settings = system.classicSystem().settings().config().getConfig("bowline.postgres");
        ConnectionPool pool = ID.get(system)
                .pools
                .computeIfAbsent(
                        database.url(),
                        url -> new ConnectionPool(
                                database, settings.getInt("connections"), settings.getDuration("connection-timeout")));
        Semaphore turns = ID.get(system).trimTurns;
        JournalReader journal = new JournalReader(
                logId,
                new PostgresCommits(pool, logId, true, () -> PostgresTrim.begin(database, logId, turns), release),
                PostgresBlobs.of(pool, logId));
        return new Storage(JdbcPlugins.of(database, settings, logId), journal, access, journal::close);
    }
}
