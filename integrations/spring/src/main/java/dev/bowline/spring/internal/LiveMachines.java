package dev.bowline.spring.internal;

import dev.bowline.actors.Health;
import dev.bowline.actors.Machine;
import dev.bowline.membrane.Stages;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.ObjectProvider;

/** Runs each machine on its journal, in an actor system of its own, and then the companions. */
final class LiveMachines extends MachineLifecycle {
    private static final Logger LOG = LoggerFactory.getLogger(LiveMachines.class);
    private static final long HEALTH_EVERY_MILLIS = 100;

    private final Machines machines;
    private final Builders builders;
    private final ObjectProvider<Companion> companions;
    private final Duration storageTimeout;

    /** Newest first. */
    private final Deque<Runnable> stops = new ArrayDeque<>();

    LiveMachines(Machines machines, Builders builders, ObjectProvider<Companion> companions, Duration storageTimeout) {
        this.machines = machines;
        this.builders = builders;
        this.companions = companions;
        this.storageTimeout = storageTimeout;
    }

    @Override
    protected void startMachines() {
        var prepared = builders.live();
        // A function of one machine may call another, so none is called until all are there.
        machines.starting(
                () -> prepared.forEach((managed, builder) -> stops.push(managed.start(builder::start)::close)));
        machines.all().forEach(managed -> awaitRecovery(managed.machine()));
        companions.orderedStream().forEach(companion -> {
            stops.push(companion::stop);
            companion.start();
        });
    }

    /** Returns when it has recovered, or has found that it is a standby. */
    private void awaitRecovery(Machine machine) {
        CompletableFuture<?> started = machine.started().toCompletableFuture();
        long lastAvailable = System.nanoTime();
        while (!completesSoon(started)) {
            Health.Log log = MachineHealth.worstOf(machine);
            if (log.status() == Health.Status.STANDBY) {
                return;
            } else if (log.status() != Health.Status.UNAVAILABLE) {
                lastAvailable = System.nanoTime();
            } else if (System.nanoTime() - lastAvailable > storageTimeout.toNanos()) {
                throw new IllegalStateException("the machine " + machine.id()
                        + " is still unavailable after bowline.storage-timeout: " + log.reason());
            }
        }
    }

    private static boolean completesSoon(CompletableFuture<?> started) {
        try {
            return started.thenApply(done -> true)
                    .completeOnTimeout(false, HEALTH_EVERY_MILLIS, TimeUnit.MILLISECONDS)
                    .join();
        } catch (CompletionException e) {
            throw Stages.causeOf(e) instanceof RuntimeException cause ? cause : e;
        }
    }

    @Override
    protected void stopMachines() {
        while (!stops.isEmpty()) {
            try {
                stops.pop().run();
            } catch (RuntimeException e) {
                LOG.warn("a part of Bowline did not stop cleanly", e);
            }
        }
    }
}
