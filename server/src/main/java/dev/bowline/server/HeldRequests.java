package dev.bowline.server;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/** The requests to one machine that have no answer yet, so that the oldest can be given up in an outage. Thread-safe. */
final class HeldRequests {
    private final Set<CompletableFuture<?>> oldestFirst = new LinkedHashSet<>();

    /** The result of the work, unless it is given up first. The work goes on either way. */
    <T> CompletionStage<T> hold(CompletionStage<T> work) {
        CompletableFuture<T> answer = new CompletableFuture<>();
        synchronized (this) {
            oldestFirst.add(answer);
        }
        work.whenComplete((value, problem) -> {
            boolean unused = problem == null ? answer.complete(value) : answer.completeExceptionally(problem);
        });
        return answer.whenComplete((value, problem) -> release(answer));
    }

    @SuppressWarnings("CollectionUndefinedEquality")
    private synchronized void release(CompletableFuture<?> answer) {
        oldestFirst.remove(answer);
    }

    synchronized int count() {
        return oldestFirst.size();
    }

    /** Answers all but the newest so many with 503. */
    void giveUpAllBut(int kept, String why) {
        List<CompletableFuture<?>> given;
        synchronized (this) {
            given = oldestFirst.stream()
                    .limit(Math.max(0, oldestFirst.size() - kept))
                    .toList();
        }
        HttpError refusal = new HttpError(503, why);
        given.forEach(answer -> answer.completeExceptionally(refusal));
    }
}
