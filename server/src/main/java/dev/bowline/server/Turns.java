package dev.bowline.server;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/**
 * Lets costly requests about one subject run one after another, so that together they take the memory of one. A line that has
 * had a turn goes behind the others. Those whose clients have gone are dropped, so the connections bound how many wait.
 * Thread-safe.
 */
final class Turns {
    /** The requests about one subject. Of the lines of one kind, only {@code atOnce} are served at a time. */
    record Line(String kind, Object subject, long atOnce) {
        /** The only line of its kind. */
        Line(String kind) {
            this(kind, "", 1);
        }
    }

    private record Waiter(BooleanSupplier isGone, CompletableFuture<Boolean> served) {}

    private final Executor threads;
    private final Map<Line, Deque<Waiter>> waiting = new LinkedHashMap<>();
    private final Set<Line> running = new HashSet<>();

    Turns(Executor threads) {
        this.threads = threads;
    }

    /** Starts the work when its turn comes, unless its client goes while it waits. */
    synchronized <T> CompletionStage<T> take(Line line, BooleanSupplier isGone, Supplier<CompletionStage<T>> work) {
        // Not the newcomer: a client may close its side once it has asked, and still read an answer that comes at once.
        dropGone();
        CompletableFuture<Boolean> served = new CompletableFuture<>();
        waiting.computeIfAbsent(line, first -> new ArrayDeque<>()).add(new Waiter(isGone, served));
        advance();
        return served.thenComposeAsync(
                isServed -> isServed
                        ? CompletableFuture.completedStage(work)
                                .thenCompose(Supplier::get)
                                .whenComplete((answer, failure) -> leave(line))
                        : CompletableFuture.failedStage(new HttpError(408, "the client left before its turn")),
                threads);
    }

    private synchronized void leave(Line line) {
        running.remove(line);
        Deque<Waiter> rest = waiting.remove(line);
        if (rest != null) {
            waiting.put(line, rest);
        }
        dropGone();
        advance();
    }

    private void dropGone() {
        for (Deque<Waiter> waiters : waiting.values()) {
            waiters.removeIf(
                    waiter -> waiter.isGone().getAsBoolean() && waiter.served().complete(false));
        }
    }

    private void advance() {
        Map<String, Long> busy = running.stream().collect(groupingBy(Line::kind, HashMap::new, counting()));
        waiting.forEach((line, waiters) -> {
            if (!waiters.isEmpty() && busy.getOrDefault(line.kind(), 0L) < line.atOnce() && running.add(line)) {
                busy.merge(line.kind(), 1L, Long::sum);
                waiters.remove().served().complete(true);
            }
        });
        waiting.values().removeIf(Deque::isEmpty);
    }
}
