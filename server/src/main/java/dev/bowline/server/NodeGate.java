package dev.bowline.server;

import dev.bowline.actors.Machine;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.http.javadsl.server.AllDirectives;
import org.apache.pekko.http.javadsl.server.Route;

/**
 * A node of a cluster goes on taking facts for a partition that is away, so that they beat their deadlines. Their requests wait
 * for it, unless too many do: the oldest then get 503, and their facts wait on without them.
 */
final class NodeGate extends AllDirectives implements Gate {
    private final Machine machine;
    private final int heldMax;
    private final HeldRequests held = new HeldRequests();
    private final AtomicBoolean isAsking = new AtomicBoolean();
    private volatile boolean wasAway;

    /** It polls until the system ends. */
    NodeGate(Machine machine, int heldMax, ActorSystem<?> system) {
        this.machine = machine;
        this.heldMax = heldMax;
        system.scheduler().scheduleWithFixedDelay(POLL_EVERY, POLL_EVERY, this::poll, system.executionContext());
    }

    @Override
    public Route guard(Supplier<Route> inner) {
        return mapRouteResultFuture(held::hold, inner);
    }

    /** To learn that a partition is away takes seconds, so the last answer is used meanwhile. */
    private void poll() {
        if ((wasAway || held.count() > heldMax / 2) && isAsking.compareAndSet(false, true)) {
            machine.health().whenComplete((health, problem) -> {
                wasAway = problem != null || !health.ready();
                isAsking.set(false);
            });
        }
        if (wasAway) {
            held.giveUpAllBut(
                    heldMax,
                    "too many requests are waiting for a partition of " + machine.id() + " that is away. "
                            + SEND_AGAIN);
        }
    }
}
