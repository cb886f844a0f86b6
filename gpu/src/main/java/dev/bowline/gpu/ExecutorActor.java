package dev.bowline.gpu;

import dev.bowline.gpu.internal.plan.HeapNeed;
import dev.bowline.gpu.internal.plan.RunRequest;
import dev.bowline.gpu.internal.run.Engine;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.pekko.actor.DeadLetterSuppression;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.PostStop;
import org.apache.pekko.actor.typed.javadsl.AbstractBehavior;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.apache.pekko.actor.typed.javadsl.Receive;
import org.jspecify.annotations.Nullable;

/**
 * Owns a device, on a thread of its own, and runs one job at a time, in the order they came. The actor itself never
 * waits for the device, so it hears a {@link Cancel} in the middle of a run.
 *
 * <p>Each {@link Run} is answered by any number of {@link Progress} events and then by exactly one other.
 */
public final class ExecutorActor extends AbstractBehavior<ExecutorActor.Command> {
    private static final long PROGRESS_NANOS = 50_000_000;

    public sealed interface Command extends DeadLetterSuppression {}

    /** The id is the sender's own, and comes back on every event. */
    public record Run(long id, Job job, ActorRef<Event> replyTo) implements Command {}

    /** Cancels the job that was sent with this id and this {@code replyTo}, if it has not ended. */
    public record Cancel(long id, ActorRef<Event> replyTo) implements Command {}

    /** Cancels every job, releases the device, and then stops the actor. */
    public record Stop() implements Command {}

    private record Heard(Event event) implements Command {}

    private record Released() implements Command {}

    public sealed interface Event extends DeadLetterSuppression {
        long id();
    }

    /** From 0 to 1; sent when the job starts, and then at most twenty times a second. */
    public record Progress(long id, double fraction) implements Event {}

    public record Done(long id, Result result) implements Event {}

    /** The cause is a {@link GraphException} or a {@link NoDeviceException}, unless it is a listener's or a defect. */
    public record Failed(long id, Throwable cause) implements Event {}

    public record Cancelled(long id) implements Event {}

    /** The queue was full, of jobs or of their data, so the job was not run. */
    public record Overloaded(long id) implements Event {}

    private record Running(Run run, AtomicBoolean cancelled) {}

    private final Engine engine;
    private final int queueMax;
    private final long queueBytesMax;
    private final ExecutorService thread;
    private final Deque<Run> waiting = new ArrayDeque<>();
    private @Nullable Running running;

    private ExecutorActor(ActorContext<Command> context, GraphSettings settings, AtomicLong deviceBytes) {
        super(context);
        this.engine = new Engine(settings, deviceBytes);
        this.queueMax = settings.queueMax();
        this.queueBytesMax = settings.heapBytesMax() / 4;
        this.thread = Executors.newSingleThreadExecutor(work -> {
            Thread owner = new Thread(work, "bowline-graph-executor");
            owner.setDaemon(true);
            return owner;
        });
    }

    /** The device is opened at the first job. */
    public static Behavior<Command> create(GraphSettings settings) {
        return create(settings, new AtomicLong());
    }

    static Behavior<Command> create(GraphSettings settings, AtomicLong deviceBytes) {
        return Behaviors.setup(context -> new ExecutorActor(context, settings, deviceBytes));
    }

    @Override
    public Receive<Command> createReceive() {
        return newReceiveBuilder()
                .onMessage(Run.class, this::onRun)
                .onMessage(Cancel.class, this::onCancel)
                .onMessage(Heard.class, this::onHeard)
                .onMessage(Stop.class, stop -> release())
                .onMessage(Released.class, released -> Behaviors.stopped())
                .onSignal(PostStop.class, signal -> onStopped())
                .build();
    }

    private Behavior<Command> onRun(Run run) {
        if (thread.isShutdown()) {
            run.replyTo().tell(new Cancelled(run.id()));
        } else if (running == null) {
            start(run);
        } else if (hasRoomFor(run)) {
            waiting.add(run);
        } else {
            run.replyTo().tell(new Overloaded(run.id()));
        }
        return this;
    }

    /** One job may always wait, however large, so that whatever can run gets its turn. */
    private boolean hasRoomFor(Run run) {
        List<RunRequest> requests = Stream.concat(waiting.stream(), Stream.of(run))
                .map(each -> each.job().request())
                .toList();
        return requests.size() <= queueMax && (waiting.isEmpty() || HeapNeed.ofRequests(requests) <= queueBytesMax);
    }

    private Behavior<Command> onCancel(Cancel cancel) {
        Predicate<Run> meant = run -> run.id() == cancel.id() && run.replyTo().equals(cancel.replyTo());
        if (running != null && meant.test(running.run())) {
            running.cancelled().set(true);
        }
        waiting.stream().filter(meant).forEach(run -> run.replyTo().tell(new Cancelled(run.id())));
        waiting.removeIf(meant);
        return this;
    }

    private Behavior<Command> onHeard(Heard heard) {
        if (running != null) {
            running.run().replyTo().tell(heard.event());
        }
        if (!(heard.event() instanceof Progress)) {
            running = null;
            if (!waiting.isEmpty()) {
                start(waiting.remove());
            }
        }
        return this;
    }

    private Behavior<Command> release() {
        if (!thread.isShutdown()) {
            waiting.forEach(run -> run.replyTo().tell(new Cancelled(run.id())));
            waiting.clear();
            if (running != null) {
                running.cancelled().set(true);
            }
            ActorRef<Command> self = getContext().getSelf();
            thread.execute(() -> {
                try {
                    engine.close();
                } finally {
                    self.tell(new Released());
                }
            });
            thread.shutdown();
        }
        return this;
    }

    /** Stopped from outside, as when its system ends: the thread still releases the device. */
    private Behavior<Command> onStopped() {
        if (running != null) {
            running.run().replyTo().tell(new Cancelled(running.run().id()));
        }
        return release();
    }

    private void start(Run run) {
        Running started = new Running(run, new AtomicBoolean());
        running = started;
        ActorRef<Command> self = getContext().getSelf();
        run.replyTo().tell(new Progress(run.id(), 0));
        thread.execute(() -> self.tell(new Heard(work(engine, started, self))));
    }

    /** The only code that runs on the device's thread, and static so that it can touch none of the actor's state. */
    private static Event work(Engine engine, Running running, ActorRef<Command> self) {
        long id = running.run().id();
        AtomicLong lastTold = new AtomicLong(System.nanoTime());
        try {
            return new Done(id, running.run().job().runOn(engine, running.cancelled()::get, fraction -> {
                if (System.nanoTime() - lastTold.get() >= PROGRESS_NANOS) {
                    lastTold.set(System.nanoTime());
                    self.tell(new Heard(new Progress(id, fraction)));
                }
            }));
        } catch (CancellationException e) {
            return new Cancelled(id);
        } catch (RuntimeException | Error e) {
            return new Failed(id, e);
        }
    }
}
