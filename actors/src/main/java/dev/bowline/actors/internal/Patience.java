package dev.bowline.actors.internal;

import dev.bowline.core.DamagedJournalException;
import dev.bowline.persistence.internal.Outages;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.apache.pekko.actor.typed.ActorSystem;

/**
 * Reads a journal, and outlasts an outage by trying again. No thread waits meanwhile.
 *
 * @param threads where the reading is done, and its result given
 * @param hasEnded whether the machine has ended, after which a fault is final
 * @param retriesMax how many times to try again after a fault that is neither an outage nor damage
 */
public record Patience(
        ActorSystem<?> system, Settings settings, Executor threads, BooleanSupplier hasEnded, int retriesMax) {
    private static final Duration BACKOFF_MAX = Duration.ofSeconds(2);

    /** How long to wait after an outage has failed this many tries in a row. */
    public static Duration backoffAfter(Settings settings, int tries) {
        Duration backoff = settings.backoffAfter(tries);
        return backoff.compareTo(BACKOFF_MAX) < 0 ? backoff : BACKOFF_MAX;
    }

    /** Cancel the result to stop trying. */
    public <T> CompletableFuture<T> read(Supplier<T> reading) {
        CompletableFuture<T> result = new CompletableFuture<>();
        threads.execute(() -> attempt(reading, result, 1, retriesMax));
        return result;
    }

    private <T> void attempt(Supplier<T> reading, CompletableFuture<T> result, int tries, int retriesLeft) {
        if (result.isDone()) {
            return;
        }
        try {
            result.complete(reading.get());
        } catch (RuntimeException | Error e) {
            int left = Outages.isOutage(e) ? retriesLeft : retriesLeft - 1;
            if (left < 0 || e instanceof DamagedJournalException || hasEnded.getAsBoolean()) {
                result.completeExceptionally(e);
                return;
            }
            try {
                system.scheduler()
                        .scheduleOnce(
                                backoffAfter(settings, tries),
                                () -> threads.execute(() -> attempt(reading, result, tries + 1, left)),
                                system.executionContext());
            } catch (IllegalStateException systemEnded) {
                result.completeExceptionally(e);
            }
        }
    }
}
