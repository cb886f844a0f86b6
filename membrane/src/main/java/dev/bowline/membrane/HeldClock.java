package dev.bowline.membrane;

import dev.bowline.core.internal.Instants;
import java.time.Instant;

/**
 * A clock that stays at one instant, for trying and backtesting. Submissions and deadlines go by it. Unlike with any other
 * clock, the timeouts and backoff of requests go by real time.
 */
public record HeldClock(Instant now) implements AlarmClock {
    /** At a time such as {@code 2030-01-31T09:00:00Z}, or a date's midnight UTC; else an {@link IllegalArgumentException}. */
    public static HeldClock at(String time) {
        return new HeldClock(Instants.parse(time));
    }

    @Override
    public Alarm set(Instant time, Runnable ring) {
        if (!time.isAfter(now)) {
            ring.run();
        }
        return () -> {};
    }
}
