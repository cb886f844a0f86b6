package dev.bowline.membrane.internal;

import dev.bowline.membrane.AlarmClock;
import java.time.Duration;
import java.time.Instant;
import java.util.function.Supplier;
import org.apache.pekko.actor.Cancellable;
import org.apache.pekko.actor.typed.ActorSystem;
import org.jspecify.annotations.Nullable;

/** The computer's time, with alarms on the actor system's scheduler. */
public final class SystemClock implements AlarmClock {
    /** The scheduler counts elapsed time, and only for months. Looking again each minute follows the wall clock. */
    private static final Duration LEG_MAX = Duration.ofMinutes(1);

    private final ActorSystem<?> system;

    private final Supplier<Instant> time;

    private SystemClock(ActorSystem<?> system, Supplier<Instant> time) {
        this.system = system;
        this.time = time;
    }

    /** The time of day, for what must outlast a restart. */
    public static AlarmClock wall(ActorSystem<?> system) {
        return new SystemClock(system, Instant::now);
    }

    /** A time that nobody can set, for measuring spans. */
    public static AlarmClock monotonic(ActorSystem<?> system) {
        return new SystemClock(system, () -> Instant.EPOCH.plusNanos(System.nanoTime()));
    }

    @Override
    public Instant now() {
        return time.get();
    }

    @Override
    public Alarm set(Instant time, Runnable ring) {
        Waiting waiting = new Waiting(time, ring);
        waiting.run();
        return waiting;
    }

    private final class Waiting implements Alarm, Runnable {
        private final Instant time;
        private final Runnable ring;
        private @Nullable Cancellable leg;
        private boolean cancelled;

        Waiting(Instant time, Runnable ring) {
            this.time = time;
            this.ring = ring;
        }

        @Override
        public synchronized void run() {
            Duration left = Duration.between(now(), time);
            if (cancelled) {
                return;
            } else if (left.isNegative() || left.isZero()) {
                ring.run();
            } else {
                leg = system.scheduler()
                        .scheduleOnce(left.compareTo(LEG_MAX) < 0 ? left : LEG_MAX, this, system.executionContext());
            }
        }

        @Override
        public synchronized void cancel() {
            cancelled = true;
            if (leg != null) {
                leg.cancel();
            }
        }
    }
}
