package dev.bowline.cluster.internal;

import dev.bowline.actors.MachineException;
import dev.bowline.actors.internal.LogWriter;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import dev.bowline.membrane.Stages;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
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

/** The sharded entity: it keeps one partition's machine running as its child, and answers calls from it. */
final class PartitionActor extends AbstractBehavior<PartitionActor.Command> {
    private static final Logger LOG = LoggerFactory.getLogger(PartitionActor.class);
    private static final Duration CHECK_EVERY = Duration.ofSeconds(5);
    private static final Duration RESTART_AFTER = Duration.ofSeconds(2);
    /** Time for a node that has been downed to learn of it, and not take the journal back from its successor. */
    private static final Duration RESTART_AFTER_FENCING = Duration.ofSeconds(15);

    private static final Duration RESTART_AFTER_REFUSAL = Duration.ofSeconds(30);

    sealed interface Command extends DeadLetterSuppression permits Frame, Signal, Served, Ended, Checked {}

    enum Signal implements Command {
        START,
        CHECK,
        /** From sharding: the partition is to move, or the node is leaving. */
        HAND_OVER
    }

    private record Served(Frame last, String callId, Verdict verdict) implements Command {}

    private record Ended(LogWriter log, Verdict.Failed why) implements Command {}

    private record Checked(LogWriter log, boolean superseded) implements Command {}

    private final Function<ActorContext<?>, LogWriter> starter;
    private final TimerScheduler<Command> timers;
    private final int frameBytes;
    private final Assembler assembler = new Assembler();
    private final Set<String> working = new HashSet<>();

    private @Nullable LogWriter log;
    /** Why there is no log just now. */
    private Verdict.Failed away = new Verdict.Failed(MachineException.Problem.STOPPED, "the partition is starting");

    private boolean handingOver;

    static Behavior<Command> create(Function<ActorContext<?>, LogWriter> starter) {
        return Behaviors.setup(context ->
                Behaviors.withTimers(timers -> new PartitionActor(context, timers, starter).onSignal(Signal.START)));
    }

    private PartitionActor(
            ActorContext<Command> context,
            TimerScheduler<Command> timers,
            Function<ActorContext<?>, LogWriter> starter) {
        super(context);
        this.timers = timers;
        this.starter = starter;
        this.frameBytes = Frame.bytesMax(context.getSystem());
        timers.startTimerWithFixedDelay(Signal.CHECK, CHECK_EVERY);
    }

    @Override
    public Receive<Command> createReceive() {
        return newReceiveBuilder()
                .onMessage(Frame.class, frame -> {
                    assembler.add(frame).ifPresent(message -> onCall(message, frame));
                    return this;
                })
                .onMessage(Served.class, served -> {
                    working.remove(served.callId());
                    answer(served.last(), served.callId(), served.verdict());
                    return this;
                })
                .onMessage(Signal.class, this::onSignal)
                .onMessage(Checked.class, this::onChecked)
                .onMessage(Ended.class, this::onEnded)
                .build();
    }

    private void onCall(JsonObject message, Frame last) {
        String id = message.path("call").asString();
        if (log == null) {
            answer(last, id, away);
        } else if (!working.add(id)) {
            answer(last, id, new Verdict.Working());
        } else {
            Stages.pipe(
                    serve(message, log),
                    getContext().getSelf(),
                    (value, problem) -> new Served(last, id, Verdict.on(value, problem)));
        }
    }

    private static CompletionStage<Json> serve(JsonObject message, LogWriter log) {
        try {
            return CallHandler.serve(Wire.operation(message), log);
        } catch (IllegalArgumentException e) {
            return CompletableFuture.failedStage(e);
        }
    }

    private void answer(Frame last, String callId, Verdict verdict) {
        Frame.split(last.partition(), verdict.toJson(callId), frameBytes, last.replyTo())
                .forEach(last.replyTo()::tell);
    }

    private Behavior<Command> onSignal(Signal signal) {
        LogWriter running = log;
        if (signal == Signal.START) {
            LogWriter started = starter.apply(getContext());
            log = started;
            Stages.pipe(
                    started.termination(),
                    getContext().getSelf(),
                    (done, problem) -> new Ended(
                            started,
                            problem == null
                                    ? new Verdict.Failed(
                                            MachineException.Problem.FENCED,
                                            "another writer has taken over the journal of " + started.id())
                                    : Verdict.of(problem)));
        } else if (signal == Signal.CHECK) {
            assembler.sweep();
            if (running != null) {
                Stages.pipe(
                        running.isSuperseded(),
                        getContext().getSelf(),
                        (superseded, problem) -> new Checked(running, problem == null && superseded));
            }
        } else if (running == null) {
            return Behaviors.stopped();
        } else {
            handingOver = true;
            running.stop();
        }
        return this;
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
        log = null;
        away = ended.why();
        timers.startSingleTimer(
                Signal.START,
                switch (away.problem()) {
                    case FAILED, STOPPED -> RESTART_AFTER;
                    case FENCED -> RESTART_AFTER_FENCING;
                    default -> RESTART_AFTER_REFUSAL;
                });
        return this;
    }
}
