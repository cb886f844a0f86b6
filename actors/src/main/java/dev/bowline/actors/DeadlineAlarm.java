package dev.bowline.actors;

import dev.bowline.core.internal.log.Submission;
import dev.bowline.membrane.AlarmClock;
import java.time.Instant;
import java.util.concurrent.Executor;

/**
 * Wakes an idle machine when its first timer falls due. The step fires timers, ahead of any submission that comes after their
 * time; this only sees to it that one does come. Only the machine actor's thread calls it.
 */
final class DeadlineAlarm {
    private final AlarmClock clock;
    private final Inbox inbox;
    private final Executor machineThread;
    private AlarmClock.Alarm alarm = () -> {};

    /** A time that is no earlier than this needs no alarm of its own. */
    private Instant covered = Instant.MAX;

    private boolean stopped;

    DeadlineAlarm(AlarmClock clock, Inbox inbox, Executor machineThread) {
        this.clock = clock;
        this.inbox = inbox;
        this.machineThread = machineThread;
    }

    /** Call after each step. An alarm that turns out to be early is left to ring, since the step that follows sets the next. */
    void ringBy(Instant due) {
        if (due.isBefore(covered) && !stopped) {
            alarm.cancel();
            covered = due;
            alarm = clock.set(due, () -> machineThread.execute(this::ring));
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
