package dev.bowline.actors;

import static org.assertj.core.api.Assertions.assertThat;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.javadsl.Adapter;
import org.apache.pekko.actor.typed.javadsl.Behaviors;

/**
 * An actor system that runs on the test's own thread, one task at a time, and only when it is told to. A seed decides the order.
 * Once it is idle, what has not happened will not happen. Nothing may block in it, so a test stops machines and never closes them.
 */
public final class SteppedSystem {
    /** The dispatcher that writes commits and snapshots. */
    public static final String DISK = "bowline.sqlite.dispatcher";
    /** The dispatcher that reads journals, finishes answers and encodes snapshots. */
    static final String READING = "bowline.reading-dispatcher";

    private static final int TASKS_MAX = 1_000_000;
    private static final List<String> DISPATCHERS = List.of(
            DISK,
            READING,
            "bowline.dispatcher",
            "bowline.engine-dispatcher",
            "bowline.blocking-dispatcher",
            "pekko.actor.default-dispatcher",
            "pekko.actor.internal-dispatcher",
            "pekko.persistence.dispatchers.default-plugin-dispatcher",
            "pekko.persistence.dispatchers.default-replay-dispatcher");
    private static final ThreadLocal<SteppedSystem> OF_THREAD = ThreadLocal.withInitial(SteppedSystem::new);

    public final ActorSystem<Void> system;
    private final SeededScheduler scheduler;

    /** This thread's system, with nothing left to do from its last use. */
    public static SteppedSystem seeded(long seed) {
        SteppedSystem stepped = OF_THREAD.get();
        DISPATCHERS.forEach(stepped::release);
        stepped.runUntilIdle();
        stepped.scheduler.seed(seed);
        return stepped;
    }

    private SteppedSystem() {
        this.system = create();
        this.scheduler = (SeededScheduler) system.classicSystem().scheduler();
        scheduler.seed(0);
        warmUp();
    }

    /** Pekko waits for its first actors as it starts, so another thread starts it while this one runs them. */
    private static synchronized ActorSystem<Void> create() {
        SeededScheduler.MADE.set(null);
        CompletableFuture<ActorSystem<Void>> created =
                CompletableFuture.supplyAsync(() -> ActorSystem.create(Behaviors.empty(), "stepped", settings()));
        while (!created.isDone()) {
            if (!Optional.ofNullable(SeededScheduler.MADE.get())
                    .map(SeededScheduler::runOne)
                    .orElse(false)) {
                LockSupport.parkNanos(1_000_000);
            }
        }
        return created.join();
    }

    private static Config settings() {
        String threadless =
                "{type = Dispatcher, throughput = 1, executor = \"%s\"}".formatted(SeededExecutor.class.getName());
        return ConfigFactory.parseString("""
                pekko.scheduler.implementation = "%s"
                pekko.loglevel = off
                pekko.coordinated-shutdown.run-by-jvm-shutdown-hook = off
                # Leaves 1 KiB for each frame of a simulated cluster, so that many of its messages have several.
                pekko.remote.artery.advanced.maximum-frame-size = 9KiB
                bowline.stop-grace = 1ms
                bowline.journal.restart-backoff = 1ms
                %s
                """.formatted(
                                SeededScheduler.class.getName(),
                                DISPATCHERS.stream().map(id -> id + threadless).collect(Collectors.joining("\n"))))
                .withFallback(ConfigFactory.load());
    }

    /** Pekko starts its plugins at their first use, which would make the first seed's run differ from a later one. */
    private void warmUp() {
        Machine machine = new Rig().machine(Probes.PINGS).start(system);
        await(machine.history(0).run(system));
        await(machine.stop());
    }

    /** Runs so many tasks, or as many as there are. */
    public void run(int tasks) {
        int left = tasks;
        while (left > 0 && scheduler.runOne()) {
            left--;
        }
    }

    /** Runs until nothing is runnable but what is held. */
    public void runUntilIdle() {
        runUntil(() -> false);
    }

    /** As {@link Rig#await}. It runs no longer than the stage needs, and fails if that never completes. */
    public <T> T await(CompletionStage<T> stage) {
        CompletableFuture<T> future = stage.toCompletableFuture();
        runUntil(future::isDone);
        assertThat(future).as("a stage, with nothing left to run").isDone();
        return Rig.await(future);
    }

    /** Runs until this holds, or nothing is runnable. */
    public void runUntil(BooleanSupplier done) {
        for (int tasks = 0; !done.getAsBoolean() && scheduler.runOne(); tasks++) {
            if (tasks == TASKS_MAX) {
                throw new AssertionError("still busy after " + tasks + " tasks");
            }
        }
    }

    /** None of this dispatcher's tasks runs until it is released. */
    public void hold(String dispatcher) {
        scheduler.hold(dispatcher, true);
    }

    public void release(String dispatcher) {
        scheduler.hold(dispatcher, false);
    }

    /** Runs until idle, and gives the number of writes that wait for the held disk. */
    long heldWrites() {
        runUntilIdle();
        return scheduler.countOn(DISK);
    }

    /** Lets the held disk do the one write that waits for it, and runs until idle. */
    void letOneThrough() {
        assertThat(heldWrites()).as("writes that wait").isOne();
        scheduler.runOneOn(DISK);
        runUntilIdle();
    }

    /** As {@link Rig#kill}. */
    public void kill(Machine machine) {
        Adapter.toClassic(system).stop(Adapter.toClassic(machine.ref()));
        await(machine.termination().exceptionally(failure -> null));
    }
}
