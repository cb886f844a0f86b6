package dev.bowline.actors.internal;

import java.util.ArrayDeque;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.Executor;

/** Runs tasks in order on another executor, no more than so many at once. Those that wait hold no thread. */
final class LimitedExecutor implements Executor {
    private final Executor threads;
    private final Queue<Runnable> waiting = new ArrayDeque<>();
    private int free;

    LimitedExecutor(Executor threads, int runningMax) {
        this.threads = threads;
        this.free = runningMax;
    }

    @Override
    public void execute(Runnable task) {
        synchronized (this) {
            if (free == 0) {
                waiting.add(task);
                return;
            }
            free--;
        }
        start(task);
    }

    private void start(Runnable task) {
        threads.execute(() -> {
            try {
                task.run();
            } finally {
                next().ifPresent(this::start);
            }
        });
    }

    private synchronized Optional<Runnable> next() {
        free += waiting.isEmpty() ? 1 : 0;
        return Optional.ofNullable(waiting.poll());
    }
}
