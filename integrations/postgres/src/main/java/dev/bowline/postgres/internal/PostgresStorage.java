package dev.bowline.postgres.internal;

import com.typesafe.config.Config;
import dev.bowline.core.StorageUnavailableException;
import dev.bowline.persistence.internal.JournalReader;
import dev.bowline.persistence.internal.Storage;
import dev.bowline.persistence.internal.WriteAccess;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import org.apache.pekko.actor.AbstractExtensionId;
import org.apache.pekko.actor.ClassicActorSystemProvider;
import org.apache.pekko.actor.ExtendedActorSystem;
import org.apache.pekko.actor.Extension;

/**
 * Gives running machines their storage. Those of one actor system share their connections. Bowline's own end with the system, and
 * the application's go back with the last log that uses them.
 */
public final class PostgresStorage implements Extension {
    private static final Duration COMMIT_MAX = Duration.ofMinutes(1);

    private static final AbstractExtensionId<PostgresStorage> ID = new AbstractExtensionId<>() {
        @Override
        public PostgresStorage createExtension(ExtendedActorSystem system) {
            PostgresStorage storage =
                    new PostgresStorage(system.settings().config().getConfig("bowline.postgres"));
            system.registerOnTermination(storage::closeAll);
            return storage;
        }
    };

    private record Pools(ConnectionPool commits, ConnectionPool reads, ConnectionPool snapshots) {
        List<ConnectionPool> all() {
            return List.of(commits, reads, snapshots);
        }

        void close() {
            all().forEach(ConnectionPool::close);
        }
    }

    private final Config settings;
    private final Map<Connector, Pools> pools = new HashMap<>();
    private final Map<Connector, Integer> users = new HashMap<>();

    /** Each trim has a connection of its own, and all of a node's partitions are due at once. */
    private final Semaphore trimTurns = new Semaphore(2, true);

    private PostgresStorage(Config settings) {
        this.settings = settings;
    }

    /**
     * For a log of a machine that the {@link Catalogue} has entered.
     *
     * @param locksToCome how many more locks the machine will take, each of which holds a connection
     */
    public static Storage of(
            ClassicActorSystemProvider system,
            Postgres database,
            String logId,
            WriteAccess access,
            int locksToCome,
            Runnable release) {
        PostgresStorage shared = ID.get(system);
        Pools pools = shared.join(database, locksToCome, !(access.state() instanceof WriteAccess.Unreachable));
        PostgresCommits commits = new PostgresCommits(
                pools.reads(), logId, true, () -> PostgresTrim.begin(database, logId, shared.trimTurns), () -> {
                    release.run();
                    shared.leave(database);
                });
        return Storage.over(
                system,
                new PostgresStore(logId, commits, pools.commits(), pools.snapshots()),
                new JournalReader(logId, commits, PostgresBlobs.of(pools.reads(), logId)),
                access,
                true);
    }

    private synchronized Pools join(Postgres database, int locksToCome, boolean isReachable) {
        Pools joined = pools.get(database.connector());
        Config sizes = database.isBorrowed() ? settings.getConfig("data-source") : settings;
        int writers = sizes.getInt("write-connections");
        int others = sizes.getInt("connections");
        if (database.connector() instanceof DataSourceConnector lender) {
            lender.requireRoomFor(locksToCome + (joined == null ? writers + 2 * others : 0));
        }
        if (joined == null) {
            Duration patience = settings.getDuration("connection-timeout");
            joined = new Pools(
                    new ConnectionPool(database, writers, patience, COMMIT_MAX),
                    new ConnectionPool(database, others, patience, Postgres.STATEMENT_MAX),
                    new ConnectionPool(database, others, patience, COMMIT_MAX));
            if (database.isBorrowed() && isReachable) {
                reserve(joined);
            }
            pools.put(database.connector(), joined);
        }
        users.merge(database.connector(), 1, Integer::sum);
        return joined;
    }

    /** Takes a connection for each kind of work before the machine has any caller. */
    private static void reserve(Pools pools) {
        try {
            pools.all().forEach(pool -> pool.run(sql -> {}));
        } catch (StorageUnavailableException away) {
            // The machine waits for them, and says so.
        } catch (RuntimeException e) {
            pools.close();
            throw e;
        }
    }

    private synchronized void leave(Postgres database) {
        if (users.merge(database.connector(), -1, Integer::sum) == 0 && database.isBorrowed()) {
            users.remove(database.connector());
            Optional.ofNullable(pools.remove(database.connector())).ifPresent(Pools::close);
        }
    }

    private synchronized void closeAll() {
        pools.values().forEach(Pools::close);
    }
}
