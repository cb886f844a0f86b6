package dev.bowline.actors.internal;

import dev.bowline.actors.Machine;
import dev.bowline.core.internal.log.Positions;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.pekko.actor.Cancellable;
import org.apache.pekko.actor.typed.ActorSystem;

/**
 * Keeps some feeds' holds alive, for {@link Machine#attendFeeds}. A log in this JVM is sure to hear when that ends, so it is told only
 * of the beginning and the end. Those of a cluster go by renewals, since this node may die.
 */
final class Attendance implements Cancellable {
    private static final Duration RENEW_EVERY = Duration.ofSeconds(1);

    private final Runnable end;
    private final AtomicBoolean hasEnded = new AtomicBoolean();

    private Attendance(Runnable end) {
        this.end = end;
    }

    static Cancellable begin(Machine machine, String name) {
        String source = Positions.FEED + name;
        if (machine instanceof LogWriter) {
            tell(machine, source, 1);
            return new Attendance(() -> tell(machine, source, -1));
        }
        // Each log is told by itself, so that one which is away silences the feeds on no other.
        Set<Machine> asked = ConcurrentHashMap.newKeySet();
        Runnable renew = () -> machine.partitions().stream()
                .filter(asked::add)
                .forEach(log -> tell(log, source, 0).whenComplete((done, problem) -> asked.remove(log)));
        ActorSystem<?> system = machine.system();
        return system.scheduler().scheduleWithFixedDelay(RENEW_EVERY, RENEW_EVERY, renew, system.executionContext());
    }

    private static CompletionStage<Integer> tell(Machine log, String source, int joining) {
        return ((AbstractMachine) log).ask(new Operation.RenewHolds(source, joining));
    }

    @Override
    public boolean cancel() {
        boolean ends = hasEnded.compareAndSet(false, true);
        if (ends) {
            end.run();
        }
        return ends;
    }

    @Override
    public boolean isCancelled() {
        return hasEnded.get();
    }
}
