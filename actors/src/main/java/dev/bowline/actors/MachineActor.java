package dev.bowline.actors;

import static java.util.Objects.requireNonNullElse;

import dev.bowline.actors.internal.Failures;
import dev.bowline.actors.internal.Membership;
import dev.bowline.actors.internal.Messages;
import dev.bowline.actors.internal.Operation;
import dev.bowline.actors.internal.Subscription;
import dev.bowline.core.StorageUnavailableException;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.log.Change;
import dev.bowline.core.internal.log.OpenWork;
import dev.bowline.core.internal.log.Outcome;
import dev.bowline.core.internal.log.Submission;
import dev.bowline.core.internal.step.DeadlineHolds;
import dev.bowline.core.internal.step.MachineState;
import dev.bowline.membrane.internal.MembraneActor;
import dev.bowline.membrane.internal.Wiring;
import dev.bowline.persistence.internal.Outages;
import dev.bowline.persistence.internal.WriteAccess;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.pekko.NotUsed;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.PostStop;
import org.apache.pekko.actor.typed.javadsl.AbstractBehavior;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.apache.pekko.actor.typed.javadsl.Receive;
import org.apache.pekko.actor.typed.javadsl.TimerScheduler;
import org.apache.pekko.stream.javadsl.Source;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The front of a machine. It queues submissions, hands them to the log in groups, and passes on what is durable to senders,
 * readers and the membrane. When the engine breaks it starts another, until that proves hopeless. It has one only
 * while it holds the lock.
 */
final class MachineActor extends AbstractBehavior<Command> {
    private static final Logger LOG = LoggerFactory.getLogger(MachineActor.class);

    private final Setup setup;
    private final TimerScheduler<Command> timers;
    private final Inbox inbox;
    private final WriteUnderWay write = new WriteUnderWay();
    private final HeadFollowers followers = new HeadFollowers();
    private final ActorRef<MembraneActor.Command> membrane;
    private final OperationHandler operations;
    private final Upkeep upkeep;
    private final Retention retention;
    private final DeadlineHolds holds;
    private final DeadlineAlarm alarm;
    private final DurablePositions positions = new DurablePositions();
    private final FeedIntake feeds;
    private final NamedReaders readers;
    private final Courier courier;
    private final ProgrammeLoader loader;
    private final Availability availability;

    private @Nullable ActorRef<EngineActor.Command> engine;

    /** Null while there is no engine to write with. */
    private @Nullable ActorRef<LogActor.Command> log;

    /** The open work found at the start. It is held back until the programme is loaded, which may be refused. */
    private List<Change> heldBack = List.of();

    private boolean started;
    /** Whether a stop has given controllers their grace. */
    private boolean drained;

    private boolean hasOverdue;

    private long loadStartNanos;
    private Internal.@Nullable Broken lastFailure;

    static Behavior<Command> create(Setup setup) {
        return Behaviors.setup(
                context -> Behaviors.withTimers(timers -> new MachineActor(context, timers, setup).watchAccess()));
    }

    private MachineActor(ActorContext<Command> context, TimerScheduler<Command> timers, Setup setup) {
        super(context);
        ActorRef<Command> self = context.getSelf();
        Executor here = work -> self.tell(new Internal.Task(work));
        this.setup = setup;
        this.timers = timers;
        this.holds = new DeadlineHolds(setup.settings().deadlineHold());
        this.inbox = new Inbox(setup.settings(), setup.clock(), holds);
        this.alarm = new DeadlineAlarm(setup.clock(), holds, inbox, here);
        this.feeds = new FeedIntake(setup, inbox, holds, alarm, positions, here);
        this.courier = new Courier(setup, delivery -> enqueue(List.of(delivery)), here);
        this.loader = new ProgrammeLoader(setup);
        Wiring wiring = setup.wiring(all -> here.execute(() -> enqueue(all)));
        this.membrane = context.spawn(
                MembraneActor.create(wiring, setup.router(), setup.policies()), "membrane", Setup.DISPATCHER);
        this.availability = new Availability(setup.id(), setup.settings());
        this.upkeep = new Upkeep(setup, inbox, here);
        this.readers = new NamedReaders(setup, inbox, positions, here);
        this.retention = new Retention(setup, inbox, upkeep, readers, here);
        this.operations = new OperationHandler(
                setup, inbox, followers, availability, membrane, alarm, courier, loader, retention, feeds, positions);
        setup.membership().map(Membership::progress).ifPresent(alarm::report);
        context.watchWith(membrane, Internal.Tick.MEMBRANE_STOPPED);
    }

    @Override
    public Receive<Command> createReceive() {
        return newReceiveBuilder()
                .onMessage(Internal.Invocation.class, asked -> after(() -> operations.handle(asked)))
                .onMessage(Internal.Task.class, task -> after(task.work()))
                .onMessage(
                        Internal.Committed.class,
                        committed -> started ? after(() -> onCommitted(committed)) : onLoaded(committed))
                .onMessage(Internal.AccessChanged.class, changed -> onAccess(changed.state()))
                .onMessage(Internal.Recovered.class, recovered -> lastFailure == null ? onRecovered(recovered) : this)
                .onMessage(Internal.Broken.class, broken -> {
                    lastFailure = broken;
                    log = null;
                    return this;
                })
                .onMessage(Internal.Tick.class, this::onTick)
                .onMessage(Command.Subscribe.class, subscribe -> {
                    Source<Tuple, NotUsed> tuples =
                            new LocalMachine(setup, getContext().getSelf(), false).tuples(subscribe.fromOffset());
                    getContext().spawnAnonymous(Subscription.create(setup.id(), tuples, subscribe.subscriber()));
                    return this;
                })
                .onAnyMessage(message -> after(() -> serve(message, operations::handle)))
                .onSignal(PostStop.class, stop -> {
                    end(new MachineException(
                            MachineException.Problem.STOPPED, "the machine " + setup.id() + " has stopped", null));
                    return this;
                })
                .build();
    }

    /** A public message is handled at once as the operation that it stands for, so that both keep their order. */
    private void serve(Command message, Consumer<Internal.Invocation<?>> handler) {
        Messages.serve(message, new Messages.Target() {
            @Override
            public <R> CompletionStage<R> ask(Operation<R> operation) {
                CompletableFuture<R> result = new CompletableFuture<>();
                handler.accept(Internal.Invocation.guarded(operation, result, setup.lifetime()));
                return result;
            }
        });
    }

    /** Once the machine has drained, answers and deadlines are left for its next start, so that its last snapshot has everything. */
    private void enqueue(List<Submission> own) {
        if (!drained) {
            own.forEach(next -> inbox.enqueue(next, outcome -> {}));
        }
    }

    /** Does the step, then gives the log as many groups as it may have. */
    private Behavior<Command> after(Runnable step) {
        try {
            step.run();
            while (started && log != null) {
                List<MachineState.Stamped> group = inbox.nextGroup();
                if (group.isEmpty()) {
                    break;
                }
                log.tell(new LogActor.Append(group));
            }
            setup.meters().inboxDepth(inbox.depth());
            return this;
        } catch (RuntimeException | AssertionError | LinkageError | StackOverflowError e) {
            // Left to Pekko, this would look like an orderly stop to everyone who waits.
            return fail(MachineException.Problem.FAILED, "it crashed: " + e, e);
        }
    }

    private void onCommitted(Internal.Committed committed) {
        // The meters go first, since the membrane may report quiescence as soon as it is told.
        advance(committed, inbox.nanosUnderWay());
        // The membrane must never have a commit's changes while it thinks that nothing more follows from them.
        if (committed.step().leavesOverdue()) {
            noteOverdue(true);
        }
        committed.step().commit().ifPresent(setup.launcher().drafts()::forgetKeysOf);
        announce(committed.step().changes());
        noteOverdue(committed.step().leavesOverdue());
        upkeep.committed(committed.step(), committed.head());
        inbox.settle(committed.step().outcomes());
        alarm.nextIs(committed.step().openWork().nextDeadline());
        committed.step().commit().ifPresent(setup.watches()::match);
        feeds.warnOfHoldsThatRanOut();
    }

    private void advance(Internal.Committed committed, long nanos) {
        // A step that wrote nothing is no sign that the journal has mended.
        if (committed.step().commit().isPresent() || !started) {
            availability.wrote();
        }
        setup.meters()
                .committed(committed.head().nextOffset() - followers.head().nextOffset(), nanos);
        note(committed.step().openWork());
        committed.step().commit().ifPresent(commit -> positions.moved(commit.bookmarks()));
        committed.step().commit().ifPresent(commit -> readers.moved(commit.bookmarks()));
        followers.advance(committed.head());
        readers.follow(committed.head());
    }

    private void note(OpenWork open) {
        setup.meters().openWork(open);
        setup.room().note(open.stateBytes());
    }

    private void noteOverdue(boolean now) {
        if (now != hasOverdue) {
            hasOverdue = now;
            membrane.tell(new MembraneActor.Overdue(now));
        }
    }

    private void announce(List<Change> changes) {
        if (!changes.isEmpty()) {
            membrane.tell(new MembraneActor.Durable(changes));
            courier.take(changes);
        }
    }

    private Behavior<Command> watchAccess() {
        ActorRef<Command> self = getContext().getSelf();
        WriteAccess access = setup.storage().access();
        setup.lifetime().onEnd(access.watch(state -> self.tell(new Internal.AccessChanged(state))));
        return onAccess(access.state());
    }

    private Behavior<Command> onAccess(WriteAccess.State state) {
        return availability
                .accessIs(state)
                .map(this::fail)
                .orElseGet(() -> availability.mayWrite() ? startEngine() : awaitLock());
    }

    /** Another may write meanwhile, so the state must be recovered again once the lock is back. */
    private Behavior<Command> awaitLock() {
        operations.turnAway();
        readers.pause();
        if (engine != null) {
            String reason = "the connection that held its lock was lost";
            lastFailure = new Internal.Broken(
                    new StorageUnavailableException(reason, new IllegalStateException(reason)), Integer.MAX_VALUE);
            log = null;
            getContext().stop(engine);
        }
        return operations.isStopping() ? Behaviors.stopped() : this;
    }

    private Behavior<Command> startEngine() {
        if (engine == null && availability.mayWrite()) {
            OptionalLong announced = started ? OptionalLong.of(followers.head().sequence()) : OptionalLong.empty();
            ActorRef<Command> self = getContext().getSelf();
            engine = getContext()
                    .spawn(EngineActor.create(setup, announced, write, self::tell), "engine", Setup.DISPATCHER);
            getContext().watchWith(engine, Internal.Tick.ENGINE_STOPPED);
        }
        return this;
    }

    private Behavior<Command> onRecovered(Internal.Recovered recovered) {
        Recovery.Position found = recovered.position();
        log = recovered.log();
        availability.recovered();
        holds.up(setup.clock().now());
        positions.recovered(found.bookmarks().values());
        feeds.recovered();
        followers.advance(found.head());
        readers.recovered(found);
        upkeep.recovered(recovered);
        setup.watches().skipTo(found.head().nextOffset());
        note(found.openWork());
        if (started) {
            alarm.nextIs(found.openWork().nextDeadline());
            return after(() -> announce(found.changes()));
        }
        heldBack = found.changes();
        return open(loader.opening(found));
    }

    /** The first submission goes ahead of all that wait in the inbox. */
    private Behavior<Command> open(Submission opening) {
        loadStartNanos = System.nanoTime();
        Optional.ofNullable(log).ifPresent(ready -> ready.tell(new LogActor.Append(List.of(inbox.stamp(opening)))));
        return this;
    }

    private Behavior<Command> onLoaded(Internal.Committed loaded) {
        Outcome outcome = loaded.step().outcomes().get(0);
        if (outcome instanceof Outcome.Rejected rejected) {
            return loader.inPlaceOf(rejected)
                    .map(this::open)
                    .orElseGet(() -> fail(MachineException.Problem.WOULD_DROP_STATE, rejected.reason(), null));
        }
        loader.settled(outcome);
        readers.start();
        advance(loaded, System.nanoTime() - loadStartNanos);
        announce(Stream.concat(heldBack.stream(), loaded.step().changes().stream())
                .toList());
        heldBack = List.of();
        upkeep.committed(loaded.step(), loaded.head());
        started = true;
        courier.startedAt(loaded.head().nextOffset());
        alarm.nextIs(loaded.step().openWork().nextDeadline());
        retention.start();
        return after(setup.lifetime()::start);
    }

    private Behavior<Command> onTick(Internal.Tick tick) {
        return switch (tick) {
            case ENGINE_STOPPED ->
                onEngineStopped(requireNonNullElse(
                        lastFailure,
                        new Internal.Broken(new IllegalStateException("the engine stopped"), Integer.MAX_VALUE)));
            case RESTART -> startEngine();
            case MEMBRANE_STOPPED -> fail(MachineException.Problem.FAILED, "its membrane crashed", null);
            case STOP -> onStop();
            case DRAINED -> drained ? this : after(this::finish);
            case END -> Behaviors.stopped();
        };
    }

    private Behavior<Command> onStop() {
        if (availability.isWaiting()) {
            return Behaviors.stopped();
        }
        return operations.beginStopping() ? this : after(() -> operations.afterDurable(this::drain));
    }

    /** What was admitted has been written. Controllers and readers get their grace; then what they answered is written, and a snapshot. */
    private void drain() {
        ActorRef<Command> self = getContext().getSelf();
        CompletionStage<Void> read = readers.drain();
        membrane.tell(new MembraneActor.Drain(() -> read.thenRun(() -> self.tell(Internal.Tick.DRAINED))));
        timers.startSingleTimer(Internal.Tick.DRAINED, setup.settings().stopGrace());
    }

    private void finish() {
        ActorRef<Command> self = getContext().getSelf();
        drained = true;
        alarm.stop();
        retention.stop();
        readers.finish();
        timers.cancel(Internal.Tick.DRAINED);
        operations.afterDurable(() -> upkeep.saveAll(() -> self.tell(Internal.Tick.END)));
    }

    private Behavior<Command> onEngineStopped(Internal.Broken broken) {
        engine = null;
        holds.down();
        log = null;
        lastFailure = null;
        Throwable cause = broken.cause();
        inbox.takeBack(broken.suspect(), Failures.describe(cause));
        Optional<Availability.GiveUp> end = availability.engineStopped(
                cause, Outages.isOutage(cause, setup.storage().plugins()));
        if (end.isPresent()) {
            return fail(end.get());
        } else if (operations.isStopping() && availability.isWaiting()) {
            return Behaviors.stopped();
        }
        operations.turnAway();
        return after(() -> timers.startSingleTimer(Internal.Tick.RESTART, availability.backoff()));
    }

    private Behavior<Command> fail(Availability.GiveUp end) {
        return fail(end.problem(), end.reason(), end.cause());
    }

    /** The failed machine stays until it is stopped, so that each sender is told why. */
    private Behavior<Command> fail(MachineException.Problem problem, String reason, @Nullable Throwable cause) {
        MachineException failure = new MachineException(
                problem, "the machine " + setup.id() + (started ? " has failed: " : " cannot start: ") + reason, cause);
        LOG.error("{}", failure.getMessage());
        timers.cancelAll();
        getContext().getChildren().forEach(getContext()::stop);
        end(failure);
        return Behaviors.receiveMessage(message -> {
            // The lifetime has ended, so it answers whatever it guards.
            serve(message, asked -> {});
            return message == Internal.Tick.STOP ? Behaviors.stopped() : Behaviors.same();
        });
    }

    private void end(MachineException cause) {
        alarm.stop();
        retention.stop();
        courier.stop();
        readers.stop();
        setup.lifetime().release();
        inbox.abandon(Failures.describe(cause));
        setup.lifetime().end(cause, followers.head().sequence());
    }
}
