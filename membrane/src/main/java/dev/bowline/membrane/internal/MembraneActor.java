package dev.bowline.membrane.internal;

import static java.util.Objects.requireNonNull;

import dev.bowline.core.Cause;
import dev.bowline.core.internal.CorrelationId;
import dev.bowline.core.internal.log.Change;
import dev.bowline.core.internal.log.OpenRequest;
import dev.bowline.core.internal.log.Submission;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import dev.bowline.membrane.Answer;
import dev.bowline.membrane.Controller;
import dev.bowline.membrane.Policy;
import dev.bowline.membrane.Stages;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import org.apache.pekko.actor.DeadLetterSuppression;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.DispatcherSelector;
import org.apache.pekko.actor.typed.PostStop;
import org.apache.pekko.actor.typed.javadsl.AbstractBehavior;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.apache.pekko.actor.typed.javadsl.Receive;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The second reader of the log. It hears what each commit changed once that is durable, hands requests to controller
 * actors, fires timers and reports quiescence. If one of its children dies, so does it.
 */
public final class MembraneActor extends AbstractBehavior<MembraneActor.Command> {
    private static final Logger LOG = LoggerFactory.getLogger(MembraneActor.class);

    public sealed interface Command extends DeadLetterSuppression {}

    /** What one durable commit changed, or what was open at a restart. */
    public record Durable(List<Change> changes) implements Command {}

    /** Waits for quiescence, as of the commits that were announced before this. */
    public record Await(QuiescenceWaiter waiter) implements Command {}

    /** A caller's answer to a {@code via: caller} request. It becomes a submission, or a refusal, on any thread. */
    public record Respond(CorrelationId request, Json result, Consumer<Submission> accepted, Consumer<String> refused)
            implements Command {}

    /** Replies, once the commits announced before this are routed, with a thread-safe test of a request's offset. */
    public record FindUnclaimed(Consumer<LongPredicate> reply) implements Command {}

    /** Sends nothing more, and says when no controller has a request in flight. */
    public record Drain(Runnable drained) implements Command {}

    private record Loaded(
            OpenRequest request,
            @Nullable JsonObject data,
            @Nullable Throwable problem) implements Command {}

    private record Defective(OpenRequest request, String reason) implements Command {}

    private record Ring() implements Command {}

    private final Wiring wiring;
    private final Map<String, ActorRef<ControllerActor.Command>> controllers = new HashMap<>();
    /** What this step has for each controller, to go in one message. */
    private final Map<String, List<ControllerActor.Order>> orders = new HashMap<>();

    private final Outstanding outstanding = new Outstanding();
    private final Switchboard switchboard;
    private final TimerController timers;
    private boolean loading;

    /** A membrane over started controllers, with the policy of each by name. */
    public static Behavior<Command> create(Wiring wiring, Router router, Map<String, Policy> policies) {
        return Behaviors.setup(context -> new MembraneActor(context, wiring, router, policies));
    }

    private MembraneActor(ActorContext<Command> context, Wiring wiring, Router router, Map<String, Policy> policies) {
        super(context);
        ActorRef<Command> self = context.getSelf();
        this.wiring = wiring;
        this.timers = new TimerController(wiring, outstanding, () -> self.tell(new Ring()));
        this.switchboard = new Switchboard(
                wiring,
                router,
                outstanding,
                (controller, order) -> orders.computeIfAbsent(controller.name(), name -> new ArrayList<>())
                        .add(order));
        for (Controller controller : router.controllers()) {
            Policy policy = requireNonNull(policies.get(controller.name()));
            ActorRef<ControllerActor.Command> actor = context.spawn(
                    ControllerActor.create(
                            controller, policy, wiring, (request, reason) -> self.tell(new Defective(request, reason))),
                    "controller-" + controllers.size(),
                    DispatcherSelector.sameAsParent());
            context.watch(actor);
            controllers.put(controller.name(), actor);
        }
    }

    @Override
    public Receive<Command> createReceive() {
        return newReceiveBuilder()
                .onMessage(
                        Durable.class, durable -> after(() -> durable.changes().forEach(this::apply)))
                .onMessage(
                        Await.class,
                        await -> after(() -> {
                            timers.fireDue();
                            outstanding.await(await.waiter());
                        }))
                .onMessage(Loaded.class, loaded -> after(() -> onLoaded(loaded)))
                .onMessage(
                        Defective.class, defective -> after(() -> onDefective(defective.request(), defective.reason())))
                .onMessage(Ring.class, ring -> after(timers::fireDue))
                .onMessage(Respond.class, respond -> after(() -> onRespond(respond)))
                .onMessage(FindUnclaimed.class, find -> after(() -> find.reply().accept(switchboard::isUnclaimed)))
                .onMessage(Drain.class, drain -> after(() -> onDrain(drain.drained())))
                .onSignal(PostStop.class, stop -> {
                    timers.stop();
                    return this;
                })
                .build();
    }

    /** Does the step, routes what can be routed, and then sees who need wait no longer. */
    private Behavior<Command> after(Runnable step) {
        step.run();
        Optional<OpenRequest> unread = switchboard.route();
        if (unread.isPresent() && !loading) {
            loading = true;
            Stages.pipe(
                    wiring.reader().apply(unread.get()),
                    getContext().getSelf(),
                    (data, problem) -> new Loaded(unread.get(), data, problem));
        }
        orders.forEach((name, batch) -> requireNonNull(controllers.get(name)).tell(new ControllerActor.Orders(batch)));
        orders.clear();
        outstanding.release();
        return this;
    }

    private void apply(Change change) {
        if (change instanceof Change.Opened opened) {
            switchboard.open(opened);
        } else if (change instanceof Change.Closed closed) {
            switchboard.forget(closed.request());
        } else if (change instanceof Change.Redelivered redelivered) {
            switchboard.redelivered(redelivered.request());
        } else if (change instanceof Change.TimerSet set) {
            timers.set(set.timer());
        } else if (change instanceof Change.TimerEnded ended) {
            timers.end(ended.timer());
        }
    }

    private void onLoaded(Loaded loaded) {
        loading = false;
        if (loaded.data() == null) {
            onDefective(loaded.request(), "it cannot be read back from the journal: " + loaded.problem());
        } else {
            switchboard.supply(loaded.request().offset(), loaded.data());
        }
    }

    private void onDefective(OpenRequest request, String reason) {
        LogContext.run(
                wiring.machineId(),
                request.key(),
                request.uid(),
                () -> LOG.error(
                        "machine {}: {} of key {} stays open: {}",
                        wiring.machineId(),
                        request.uid(),
                        request.key(),
                        reason));
        switchboard.defect(request, reason);
    }

    private void onRespond(Respond respond) {
        Optional<OpenRequest> awaiting = switchboard.awaitingCaller(respond.request());
        if (awaiting.isEmpty()) {
            respond.refused()
                    .accept("no request " + respond.request().uid() + " awaits a caller on key "
                            + respond.request().key());
            return;
        }
        OpenRequest request = awaiting.get();
        wiring.reader().apply(request).whenComplete((data, problem) -> {
            Publication publication = data == null
                    ? new Publication.Unusable(
                            Answer.failed(Cause.ERROR, "the request cannot be read back: " + problem))
                    : Publication.of(request, data, Answer.result(respond.result()), wiring.limits());
            if (publication instanceof Publication.Accepted accepted) {
                respond.accepted().accept(new Submission.FinalAnswer(request, accepted.emissions()));
            } else if (publication instanceof Publication.Unusable unusable) {
                respond.refused().accept(unusable.failure().reason());
            }
        });
    }

    private void onDrain(Runnable drained) {
        AtomicInteger busy = new AtomicInteger(controllers.size());
        controllers
                .values()
                .forEach(controller -> controller.tell(new ControllerActor.Drain(() -> {
                    if (busy.decrementAndGet() == 0) {
                        drained.run();
                    }
                })));
    }
}
