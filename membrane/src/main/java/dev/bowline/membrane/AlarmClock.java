package dev.bowline.membrane;

import java.time.Instant;

/** A machine's source of time: for submissions, deadlines, timeouts and backoff. Tests use a {@link ManualClock}. If it is put back, no timeout or backoff lasts longer for that. */
public interface AlarmClock {
    Instant now();

    /** Runs {@code ring}, on any thread, once {@link #now} has reached the time. It must be quick. */
    Alarm set(Instant time, Runnable ring);

    /** An alarm that has been set. */
    interface Alarm {
        void cancel();
    }
}
