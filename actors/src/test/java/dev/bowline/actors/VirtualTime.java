package dev.bowline.actors;

import dev.bowline.membrane.AlarmClock;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.pekko.actor.Cancellable;
import org.apache.pekko.dispatch.ExecutionContexts;
import scala.concurrent.ExecutionContext;

/** A clock that moves with the timers of a {@link SteppedSystem}, from the epoch. Its alarms ring in the order of their times. */
public final class VirtualTime implements AlarmClock {
    private static final ExecutionContext AT_ONCE = ExecutionContexts.fromExecutor(Runnable::run);

    private final SteppedSystem stepped;
    private final SeededScheduler scheduler;
    private final long startNanos;

    public VirtualTime(SteppedSystem stepped) {
        this.stepped = stepped;
        this.scheduler = (SeededScheduler) stepped.system.classicSystem().scheduler();
        this.startNanos = scheduler.nanos();
    }

    @Override
    public Instant now() {
        return Instant.EPOCH.plusNanos(scheduler.nanos() - startNanos);
    }

    @Override
    public Alarm set(Instant time, Runnable ring) {
        return after(Duration.between(now(), time), ring);
    }

    public Alarm after(Duration span, Runnable ring) {
        Cancellable timer = scheduler.scheduleOnce(span, ring, AT_ONCE);
        return timer::cancel;
    }

    /** Runs the system for so long. Something in it must set a timer every few seconds. */
    public void pass(Duration span) {
        AtomicBoolean over = new AtomicBoolean();
        after(span, () -> over.set(true));
        stepped.runUntil(over::get);
    }
}
