package dev.bowline.cluster.internal;

import static java.util.Objects.requireNonNull;

import dev.bowline.actors.MachineException;
import dev.bowline.actors.internal.LogWriter;
import dev.bowline.actors.internal.Membership;
import dev.bowline.actors.internal.Operation;
import dev.bowline.core.internal.Partition;
import dev.bowline.core.json.JsonException;
import dev.bowline.membrane.Stages;
import dev.bowline.persistence.internal.Storage;
import java.time.Duration;
import org.apache.pekko.actor.DeadLetterSuppression;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.javadsl.AbstractBehavior;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.apache.pekko.actor.typed.javadsl.Receive;
import org.apache.pekko.actor.typed.javadsl.TimerScheduler;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The sharded entity: it keeps one partition's log running as its child, answers calls from it, and tells it how far its sources
 * have come.
 */
final class PartitionActor extends AbstractBehavior<PartitionActor.Command> {
    private static final Logger LOG = LoggerFactory.getLogger(PartitionActor.class);

    /** These are in times {@code resend-after}. */
    private static final int CHECK_EVERY = 5;

    private static final int RESTART_AFTER = 2;

    /** Time for a node that has been downed to learn of it, and not take the journal back from its successor. */
    private static final Duration RESTART_AFTER_FENCING = Duration.ofSeconds(15);

    private static final Duration RESTART_AFTER_REFUSAL = Duration.ofSeconds(30);

    sealed interface Command extends DeadLetterSuppression permits Frame, Signal, Served, Ended, Checked {}

    enum Signal implements Command {
        START,
        CHECK,
        REPORT,
        /** From sharding: the partition is to move, or the node is leaving. */
        HAND_OVER
    }

    private record Served(Life life, Frame last, Call call, Verdict verdict) implements Command {}

    private record Ended(LogWriter log, Verdict.Failed why) implements Command {}

    private record Checked(LogWriter log, boolean superseded) implements Command {}

    /** One start of the log. */
    private record Life(LogWriter log, CallBook calls, SourceReports sources) {}

    private final int partition;
    private final Storage storage;
    private final Deployment deployment;
    private final ClusterClient node;
    private final TimerScheduler<Command> timers;
    private final int frameBytes;
    private final Assembler assembler = new Assembler();
    private @Nullable Life life;

    /** Why there is no log just now. */
    private Verdict.Failed away = new Verdict.Failed(MachineException.Problem.STOPPED, "the partition is starting");

    private boolean handingOver;

    static Behavior<Command> create(int partition, Storage storage, Deployment deployment, ClusterClient node) {
        return Behaviors.setup(context -> Behaviors.withTimers(
                timers -> new PartitionActor(context, timers, partition, storage, deployment, node).start()));
    }

    private PartitionActor(
            ActorContext<Command> context,
            TimerScheduler<Command> timers,
            int partition,
            Storage storage,
            Deployment deployment,
            ClusterClient node) {
        super(context);
        this.timers = timers;
        this.partition = partition;
        this.storage = storage;
        this.deployment = deployment;
        this.node = node;
        this.frameBytes = Frame.bytesMax(context.getSystem());
        timers.startTimerWithFixedDelay(
                Signal.CHECK, node.settings.resendAfter().multipliedBy(CHECK_EVERY));
        timers.startTimerWithFixedDelay(Signal.REPORT, node.settings.statusEvery());
    }

    @Override
    public Receive<Command> createReceive() {
        return newReceiveBuilder()
                .onMessage(Frame.class, this::onFrame)
                .onMessage(Served.class, served -> {
                    served.life().calls().finished(served.call(), served.verdict());
                    answer(served.last(), served.call(), served.verdict());
                    return this;
                })
                .onMessage(Signal.class, this::onSignal)
                .onMessage(Checked.class, this::onChecked)
                .onMessage(Ended.class, this::onEnded)
                .build();
    }

    private Behavior<Command> onFrame(Frame frame) {
        try {
            assembler.add(frame).map(Call::fromJson).ifPresent(call -> onCall(call, frame));
        } catch (JsonException e) {
            LOG.warn("machine {}: a call from another node cannot be read: {}", node.blueprint.id(), e.getMessage());
        }
        return this;
    }

    private void onCall(Call call, Frame last) {
        Life running = life;
        if (running == null) {
            answer(last, call, away);
            return;
        }
        running.calls()
                .receive(call)
                .ifPresentOrElse(
                        verdict -> answer(last, call, verdict),
                        () -> Stages.pipe(
                                CallHandler.serve(requireNonNull(call.operation()), running.log()),
                                getContext().getSelf(),
                                (value, problem) -> new Served(running, last, call, Verdict.on(value, problem))));
    }

    private void answer(Frame last, Call call, Verdict verdict) {
        Frame.split(partition, verdict.toJson(call.number()), frameBytes, last.replyTo())
                .forEach(last.replyTo()::tell);
    }

    private Behavior<Command> onSignal(Signal signal) {
        Life running = life;
        if (signal == Signal.START) {
            return start();
        } else if (running == null) {
            return signal == Signal.HAND_OVER ? Behaviors.stopped() : this;
        } else if (signal == Signal.REPORT) {
            running.sources().reportTo(running.log()).forEach(running.calls()::left);
        } else if (signal == Signal.CHECK) {
            check(running.log());
        } else {
            handingOver = true;
            running.log().stop();
        }
        return this;
    }

    private Behavior<Command> start() {
        SourceReports sources = new SourceReports(partition, node);
        Membership membership = new Membership(
                new Partition(partition, node.partitioning.count()),
                deployment,
                (to, facts) -> node.call(to, facts, Caller.Persistence.ENDLESS),
                sources.reported());
        LogWriter log = node.blueprint.startLog(storage, membership, getContext());
        life = new Life(
                log, new CallBook(Long.toHexString(node.blueprint.random().nextLong())), sources);
        Verdict.Failed fenced = new Verdict.Failed(
                MachineException.Problem.FENCED, "another writer has taken over the journal of " + log.id());
        Stages.pipe(
                log.termination(),
                getContext().getSelf(),
                (done, problem) -> new Ended(log, problem == null ? fenced : Verdict.of(problem)));
        return this;
    }

    private void check(LogWriter log) {
        assembler.sweep();
        log.ask(new Operation.ReconsiderProgramme());
        Stages.pipe(
                log.isSuperseded(),
                getContext().getSelf(),
                (superseded, problem) -> new Checked(log, problem == null && superseded));
    }

    private Behavior<Command> onChecked(Checked checked) {
        if (checked.superseded()) {
            LOG.warn(
                    "machine {}: another writer has taken over its journal",
                    checked.log().id());
            checked.log().stop();
        }
        return this;
    }

    private Behavior<Command> onEnded(Ended ended) {
        ended.log().stop();
        if (handingOver) {
            return Behaviors.stopped();
        }
        life = null;
        away = ended.why();
        switch (away.problem()) {
            case FAILED, STOPPED ->
                timers.startSingleTimer(
                        Signal.START, node.settings.resendAfter().multipliedBy(RESTART_AFTER));
            case FENCED -> timers.startSingleTimer(Signal.START, RESTART_AFTER_FENCING);
            case WOULD_DROP_STATE, DIVERGED -> {
                // The fault is in this node's programme or code, and another node may do better.
                node.refuse(new MachineException(away.problem(), away.reason(), null));
                away = new Verdict.Failed(MachineException.Problem.STOPPED, away.reason());
            }
            default -> timers.startSingleTimer(Signal.START, RESTART_AFTER_REFUSAL);
        }
        return this;
    }
}
