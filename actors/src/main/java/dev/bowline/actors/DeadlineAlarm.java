package dev.bowline.actors;

import dev.bowline.actors.internal.Operation;
import dev.bowline.core.internal.log.Submission;
import dev.bowline.core.internal.step.DeadlineHolds;
import dev.bowline.membrane.AlarmClock;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executor;

/**
 * Wakes an idle machine when its first timer may fire. The step fires timers, ahead of any submission whose horizon has passed
 * them; this only sees to it that one does come. Only the machine actor's thread calls it.
 */
final class DeadlineAlarm {
    /** Someone who waits until the timers that were due at this time have fired. */
    private record Waiter(Instant time, Runnable then) {}

    private final AlarmClock clock;
    private final DeadlineHolds holds;
    private final Inbox inbox;
    private final Executor machineThread;
    private final Deque<Waiter> waiters = new ArrayDeque<>();
    private AlarmClock.Alarm alarm = () -> {};
    private Optional<Instant> next = Optional.empty();

    /** A time that is no earlier than this needs no alarm of its own. */
    private Instant covered = Instant.MAX;

    private boolean stopped;

    DeadlineAlarm(AlarmClock clock, DeadlineHolds holds, Inbox inbox, Executor machineThread) {
        this.clock = clock;
        this.holds = holds;
        this.inbox = inbox;
        this.machineThread = machineThread;
    }

    /** Call after each step, with when its first timer is due. */
    void nextIs(Optional<Instant> due) {
        next = due;
        while (!waiters.isEmpty() && due.map(waiters.element().time()::isBefore).orElse(true)) {
            waiters.remove().then().run();
        }
        set();
    }

    /** As {@link Operation.ReportProgress}. */
    void report(Map<String, Instant> progress) {
        progress.forEach(holds::report);
        holdsMoved();
    }

    void holdsMoved() {
        set();
    }

    /** Runs this once all that was submitted before is durable, and the timers that are due by now have fired. */
    void afterDue(Runnable then) {
        Instant now = clock.now();
        inbox.enqueue(new Submission.Tick(), outcome -> waiters.add(new Waiter(now, then)));
    }

    /** How many wait for a timer that is being held back. */
    int waiters() {
        return waiters.size();
    }

    /** An alarm that turns out to be early is left to ring, since the step that follows sets the next. */
    private void set() {
        Instant time = next.isPresent() ? holds.releaseOf(next.get()) : Instant.MAX;
        if (time.isBefore(covered) && !stopped) {
            alarm.cancel();
            covered = time;
            alarm = clock.set(time, () -> machineThread.execute(this::ring));
        }
    }

    private void ring() {
        if (!stopped) {
            inbox.enqueue(new Submission.Tick(), outcome -> covered = Instant.MAX);
        }
    }

    void stop() {
        stopped = true;
        alarm.cancel();
    }
}
