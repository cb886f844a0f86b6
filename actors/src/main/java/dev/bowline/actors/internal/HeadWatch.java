package dev.bowline.actors.internal;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.LongFunction;

/** The streams that wait for one log to grow. All that wait at one commit share one question, and one that ends leaves nothing. */
final class HeadWatch {
    private final LongFunction<CompletionStage<Head>> ask;
    private final Map<Long, Set<CompletableFuture<Head>>> waiting = new HashMap<>();

    /** {@code ask} carries out an {@link Operation.AwaitHeadAfter}. */
    HeadWatch(LongFunction<CompletionStage<Head>> ask) {
        this.ask = ask;
    }

    /** The head once it has passed this commit. Cancel it to stop waiting. */
    CompletableFuture<Head> after(long sequence) {
        CompletableFuture<Head> head = new CompletableFuture<>();
        if (join(sequence, head)) {
            ask.apply(sequence).whenComplete((moved, problem) -> {
                for (CompletableFuture<Head> each : takeAll(sequence)) {
                    boolean unused = problem == null ? each.complete(moved) : each.completeExceptionally(problem);
                }
            });
        }
        CompletionStage<Head> unused = head.whenComplete((moved, problem) -> leave(sequence, head));
        return head;
    }

    /** Whether it is the first to wait there. */
    private synchronized boolean join(long sequence, CompletableFuture<Head> head) {
        boolean first = !waiting.containsKey(sequence);
        waiting.computeIfAbsent(sequence, none -> new LinkedHashSet<>()).add(head);
        return first;
    }

    @SuppressWarnings("CollectionUndefinedEquality")
    private synchronized void leave(long sequence, CompletableFuture<Head> head) {
        Optional.ofNullable(waiting.get(sequence)).ifPresent(all -> all.remove(head));
    }

    private synchronized Set<CompletableFuture<Head>> takeAll(long sequence) {
        return requireNonNull(waiting.remove(sequence));
    }
}
