package dev.bowline.membrane.internal;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.bowline.core.internal.log.Change;
import dev.bowline.core.internal.log.OpenRequest;
import dev.bowline.core.json.JsonObject;
import dev.bowline.membrane.Controller;
import dev.bowline.membrane.Policy;
import dev.bowline.membrane.Stages;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import org.apache.pekko.actor.DeadLetterSuppression;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.DispatcherSelector;
import org.apache.pekko.actor.typed.javadsl.AbstractBehavior;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.apache.pekko.actor.typed.javadsl.Receive;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The second reader of the log. It hears what each commit changed once that is durable, hands requests to controller
 * actors and reports quiescence. If one of its children dies, so does it.
 */
public final class MembraneActor extends AbstractBehavior<MembraneActor.Command> {
    private static final Logger LOG = LoggerFactory.getLogger(MembraneActor.class);

    public sealed interface Command extends DeadLetterSuppression {}

    /** What one durable commit changed, or what was open at a restart. */
    public record Durable(List<Change> changes) implements Command {}

    /** Whether a deadline that was set in the past has yet to fire. Until it has, there is no quiescence. */
    public record Overdue(boolean remains) implements Command {}

    /** Waits for quiescence, as of the commits that were announced before this. */
    public record Await(QuiescenceWaiter waiter) implements Command {}

    /** Replies, once the commits announced before this are routed, with a thread-safe test of a request's offset. */
    public record FindUnclaimed(Consumer<LongPredicate> reply) implements Command {}

    /** Sends nothing more, and says when no controller has a request in flight. */
    public record Drain(Runnable drained) implements Command {}

    private record Loaded(
            ReadBack asked,
            @Nullable List<JsonObject> data,
            @Nullable Throwable problem) implements Command {}

    private record Defective(OpenRequest request, String reason) implements Command {}

    private final Wiring wiring;
    private final Map<String, ActorRef<ControllerActor.Command>> controllers = new HashMap<>();
    /** What this step has for each controller, to go in one message. */
    private final Map<String, List<ControllerActor.Order>> orders = new HashMap<>();

    private final Outstanding outstanding = new Outstanding();
    private final Switchboard switchboard;
    private boolean hasOverdue;

    /** A membrane over started controllers, with the policy of each by name. */
    public static Behavior<Command> create(Wiring wiring, Router router, Map<String, Policy> policies) {
        return Behaviors.setup(context -> new MembraneActor(context, wiring, router, policies));
    }

    private MembraneActor(ActorContext<Command> context, Wiring wiring, Router router, Map<String, Policy> policies) {
        super(context);
        ActorRef<Command> self = context.getSelf();
        this.wiring = wiring;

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
                        Durable.class,
                        durable -> after(
                                () -> Change.withoutOvertaken(durable.changes()).forEach(this::apply)))
                .onMessage(Overdue.class, overdue -> after(() -> hasOverdue = overdue.remains()))
                .onMessage(Await.class, await -> after(() -> outstanding.await(await.waiter())))
                .onMessage(Loaded.class, loaded -> after(() -> onLoaded(loaded)))
                .onMessage(
                        Defective.class, defective -> after(() -> onDefective(defective.request(), defective.reason())))
                .onMessage(FindUnclaimed.class, find -> after(() -> find.reply().accept(switchboard::isUnclaimed)))
                .onMessage(Drain.class, drain -> after(() -> onDrain(drain.drained())))
                .build();
    }

    /** Does the step, routes what can be routed, and then sees who need wait no longer. */
    private Behavior<Command> after(Runnable step) {
        step.run();
        for (ReadBack unread : switchboard.route()) {
            Stages.pipe(
                    wiring.reader().apply(unread),
                    getContext().getSelf(),
                    (data, problem) -> new Loaded(unread, data, problem));
        }
        orders.forEach((name, batch) -> requireNonNull(controllers.get(name)).tell(new ControllerActor.Orders(batch)));
        orders.clear();
        if (!hasOverdue) {
            outstanding.release();
        }
        return this;
    }

    private void apply(Change change) {
        if (change instanceof Change.Opened opened) {
            switchboard.open(opened);
        } else if (change instanceof Change.Closed closed) {
            switchboard.forget(closed.request());
        } else if (change instanceof Change.SendRecorded recorded) {
            switchboard.sendRecorded(recorded.request());
        }
    }

    private void onLoaded(Loaded loaded) {
        switchboard.supply(loaded.asked(), requireNonNullElse(loaded.data(), List.of()));
        if (loaded.data() == null) {
            onDefective(loaded.asked().first(), "it cannot be read back from the journal: " + loaded.problem());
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
