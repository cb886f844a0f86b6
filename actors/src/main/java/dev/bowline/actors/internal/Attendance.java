package dev.bowline.actors.internal;

import dev.bowline.actors.Machine;
import dev.bowline.core.internal.log.Positions;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.pekko.actor.Cancellable;
import org.apache.pekko.actor.typed.ActorSystem;

/**
 * Keeps some feeds' holds alive, for {@link Machine#attendFeeds}. A log in this JVM is sure to hear when that ends, so it waits to
 * be told. One in a cluster goes by renewals, since this node may die.
 */
final class Attendance implements Cancellable {
    private static final Duration RENEW_EVERY = Duration.ofSeconds(1);

    private final String source;
    private final List<Machine> logs;
    private final Set<Machine> asked = ConcurrentHashMap.newKeySet();
    private final Cancellable renewing;

    private Attendance(Machine machine, String name) {
        this.source = Positions.FEED + name;
        this.logs = machine.partitions();
        ActorSystem<?> system = machine.system();
        this.renewing = system.scheduler()
                .scheduleWithFixedDelay(RENEW_EVERY, RENEW_EVERY, this::renew, system.executionContext());
    }

    static Attendance begin(Machine machine, String name) {
        Attendance attendance = new Attendance(machine, name);
        attendance.tellLocalLog(true);
        return attendance;
    }

    /** Each log is told by itself, so that one which is away silences the feeds on no other. */
    private synchronized void renew() {
        if (!isCancelled()) {
            logs.stream()
                    .filter(asked::add)
                    .forEach(log ->
                            tell(log, log instanceof LogWriter).whenComplete((done, problem) -> asked.remove(log)));
        }
    }

    private void tellLocalLog(boolean untilTold) {
        logs.stream().filter(LogWriter.class::isInstance).forEach(log -> tell(log, untilTold));
    }

    private CompletionStage<Integer> tell(Machine log, boolean untilTold) {
        return ((AbstractMachine) log).ask(new Operation.RenewHolds(source, untilTold));
    }

    @Override
    public synchronized boolean cancel() {
        boolean ends = renewing.cancel();
        if (ends) {
            tellLocalLog(false);
        }
        return ends;
    }

    @Override
    public boolean isCancelled() {
        return renewing.isCancelled();
    }
}
