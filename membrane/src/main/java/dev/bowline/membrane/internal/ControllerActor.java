package dev.bowline.membrane.internal;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.bowline.core.Cause;
import dev.bowline.core.StorageUnavailableException;
import dev.bowline.core.internal.Limits;
import dev.bowline.core.internal.Reasons;
import dev.bowline.core.internal.log.OpenRequest;
import dev.bowline.core.internal.log.Submission;
import dev.bowline.core.json.JsonObject;
import dev.bowline.membrane.Answer;
import dev.bowline.membrane.Controller;
import dev.bowline.membrane.Policy;
import dev.bowline.membrane.Request;
import dev.bowline.membrane.Stages;
import io.micrometer.observation.Observation;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import org.apache.pekko.actor.DeadLetterSuppression;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.PostStop;
import org.apache.pekko.actor.typed.javadsl.AbstractBehavior;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.apache.pekko.actor.typed.javadsl.Receive;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs one controller under its policy: a cap on requests in flight, a timeout, and retries with backoff. It turns each outcome
 * into a submission. A resend, and any send to an at-most-once controller, is put on record when its turn comes, and goes
 * once that is durable.
 */
final class ControllerActor extends AbstractBehavior<ControllerActor.Command> {
    private static final Logger LOG = LoggerFactory.getLogger(ControllerActor.class);
    private static final Duration AFTER_OUTAGE = Duration.ofSeconds(1);

    sealed interface Command extends DeadLetterSuppression {}

    /** What one commit means for this controller, in order. */
    record Orders(List<Order> orders) implements Command {}

    sealed interface Order {}

    /** Takes up a request, in place of anything that it still holds for that offset. */
    record Take(PendingRequest pending) implements Order {}

    /** A send of this request is on record. */
    record Recorded(OpenRequest request) implements Order {}

    /** The request has its final answer, or has gone elsewhere. Unless it {@code isOver}, it is being routed afresh. */
    record Withdraw(long offset, boolean isOver) implements Order {}

    /** Sends nothing more, and says when nothing is in flight. */
    record Drain(Runnable drained) implements Command {}

    private record Loaded(
            ReadBack asked,
            @Nullable List<JsonObject> data,
            @Nullable Throwable problem) implements Command {}

    /** The controller has come to a request that waited in its own queue. */
    private record Begun(Flight flight) implements Command {}

    /** There are outcomes in the queue. */
    private record Landings() implements Command {}

    private record Landed(
            Flight flight,
            @Nullable Answer answer,
            @Nullable Throwable problem) {}

    private record Ring() implements Command {}

    /** One send. Its identity tells its outcome from that of an earlier send of the same request. */
    private static final class Flight {
        PendingRequest pending;
        final long sentNanos = System.nanoTime();

        boolean awaitsRecord;
        boolean hasAnswered;
        SendObservation observation = SendObservation.NONE;

        @Nullable
        CompletionStage<Answer> stage;

        Flight(PendingRequest pending) {
            this.pending = pending;
        }
    }

    private final Controller controller;
    private final Policy policy;
    private final Wiring wiring;
    private final BiConsumer<OpenRequest, String> defects;
    private final ControllerMeters meters;
    private final Backlog backlog = new Backlog();
    private final Map<Long, Flight> flights = new HashMap<>();

    /** The generated text of each request that has been sent, and is not yet withdrawn. */
    private final Map<Long, Drafts.Draft> drafts = new HashMap<>();

    /** The heap that each request in flight takes, and each large answer that is not yet durable. */
    private final HeldBytes held;

    /** Each request's timeout or the end of its backoff. */
    private final DeadlineQueue<Long, Runnable> deadlines;

    /** Filled on any thread. One message stands for all that land before it is read. */
    private final Queue<Landed> landings = new ConcurrentLinkedQueue<>();

    private final AtomicBoolean landingsAnnounced = new AtomicBoolean();
    /** What this step has for the log, to go in one message. */
    private final List<Submission> outbox = new ArrayList<>();

    private @Nullable Runnable drained;

    static Behavior<Command> create(
            Controller controller, Policy policy, Wiring wiring, BiConsumer<OpenRequest, String> defects) {
        return Behaviors.setup(context -> new ControllerActor(context, controller, policy, wiring, defects));
    }

    private ControllerActor(
            ActorContext<Command> context,
            Controller controller,
            Policy policy,
            Wiring wiring,
            BiConsumer<OpenRequest, String> defects) {
        super(context);
        this.controller = controller;
        this.policy = policy;
        this.wiring = wiring;
        this.defects = defects;
        this.held = new HeldBytes(wiring.limits().waveMemory());
        this.meters = new ControllerMeters(wiring, controller);
        ActorRef<Command> self = context.getSelf();
        this.deadlines = new DeadlineQueue<>(wiring.clock(), () -> self.tell(new Ring()));
    }

    @Override
    public Receive<Command> createReceive() {
        return newReceiveBuilder()
                .onMessage(Orders.class, batch -> after(() -> batch.orders().forEach(this::obey)))
                .onMessage(Loaded.class, loaded -> after(() -> onLoaded(loaded)))
                .onMessage(Begun.class, begun -> after(() -> startTimeout(begun.flight())))
                .onMessage(Landings.class, landings -> after(this::onLandings))
                .onMessage(Ring.class, ring -> after(() -> deadlines.takeDue().forEach(Runnable::run)))
                .onMessage(Drain.class, drain -> after(() -> drained = drain.drained()))
                .onSignal(PostStop.class, stop -> {
                    drafts.values().forEach(Drafts.Draft::abandon);
                    List.copyOf(flights.keySet()).forEach(this::withdraw);
                    held.releaseAll();
                    deadlines.silence();
                    return this;
                })
                .build();
    }

    /** Does the step, then fills the free places. */
    private Behavior<Command> after(Runnable step) {
        step.run();
        while (places() > 0
                && backlog.hasNext()
                && held.hasRoomFor(backlog.peek().bytesInFlight())) {
            launch(new Flight(backlog.take()));
        }
        if (drained == null) {
            // A request's size may not be known until it is read.
            backlog.startReading(held.hasRoomFor(0) ? places() : 0).ifPresent(this::readBack);
        }
        if (!outbox.isEmpty()) {
            wiring.inbox().accept(List.copyOf(outbox));
            outbox.clear();
        }
        if (drained != null && flights.isEmpty()) {
            drained.run();
            drained = () -> {};
        }
        return this;
    }

    private int places() {
        return drained == null ? policy.inFlightMax() - flights.size() : 0;
    }

    private void obey(Order order) {
        if (order instanceof Take take) {
            take(take.pending());
        } else if (order instanceof Recorded recorded) {
            onRecorded(recorded.request());
        } else if (order instanceof Withdraw withdraw) {
            withdraw(withdraw.offset());
            Optional.ofNullable(drafts.remove(withdraw.offset()))
                    .ifPresent(withdraw.isOver() ? Drafts.Draft::end : Drafts.Draft::abandon);
        }
    }

    private void take(PendingRequest pending) {
        withdraw(pending.offset());
        if (policy.atMostOnce() && !pending.isRecorded() && pending.request().mayHaveReached(controller.name())) {
            outbox.add(pending.failure(
                    Cause.INTERRUPTED,
                    "the machine stopped while " + controller.name() + " had the request, and it is at-most-once"));
        } else {
            backlog.add(pending);
        }
    }

    private void onRecorded(OpenRequest request) {
        Flight flight = flights.get(request.offset());
        if (flight != null && flight.awaitsRecord) {
            flight.awaitsRecord = false;
            flight.pending = flight.pending.recordedAs(request);
            send(flight);
        } else {
            // A retry by hand has overtaken the send that this records, and can use it.
            backlog.update(request.offset(), pending -> pending.recordedAs(request));
        }
    }

    private void withdraw(long offset) {
        backlog.remove(offset);
        held.release(offset);
        deadlines.remove(offset);
        Flight flight = flights.remove(offset);
        if (flight != null) {
            flight.observation.end();
            Optional.ofNullable(drafts.get(offset)).ifPresent(draft -> draft.close(flight.hasAnswered));
        }
        if (flight != null && flight.stage != null) {
            try {
                flight.stage.toCompletableFuture().cancel(true);
            } catch (UnsupportedOperationException e) {
                // Such a stage cannot be cancelled. Its answer will be dropped.
            }
        }
    }

    private void launch(Flight flight) {
        flights.put(flight.pending.offset(), flight);
        held.hold(flight.pending.offset(), flight.pending.bytesInFlight());
        Optional<Submission> record = flight.pending.recordToMake(policy);
        flight.awaitsRecord = record.isPresent();
        record.ifPresentOrElse(outbox::add, () -> send(flight));
    }

    private void readBack(ReadBack asked) {
        Stages.pipe(
                wiring.reader().apply(asked),
                getContext().getSelf(),
                (data, problem) -> new Loaded(asked, data, problem));
    }

    private void onLoaded(Loaded loaded) {
        backlog.supply(loaded.asked(), requireNonNullElse(loaded.data(), List.of()));
        OpenRequest first = loaded.asked().first();
        if (loaded.data() == null && backlog.remove(first.offset()) != null) {
            reportDefect(first, "it cannot be read back from the journal: " + loaded.problem());
        }
    }

    private void startTimeout(Flight flight) {
        if (isCurrent(flight)) {
            timeOutAfter(policy.timeout(), flight);
        }
    }

    /** The time stands still while the controller waits for the blob store. */
    private void timeOutAfter(Duration left, Flight flight) {
        Duration waited = wiring.blobWaits().waited(controller.name());
        deadlines.put(flight.pending.offset(), wiring.clock().now().plus(left), () -> {
            Duration owed = wiring.blobWaits().waited(controller.name()).minus(waited);
            if (owed.toMillis() > 0) {
                timeOutAfter(owed.compareTo(policy.timeout()) < 0 ? owed : policy.timeout(), flight);
            } else {
                conclude(
                        flight,
                        Answer.retryable(
                                Cause.TIMEOUT,
                                controller.name() + " gave no answer within "
                                        + policy.timeout().toMillis() + " ms",
                                Duration.ZERO));
            }
        });
    }

    private void send(Flight flight) {
        ActorRef<Command> self = getContext().getSelf();
        startTimeout(flight);
        flight.observation = SendObservation.start(wiring.tracing(), controller.name(), flight.pending.request());
        CompletionStage<Answer> stage;
        try (Observation.Scope scope = flight.observation.openScope()) {
            Request request = flight.pending.toRequest();
            drafts.computeIfAbsent(request.offset(), offset -> wiring.drafts().of(request))
                    .begin(request.attempt());
            // The partitions of a clustered machine share their controllers.
            synchronized (controller) {
                stage = controller.discharge(request, turn -> awaitTurn(flight, turn));
            }
        } catch (RejectedExecutionException e) {
            stage = CompletableFuture.completedFuture(
                    Answer.retryable(Cause.ERROR, String.valueOf(e.getMessage()), Duration.ZERO));
        } catch (Exception | LinkageError | AssertionError | StackOverflowError e) {
            stage = CompletableFuture.failedFuture(e);
        }
        flight.stage = requireNonNullElse(stage, CompletableFuture.completedFuture(null));

        flight.stage.whenComplete((answer, problem) -> {
            landings.add(new Landed(flight, answer, problem));
            if (!landingsAnnounced.getAndSet(true)) {
                self.tell(new Landings());
            }
        });
    }

    private void awaitTurn(Flight flight, CompletionStage<?> turn) {
        ActorRef<Command> self = getContext().getSelf();
        deadlines.remove(flight.pending.offset());
        turn.whenComplete((come, problem) -> self.tell(new Begun(flight)));
    }

    private void onLandings() {
        landingsAnnounced.set(false);
        for (Landed landed = landings.poll(); landed != null; landed = landings.poll()) {
            onLanded(landed);
        }
    }

    private void onLanded(Landed landed) {
        Throwable problem = landed.problem();
        if (!isCurrent(landed.flight())) {
            return;
        }
        landed.flight().stage = null;
        if (problem != null && Stages.causeOf(problem) instanceof StorageUnavailableException && !policy.atMostOnce()) {
            // It met an outage in a store that it was not lent, such as Machine.blobs(). That costs it no attempt.
            PendingRequest pending = landed.flight().pending.resent();
            withdraw(pending.offset());
            deadlines.put(pending.offset(), wiring.clock().now().plus(AFTER_OUTAGE), () -> backlog.add(pending));
        } else if (problem != null) {
            Throwable cause = Stages.causeOf(problem);
            OpenRequest request = landed.flight().pending.request();
            LogContext.run(
                    wiring.machineId(),
                    request.key(),
                    request.uid(),
                    () -> LOG.warn(
                            "machine {}: {} threw on {} of key {}",
                            wiring.machineId(),
                            controller.name(),
                            request.uid(),
                            request.key(),
                            cause));
            landed.flight().observation.threw(cause);
            conclude(landed.flight(), Answer.retryable(Cause.ERROR, Reasons.of(cause), Duration.ZERO));
        } else {
            conclude(landed.flight(), requireNonNullElse(landed.answer(), Answer.defect("its answer was null")));
        }
    }

    private boolean isCurrent(Flight flight) {
        return flight.equals(flights.get(flight.pending.offset()));
    }

    private void conclude(Flight flight, Answer given) {
        PendingRequest pending = flight.pending;
        meters.answered(System.nanoTime() - flight.sentNanos);
        Publication publication = given instanceof Answer.Result result
                ? Publication.of(
                        pending.request(), requireNonNull(pending.data()), pending.resume(), result, wiring.limits())
                : null;
        Answer answer = publication instanceof Publication.Unusable unusable ? unusable.failure() : given;
        flight.observation.answered(answer);
        flight.hasAnswered = publication instanceof Publication.Accepted;
        withdraw(pending.offset());
        if (publication instanceof Publication.Accepted accepted) {
            outbox.add(new Submission.FinalAnswer(pending.request(), accepted.emissions()));
            held.hold(pending.offset(), Limits.footprintOf(accepted.emissions()));
        } else if (answer instanceof Answer.Failed failure) {
            retryOrFail(pending, failure);
        } else if (answer instanceof Answer.Defect defect) {
            reportDefect(pending.request(), defect.reason());
        }
    }

    private void reportDefect(OpenRequest request, String reason) {
        meters.failed("defect");
        defects.accept(request, "the controller " + controller.name() + " cannot answer: " + reason);
    }

    private void retryOrFail(PendingRequest pending, Answer.Failed failure) {
        meters.failed(failure.cause().wireName());
        double jitter = wiring.random().nextDouble();
        Optional<Duration> delay = Policies.retryDelay(policy, failure, pending.retriesMade(), jitter);
        if (delay.isPresent()) {
            PendingRequest retried = pending.retried();
            deadlines.put(pending.offset(), wiring.clock().now().plus(delay.get()), () -> backlog.add(retried));
        } else {
            outbox.add(pending.failure(failure.cause(), failure.reason()));
        }
    }
}
