package dev.bowline.membrane.internal;

import dev.bowline.membrane.AlarmClock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;

/**
 * A host's clock as a measure of spans. When that is put back, this one stands still for a moment and then goes on; and an
 * alarm that rings is believed, whatever time the clock shows by then. Thread-safe.
 */
public final class SteadyClock implements AlarmClock {
    private final AlarmClock clock;

    /** How far this is ahead of that clock. */
    private Duration ahead = Duration.ZERO;

    private Instant latest = Instant.MIN;

    public SteadyClock(AlarmClock clock) {
        this.clock = clock;
    }

    @Override
    public Instant now() {
        return atLeast(Instant.MIN);
    }

    private synchronized Instant atLeast(Instant time) {
        Instant shown = clock.now();
        latest = Collections.max(List.of(latest, time, shown.plus(ahead)));
        ahead = Duration.between(shown, latest);
        return latest;
    }

    private synchronized Instant asShown(Instant time) {
        atLeast(Instant.MIN);
        return time.minus(ahead);
    }

    @Override
    public Alarm set(Instant time, Runnable ring) {
        return clock.set(asShown(time), () -> {
            atLeast(time);
            ring.run();
        });
    }
}
