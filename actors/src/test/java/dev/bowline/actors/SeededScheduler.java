package dev.bowline.actors;

import com.typesafe.config.Config;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import org.apache.pekko.actor.AbstractScheduler;
import org.apache.pekko.actor.Cancellable;
import org.apache.pekko.event.LoggingAdapter;
import scala.concurrent.ExecutionContext;
import scala.concurrent.duration.FiniteDuration;

/**
 * Decides what a {@link SteppedSystem} does next: which runnable task, by a seed, and which of Pekko's timers, by a virtual
 * time. Most tasks run soon and a few lag far behind, as a slow disk or a descheduled thread would.
 */
public final class SeededScheduler extends AbstractScheduler {
    private static final long TASK_NANOS = 10_000;
    /** Backoffs and graces are shorter than this, and are waited for. Pekko's timeouts are longer, and are not. */
    private static final long WAIT_NANOS_MAX = TimeUnit.SECONDS.toNanos(10);

    private record Due(long at, long order, String dispatcher, Runnable work) {}

    private static final Comparator<Due> SOONEST =
            Comparator.comparingLong(Due::at).thenComparingLong(Due::order);

    /** The latest, for whoever must run its tasks before its system can be had. */
    static final AtomicReference<SeededScheduler> MADE = new AtomicReference<>();

    private final TreeSet<Due> tasks = new TreeSet<>(SOONEST);
    private final TreeSet<Due> timers = new TreeSet<>(SOONEST);
    private final Set<String> held = new HashSet<>();
    private SplittableRandom random = new SplittableRandom(0);
    private long added;
    private long now;
    private Thread owner;
    private String intruder;

    /** Pekko calls this. */
    public SeededScheduler(Config config, LoggingAdapter log, ThreadFactory threads) {
        MADE.set(this);
    }

    /** From now on, work that comes from another thread than this one is an error. */
    synchronized void seed(long seed) {
        // The long timeouts of an earlier seed would ring at a moment that depends on which seeds ran before.
        timers.clear();
        random = new SplittableRandom(seed);
        owner = Thread.currentThread();
    }

    synchronized void add(String dispatcher, Runnable task) {
        if (owner != null && !owner.equals(Thread.currentThread())) {
            intruder = Thread.currentThread().getName();
        }
        int lag = random.nextInt(random.nextInt(8) == 0 ? 100 : 4);
        tasks.add(new Due(now + lag * TASK_NANOS, added++, dispatcher, task));
    }

    /** The virtual time, which only differences give a meaning. */
    synchronized long nanos() {
        return now;
    }

    synchronized void hold(String dispatcher, boolean holds) {
        if (holds) {
            held.add(dispatcher);
        } else {
            held.remove(dispatcher);
        }
    }

    /** The tasks of this dispatcher that have yet to run. */
    synchronized long countOn(String dispatcher) {
        return tasks.stream()
                .filter(task -> task.dispatcher().equals(dispatcher))
                .count();
    }

    /** Runs one task or timer, and says whether there was one. */
    boolean runOne() {
        Optional<Runnable> next = takeNext();
        next.ifPresent(Runnable::run);
        return next.isPresent();
    }

    /** Runs one task of this dispatcher, though it is held. */
    void runOneOn(String dispatcher) {
        take(dispatcher::equals).orElseThrow().run();
    }

    private synchronized Optional<Runnable> takeNext() {
        if (intruder != null) {
            throw new AssertionError("the thread " + intruder + " gave work, so no seed decides this run");
        }
        Optional<Runnable> task = isTimerWithin(0) ? Optional.empty() : take(dispatcher -> !held.contains(dispatcher));
        if (task.isPresent() || owner == null || !isTimerWithin(WAIT_NANOS_MAX)) {
            return task;
        }
        now = Math.max(now, timers.first().at());
        return Optional.of(timers.pollFirst().work());
    }

    private boolean isTimerWithin(long nanos) {
        return owner != null && !timers.isEmpty() && timers.first().at() <= now + nanos;
    }

    private synchronized Optional<Runnable> take(Predicate<String> dispatchers) {
        for (Due task : tasks) {
            if (dispatchers.test(task.dispatcher())) {
                tasks.remove(task);
                now += TASK_NANOS;
                return Optional.of(task.work());
            }
        }
        return Optional.empty();
    }

    @Override
    public synchronized Cancellable scheduleOnce(FiniteDuration delay, Runnable work, ExecutionContext context) {
        Due timer = new Due(now + delay.toNanos(), added++, "", () -> context.execute(work));
        timers.add(timer);
        return new Cancellable() {
            private volatile boolean cancelled;

            @Override
            public boolean cancel() {
                synchronized (SeededScheduler.this) {
                    boolean wasSet = timers.remove(timer);
                    cancelled = cancelled || wasSet;
                    return wasSet;
                }
            }

            @Override
            public boolean isCancelled() {
                return cancelled;
            }
        };
    }

    @Override
    @SuppressWarnings("deprecation")
    public Cancellable schedule(FiniteDuration delay, FiniteDuration period, Runnable work, ExecutionContext context) {
        throw new UnsupportedOperationException("a system with a repeating timer is never idle");
    }

    @Override
    public double maxFrequency() {
        return 1e9 / TASK_NANOS;
    }
}
