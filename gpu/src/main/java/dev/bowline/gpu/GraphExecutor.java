package dev.bowline.gpu;

import com.typesafe.config.ConfigFactory;
import dev.bowline.membrane.Stages;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.DoubleConsumer;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.PostStop;
import org.apache.pekko.actor.typed.Props;
import org.apache.pekko.actor.typed.Terminated;
import org.apache.pekko.actor.typed.javadsl.Behaviors;

/**
 * Runs graphs: the {@link ExecutorActor} as plain calls and futures. Thread-safe. The methods that wait throw what the
 * future of {@link #submit} would fail with.
 */
public final class GraphExecutor implements AutoCloseable {
    /** An actor system with nothing but this executor in it, which neither keeps the JVM alive nor ends it. */
    private static final String OWN_SYSTEM = """
            pekko.daemonic = on
            pekko.loglevel = WARNING
            pekko.use-slf4j = off
            pekko.log-dead-letters = off
            pekko.jvm-exit-on-fatal-error = off
            pekko.coordinated-shutdown.run-by-jvm-shutdown-hook = off
            """;

    private static final AtomicLong EXECUTORS = new AtomicLong();

    private record Pending(CompletableFuture<Result> result, DoubleConsumer progress) {}

    private final ActorRef<ExecutorActor.Command> actor;
    private final ActorRef<ExecutorActor.Event> listener;
    private final Map<Long, Pending> pending = new ConcurrentHashMap<>();
    private final AtomicLong ids = new AtomicLong();
    private final AtomicLong deviceBytes = new AtomicLong();
    private final CompletableFuture<Void> stopped = new CompletableFuture<>();

    private GraphExecutor(ActorSystem<?> system, GraphSettings settings) {
        String name = "bowline-graph-" + EXECUTORS.incrementAndGet();
        actor = system.systemActorOf(ExecutorActor.create(settings, deviceBytes), name, Props.empty());
        listener = system.systemActorOf(listen(actor, pending, stopped), name + "-listener", Props.empty());
    }

    /** An executor with the default settings, in an actor system of its own. */
    public static GraphExecutor start() {
        return start(GraphSettings.defaults());
    }

    public static GraphExecutor start(GraphSettings settings) {
        ActorSystem<Void> system = ActorSystem.create(
                Behaviors.empty(),
                "bowline-graph",
                ConfigFactory.parseString(OWN_SYSTEM).withFallback(ConfigFactory.defaultReference()));
        GraphExecutor executor = start(system, settings);
        var unused = executor.stopped.thenRun(system::terminate);
        return executor;
    }

    /** An executor in your actor system, which closing it leaves running. */
    public static GraphExecutor start(ActorSystem<?> system, GraphSettings settings) {
        return new GraphExecutor(system, settings);
    }

    /** Computes one field, as one tick from the seed: {@code Grid z = executor.pull(field)}. */
    @SuppressWarnings("TypeParameterUnusedInFormals") // See Result.get.
    public <V extends Value> V pull(Field field) {
        return run(Job.of(field)).get(field);
    }

    /** Runs this many more ticks from the state, moves the state on, and gives the field as it was on the last. */
    @SuppressWarnings("TypeParameterUnusedInFormals")
    public <V extends Value> V advance(Field field, int steps, State state) {
        Result result = run(Job.of(field).steps(steps).from(state));
        state.become(result.state());
        return result.get(field);
    }

    /** Runs a job and waits for it. An interrupt cancels it. */
    public Result run(Job job) {
        return run(job, fraction -> {});
    }

    /** The same, telling how far it has come, from 0 to 1. */
    public Result run(Job job, DoubleConsumer progress) {
        CompletableFuture<Result> result = submit(job, progress);
        try {
            return result.get();
        } catch (InterruptedException e) {
            result.cancel(false);
            Thread.currentThread().interrupt();
            throw new CancellationException("the run was interrupted");
        } catch (ExecutionException e) {
            Throwable cause = Stages.causeOf(e);
            throw cause instanceof RuntimeException unchecked ? unchecked : new CompletionException(cause);
        }
    }

    /**
     * Queues a job. Cancelling the future cancels the job. It fails with a {@link GraphException} if the job cannot be
     * run, a {@link NoDeviceException} if the settings insist on a device that is not there, and a
     * {@link RejectedExecutionException} if the queue is full.
     */
    public CompletableFuture<Result> submit(Job job) {
        return submit(job, fraction -> {});
    }

    /** The same, telling how far it has come. Progress is told on an actor's thread, so it must not block. */
    public CompletableFuture<Result> submit(Job job, DoubleConsumer progress) {
        long id = ids.incrementAndGet();
        CompletableFuture<Result> result = new CompletableFuture<>();
        pending.put(id, new Pending(result, progress));
        actor.tell(new ExecutorActor.Run(id, job, listener));
        var unused = result.whenComplete((value, failure) -> {
            if (pending.remove(id) != null) {
                actor.tell(new ExecutorActor.Cancel(id, listener));
            }
        });
        if (stopped.isDone()) {
            result.completeExceptionally(new IllegalStateException("the executor is closed"));
        }
        return result;
    }

    /** Cancels every job, and waits until the device is released. */
    @Override
    public void close() {
        stop();
        stopped.join();
    }

    /** What the running job and the cache hold on the device now. */
    long deviceBytes() {
        return deviceBytes.get();
    }

    /** Like {@link #close}, without waiting. */
    void stop() {
        if (!stopped.isDone()) {
            actor.tell(new ExecutorActor.Stop());
        }
    }

    private static Behavior<ExecutorActor.Event> listen(
            ActorRef<ExecutorActor.Command> actor, Map<Long, Pending> pending, CompletableFuture<Void> stopped) {
        return Behaviors.setup(context -> {
            context.watch(actor);
            return Behaviors.receive(ExecutorActor.Event.class)
                    .onAnyMessage(event -> {
                        Pending job = event instanceof ExecutorActor.Progress
                                ? pending.get(event.id())
                                : pending.remove(event.id());
                        if (job != null) {
                            tell(job, event);
                        }
                        return Behaviors.same();
                    })
                    .onSignal(Terminated.class, signal -> Behaviors.stopped())
                    .onSignal(PostStop.class, signal -> {
                        stopped.complete(null);
                        pending.values().forEach(job -> job.result().cancel(false));
                        return Behaviors.same();
                    })
                    .build();
        });
    }

    private static void tell(Pending job, ExecutorActor.Event event) {
        if (event instanceof ExecutorActor.Progress progress) {
            try {
                job.progress().accept(progress.fraction());
            } catch (RuntimeException e) {
                job.result().completeExceptionally(e);
            }
        } else if (event instanceof ExecutorActor.Done done) {
            job.result().complete(done.result());
        } else if (event instanceof ExecutorActor.Failed failed) {
            job.result().completeExceptionally(failed.cause());
        } else if (event instanceof ExecutorActor.Overloaded) {
            job.result()
                    .completeExceptionally(
                            new RejectedExecutionException(
                                    "the executor's queue is full: it holds bowline.graph.queue-max jobs, or their data fills its share of the heap"));
        } else {
            job.result().cancel(false);
        }
    }
}
