package dev.bowline.membrane.internal.http;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.Function;

/** Makes futures that cancel the work behind them, which a plain {@code CompletableFuture} does not. */
public final class Cancellation {
    private Cancellation() {}

    /** What the work comes to. Cancelling that cancels the work. */
    public static <T, R> CompletableFuture<R> handle(
            CompletableFuture<T> work, Function<T, R> onValue, Function<Throwable, R> onFailure) {
        CompletableFuture<R> outcome =
                work.handle((value, problem) -> problem == null ? onValue.apply(value) : onFailure.apply(problem));
        // The result must be a plain future. One made from the HTTP client's aborts the exchange before it counts as
        // cancelled, so the abort's failure could complete it first.
        return cancelling(work, CompletableFuture.completedFuture(null).thenCompose(nothing -> outcome));
    }

    /** The result, which from now on interrupts the work if it is cancelled. */
    // The stage that is dropped only repeats the result.
    @SuppressWarnings("FutureReturnValueIgnored")
    public static <R> CompletableFuture<R> cancelling(Future<?> work, CompletableFuture<R> result) {
        result.whenComplete((value, problem) -> {
            if (result.isCancelled()) {
                work.cancel(true);
            }
        });
        return result;
    }
}
