package dev.bowline.actors;

import dev.bowline.actors.internal.Failures;
import dev.bowline.actors.internal.Head;
import dev.bowline.core.Bookmark;
import dev.bowline.core.DamagedJournalException;
import dev.bowline.core.TrimmedException;
import dev.bowline.core.reading.Entry;
import dev.bowline.membrane.AlarmClock;
import dev.bowline.membrane.internal.LogContext;
import io.micrometer.core.instrument.Counter;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;
import org.apache.pekko.Done;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/**
 * One named reader on one log: its threads, its clock and its end. A subclass gives out <i>turns</i>, which run on shared
 * dispatchers, so an idle reader holds no thread. All state is guarded by this object, which no turn holds while it blocks.
 */
abstract class ReaderRun {
    /** About how much heap the facts take that a reader has read and not delivered. */
    static final long HELD_BYTES = 1 << 20;

    /** A position that moves is saved this long afterwards, or once it has moved by this many tuples. */
    private static final Duration SAVE_DELAY = Duration.ofSeconds(1);

    static final long SAVE_TUPLES = 10_000;

    private static final Duration BACKOFF = Duration.ofSeconds(1);
    private static final Duration BACKOFF_MAX = Duration.ofMinutes(1);

    /** From this many failures in a row, which take two minutes, they are logged as errors. */
    private static final int FAILURES_SERIOUS = 8;

    private static final Logger LOG = LoggerFactory.getLogger(ReaderRun.class);

    /** Work that either reads the journal, and is repeated if that fails, or calls the user's code. */
    record Turn(boolean reads, Runnable work) {
        static Turn reading(Runnable work) {
            return new Turn(true, work);
        }

        static Turn calling(Runnable work) {
            return new Turn(false, work);
        }
    }

    /** The user's code. */
    interface Code {
        void run() throws Exception;
    }

    private record Call(Future<?> task, Instant limit) {}

    final NamedReader reader;
    final Setup setup;
    final ReaderPages pages;

    private final Runnable save;
    private final Counter failures;
    private final Map<Object, AlarmClock.Alarm> alarms = new HashMap<>();

    /** Those under way, oldest first. */
    private final List<Call> calls = new ArrayList<>();

    private final CompletableFuture<Done> closed = new CompletableFuture<>();

    /** Null while this process may not be the log's writer. */
    private @Nullable Head head;

    private int turns;
    private long unsaved;
    private boolean awaitsSave;
    private boolean awaitsTimeout;
    private boolean stopped;
    private boolean closing;

    /** {@code save} has its {@link #bookmark} stored soon. */
    ReaderRun(NamedReader reader, Setup setup, Runnable save) {
        this.reader = reader;
        this.setup = setup;
        this.pages = new ReaderPages(setup.journal(), reader);
        this.save = save;
        this.failures = Counter.builder("bowline.reader.failures")
                .description("Calls of a named reader that failed")
                .tags("machine", setup.id(), "reader", reader.name())
                .register(setup.meters().registry());
    }

    /** The next turn, if one may begin. It is called with the lock. */
    abstract @Nullable Turn next(Head head);

    /** Where it is. The sequence is the lowest offset that it still needs. */
    abstract Bookmark bookmark();

    /** How many keys, or batches, failed at their last call. */
    abstract int stuck();

    /** The last turn, once all others have ended. */
    void close() {}

    /** It reads up to this head, or with null begins nothing more for now. */
    final synchronized void follow(@Nullable Head next) {
        head = next;
        wake();
    }

    /** It begins nothing more. The result completes once all that it had begun has ended. */
    final synchronized CompletableFuture<Done> stop() {
        stopped = true;
        alarms.values().forEach(AlarmClock.Alarm::cancel);
        alarms.clear();
        wake();
        return closed;
    }

    /** Stops it, and interrupts its calls. */
    final synchronized void abort() {
        if (!closing) {
            calls.forEach(call -> call.task().cancel(true));
        }
        CompletableFuture<Done> unused = stop();
    }

    final synchronized boolean isRunning() {
        return !stopped;
    }

    private void wake() {
        Optional.ofNullable(begin()).ifPresent(this::launch);
    }

    /** Begins all the turns that it may, but for one that calls, which it gives back. */
    private @Nullable Runnable begin() {
        if (stopped && turns == 0 && !closing) {
            closing = true;
            return () -> {
                close();
                closed.complete(Done.done());
            };
        }
        Runnable kept = null;
        for (Turn turn; !stopped && head != null && (turn = next(head)) != null; ) {
            turns++;
            if (turn.reads()) {
                read(turn.work(), 1);
            } else if (kept == null) {
                kept = turn.work();
            } else {
                launch(turn.work());
            }
        }
        return kept;
    }

    /** A fault of the journal may pass, unless it is damage or a trim. */
    private void read(Runnable work, int attempt) {
        CompletionStage<Void> unused = CompletableFuture.runAsync(work, setup.reading())
                .whenCompleteAsync((done, problem) -> afterRead(work, attempt, problem), quickThreads());
    }

    private synchronized void afterRead(Runnable work, int attempt, @Nullable Throwable problem) {
        Throwable cause = problem == null || stopped ? null : Failures.rootOf(problem);
        if (cause instanceof TrimmedException) {
            halt(cause.getMessage() + ". To go on without what is lost, drop its bookmark and start the machine again");
        } else if (cause instanceof DamagedJournalException) {
            halt(cause.getMessage() + ". Restore a backup");
        } else if (cause != null) {
            failed("to read the journal", attempt, cause, () -> {
                turns++;
                read(work, attempt + 1);
            });
        }
        turns--;
        wake();
    }

    private Executor quickThreads() {
        return setup.launcher().system().executionContext();
    }

    private void launch(Runnable first) {
        try {
            setup.launcher().blocking().execute(() -> work(first));
        } catch (RejectedExecutionException allBusy) {
            after(BACKOFF, () -> launch(first));
        }
    }

    /** A thread goes on to the next call itself, since waking another costs more than a quick one. */
    private void work(Runnable first) {
        for (Runnable work = first; work != null; work = afterCall()) {
            try {
                work.run();
            } catch (RuntimeException | Error e) {
                halt("it crashed: " + e);
            }
        }
    }

    private synchronized @Nullable Runnable afterCall() {
        turns--;
        return begin();
    }

    /** Stops it for the rest of this machine's life. */
    final synchronized void halt(String reason) {
        if (!stopped) {
            LOG.error("machine {}: the reader {} has stopped: {}", setup.id(), reader.name(), reason);
            failures.increment();
            save.run();
            CompletableFuture<Done> unused = stop();
        }
    }

    /** Runs the action with the lock, unless the reader has stopped by then. */
    private void after(Duration delay, Runnable action) {
        if (!stopped) {
            Object token = new Object();
            AlarmClock clock = setup.steadyClock();
            Runnable ring = () -> quickThreads().execute(() -> ring(token, action));
            alarms.put(token, clock.set(clock.now().plus(delay), ring));
        }
    }

    private synchronized void ring(Object token, Runnable action) {
        if (alarms.remove(token) != null) {
            action.run();
            wake();
        }
    }

    /** Says that the position has moved by so many tuples. */
    final synchronized void moved(long tuples) {
        unsaved += tuples;
        if (unsaved >= SAVE_TUPLES) {
            unsaved = 0;
            save.run();
        } else if (!awaitsSave) {
            awaitsSave = true;
            after(SAVE_DELAY, () -> {
                awaitsSave = false;
                unsaved = 0;
                save.run();
            });
        }
    }

    /** Runs the user's code on this thread, and gives what it threw. */
    final Optional<Throwable> call(@Nullable String key, long offset, Code code) {
        CompletableFuture<Optional<Throwable>> thrown = new CompletableFuture<>();
        // A FutureTask interrupts its thread only while it runs.
        FutureTask<Boolean> task = new FutureTask<>(() -> {
            try {
                code.run();
                return thrown.complete(Optional.empty());
            } catch (Throwable e) {
                return thrown.complete(Optional.of(e));
            }
        });
        Call call = watch(task);
        LogContext.run(setup.launcher().id(), key, reader.name() + "@" + offset, task);
        boolean unused = Thread.interrupted();
        synchronized (this) {
            calls.remove(call);
        }
        return thrown.isDone() ? thrown.join() : Optional.of(new InterruptedException("before the call began"));
    }

    private synchronized Call watch(Future<?> task) {
        Call call = new Call(task, setup.steadyClock().now().plus(reader.timeout));
        calls.add(call);
        if (!awaitsTimeout) {
            interruptOverdue();
        }
        return call;
    }

    /** One alarm serves all calls, since a cancelled one stays in the scheduler for seconds. */
    private void interruptOverdue() {
        Instant now = setup.steadyClock().now();
        awaitsTimeout = false;
        for (Call call : calls) {
            if (call.limit().isAfter(now)) {
                awaitsTimeout = true;
                after(Duration.between(now, call.limit()), this::interruptOverdue);
                return;
            } else if (call.task().cancel(true)) {
                LOG.error(
                        "machine {}: a call of the reader {} has lasted {} ms, and is interrupted",
                        setup.id(),
                        reader.name(),
                        reader.timeout.toMillis());
            }
        }
    }

    /** Reports that a call has failed so many times in a row, ever more rarely, and runs {@code retry} after the backoff. */
    final synchronized void failed(String where, int times, Throwable cause, Runnable retry) {
        failures.increment();
        if (Integer.bitCount(times) == 1) {
            LOG.atLevel(times < FAILURES_SERIOUS ? Level.WARN : Level.ERROR)
                    .setCause(cause)
                    .log(
                            "machine {}: the reader {} failed {} (attempt {}), and will try again",
                            setup.id(),
                            reader.name(),
                            where,
                            times);
        }
        Duration backoff = BACKOFF.multipliedBy(1L << Math.min(times - 1, 8));
        after(backoff.compareTo(BACKOFF_MAX) < 0 ? backoff : BACKOFF_MAX, retry);
    }

    final Delivery deliveryOf(Entry fact) {
        return new Delivery(setup.id(), fact.tuple(), fact.time(), fact.trace());
    }
}
