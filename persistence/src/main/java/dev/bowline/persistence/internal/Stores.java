package dev.bowline.persistence.internal;

import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Function;
import org.apache.pekko.actor.AbstractExtensionId;
import org.apache.pekko.actor.ClassicActorSystemProvider;
import org.apache.pekko.actor.ExtendedActorSystem;
import org.apache.pekko.actor.Extension;
import org.apache.pekko.dispatch.Futures;
import org.apache.pekko.dispatch.MessageDispatcher;
import org.jspecify.annotations.Nullable;
import scala.concurrent.Future;

/**
 * The stores that are open in one actor system, by persistence id. Pekko keeps a plugin for the life of the system,
 * while a store and its lock must end with their machine; so the plugins find stores here.
 */
public final class Stores implements Extension {
    private static final AbstractExtensionId<Stores> ID = new AbstractExtensionId<>() {
        @Override
        public Stores createExtension(ExtendedActorSystem system) {
            return new Stores(system.dispatchers().lookup(DISPATCHER));
        }
    };

    static final String DISPATCHER = "bowline.sqlite.dispatcher";

    private final Map<String, CommitStore> open = new ConcurrentHashMap<>();
    private final MessageDispatcher disk;

    private Stores(MessageDispatcher disk) {
        this.disk = disk;
    }

    public static Stores of(ClassicActorSystemProvider system) {
        return ID.get(system);
    }

    /** Makes the store reachable, and returns its persistence id. */
    public String register(String machineId, CommitStore store) {
        String persistenceId = machineId + "|" + UUID.randomUUID();
        open.put(persistenceId, store);
        return persistenceId;
    }

    void remove(String persistenceId) {
        open.remove(persistenceId);
    }

    /** Threads that may wait for a disk for as long as it takes. */
    public Executor disk() {
        return disk;
    }

    /** Does blocking work on a store, on the disk's threads. */
    <T extends @Nullable Object> Future<T> with(String persistenceId, Function<CommitStore, T> work) {
        return Futures.future(() -> work.apply(get(persistenceId)), disk);
    }

    CommitStore get(String persistenceId) {
        CommitStore store = open.get(persistenceId);
        if (store == null) {
            throw new IllegalStateException("the machine has stopped, and its journal is closed");
        }
        return store;
    }
}
