package dev.bowline.membrane.internal.http;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class CancellationTest {
    /** As with the JDK's HTTP client, cancelling it or any stage made from it first fails the exchange. */
    private static final class Aborting<T> extends CompletableFuture<T> {
        private final CompletableFuture<?> exchange;

        Aborting() {
            exchange = this;
        }

        Aborting(CompletableFuture<?> exchange) {
            this.exchange = exchange;
        }

        @Override
        public <U> CompletableFuture<U> newIncompleteFuture() {
            return new Aborting<>(exchange);
        }

        @Override
        public boolean cancel(boolean interrupts) {
            exchange.completeExceptionally(new IOException("aborted"));
            return super.cancel(interrupts);
        }
    }

    @Test
    void theFailureThatCancellingCausesDoesNotBecomeTheResult() {
        CompletableFuture<String> work = new Aborting<>();
        CompletableFuture<String> result = Cancellation.handle(work, value -> value, problem -> "broke off");

        result.cancel(true);

        assertThat(result).isCancelled();
        assertThat(work).isCompletedExceptionally();
    }
}
