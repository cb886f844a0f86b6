package dev.bowline.server;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Supplier;

/**
 * Lets costly requests about one subject run one after another, so that together they take the memory of one. Thread-safe.
 */
final class Turns {
    private static final int QUEUED_MAX = 1024;

    private record Line(CompletableFuture<Void> lastEnded, int length) {}

    private final Executor threads;
    private final Map<Object, Line> lines = new HashMap<>();

    Turns(Executor threads) {
        this.threads = threads;
    }

    /** Starts the work once all that came before with an equal subject has ended. */
    synchronized <T> CompletionStage<T> take(Object subject, Supplier<CompletionStage<T>> work) {
        Line line = lines.getOrDefault(subject, new Line(CompletableFuture.completedFuture(null), 0));
        if (line.length() == QUEUED_MAX) {
            throw new HttpError(429, QUEUED_MAX + " requests like this one are waiting their turn");
        }
        CompletableFuture<Void> ended = new CompletableFuture<>();
        lines.put(subject, new Line(ended, line.length() + 1));
        return line.lastEnded().thenComposeAsync(before -> work.get(), threads).whenComplete((answer, failure) -> {
            leave(subject);
            ended.complete(null);
        });
    }

    private synchronized void leave(Object subject) {
        lines.computeIfPresent(
                subject, (same, line) -> line.length() == 1 ? null : new Line(line.lastEnded(), line.length() - 1));
    }
}
