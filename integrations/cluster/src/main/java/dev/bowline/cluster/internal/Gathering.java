package dev.bowline.cluster.internal;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.stream.Stream;

/** Waits for several stages at once. */
final class Gathering {
    private Gathering() {}

    /** Their values, in their order. It fails as soon as one does. */
    static <T> CompletionStage<List<T>> inOrder(Stream<? extends CompletionStage<T>> stages) {
        List<CompletableFuture<T>> each =
                stages.map(CompletionStage::toCompletableFuture).toList();
        CompletableFuture<List<T>> all = CompletableFuture.allOf(each.toArray(CompletableFuture<?>[]::new))
                .thenApply(done -> each.stream().map(CompletableFuture::join).toList());
        for (CompletionStage<T> stage : each) {
            stage.whenComplete((value, problem) -> Optional.ofNullable(problem).ifPresent(all::completeExceptionally));
        }
        return all;
    }
}
