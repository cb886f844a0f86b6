package dev.bowline.membrane.internal;

import dev.bowline.membrane.AlarmClock;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;

/**
 * One controller's way to the threads that may block. A call that ignores its interrupt keeps its thread after its timeout,
 * so a controller with too many such calls gets no more until some return, and the other controllers keep theirs.
 */
public final class ControllerThreads implements Executor {
    static final int STUCK_MAX = 128;

    private final String name;
    private final Executor threads;
    private final AlarmClock clock;
    private final Duration patience;
    private final Map<Thread, Instant> started = new ConcurrentHashMap<>();

    /** A call is stuck once it has run for twice the controller's timeout. */
    public ControllerThreads(String name, Executor threads, AlarmClock clock, Duration timeout) {
        this.name = name;
        this.threads = threads;
        this.clock = clock;
        this.patience = timeout.multipliedBy(2);
    }

    @Override
    public void execute(Runnable task) {
        if (started.size() >= STUCK_MAX) {
            Instant longAgo = clock.now().minus(patience);
            if (started.values().stream()
                            .filter(start -> !start.isAfter(longAgo))
                            .count()
                    >= STUCK_MAX) {
                throw new RejectedExecutionException(name + " was not called: " + STUCK_MAX
                        + " of its calls have run for over twice their timeout, and ignore interrupts");
            }
        }
        threads.execute(() -> {
            started.put(Thread.currentThread(), clock.now());
            try {
                task.run();
            } finally {
                started.remove(Thread.currentThread());
            }
        });
    }
}
