package dev.bowline.server;

import dev.bowline.actors.Health;
import dev.bowline.actors.Machine;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.http.javadsl.server.AllDirectives;
import org.apache.pekko.http.javadsl.server.Route;

/**
 * Answers 503 for a machine of this process that is a standby or has no storage. Such a machine would keep a request waiting for
 * as long as that lasts. Its health is polled, so that a request to one that is ready costs no further message.
 */
final class OutageGate extends AllDirectives implements Gate {
    /** For how many polls in a row the requests that an outage has caught go on waiting. */
    private static final int POLLS_WAITED = 8;

    private final Machine machine;
    private final HeldRequests held = new HeldRequests();
    private final AtomicBoolean isPolling = new AtomicBoolean();
    private final AtomicInteger pollsAway = new AtomicInteger();
    private volatile boolean wasOpen;

    /** It polls until the system ends. */
    OutageGate(Machine machine, ActorSystem<?> system) {
        this.machine = machine;
        system.scheduler().scheduleWithFixedDelay(POLL_EVERY, POLL_EVERY, this::poll, system.executionContext());
    }

    @Override
    public Route guard(Supplier<Route> inner) {
        Supplier<Route> admitted = () -> mapRouteResultFuture(held::hold, inner);
        return wasOpen
                ? admitted.get()
                : onSuccess(
                        look(),
                        log -> isAway(log)
                                ? failWith(new HttpError(503, refusal(log, "Nothing was written")))
                                : admitted.get());
    }

    private CompletionStage<Health.Log> look() {
        return machine.health().thenApply(health -> {
            Health.Log log = health.logs().get(0);
            wasOpen = log.status() == Health.Status.READY;
            return log;
        });
    }

    private void poll() {
        if (isPolling.compareAndSet(false, true)) {
            look().thenAccept(log -> {
                if (!isAway(log)) {
                    pollsAway.set(0);
                } else if (pollsAway.incrementAndGet() > POLLS_WAITED) {
                    held.giveUpAllBut(0, refusal(log, SEND_AGAIN));
                }
                isPolling.set(false);
            });
        }
    }

    private static boolean isAway(Health.Log log) {
        return log.status() == Health.Status.STANDBY || log.status() == Health.Status.UNAVAILABLE;
    }

    private String refusal(Health.Log log, String consequence) {
        String state = log.status() == Health.Status.STANDBY ? " is a standby. " : " is waiting for its storage. ";
        return "the machine " + machine.id() + state + consequence + ". The cause: " + log.reason();
    }
}
