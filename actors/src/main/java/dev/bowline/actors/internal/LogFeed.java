package dev.bowline.actors.internal;

import dev.bowline.actors.Feed;
import dev.bowline.actors.Machine;
import dev.bowline.core.Bookmark;
import dev.bowline.core.Emission;
import dev.bowline.core.internal.log.Positions;
import dev.bowline.core.json.JsonObject;
import dev.bowline.membrane.Stages;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import org.apache.pekko.Done;

/** Sends a feed's items to one log, a batch at a time, until it has them all. A repeat does no harm, so whatever fails is sent again. */
final class LogFeed {
    private static final int BATCH_ITEMS_MIN = 64;
    private static final int BATCH_ITEMS_MAX = 16_384;
    private static final long BACKOFF_MILLIS_MIN = 10;
    private static final long BACKOFF_MILLIS_MAX = 500;

    private final AbstractMachine log;

    /** Where the log is known to be. */
    private volatile Bookmark bookmark;

    private LogFeed(AbstractMachine log, Bookmark bookmark) {
        this.log = log;
        this.bookmark = bookmark;
    }

    static CompletableFuture<LogFeed> open(Machine machine, String name, String identity, long start) {
        AbstractMachine log = (AbstractMachine) machine;
        Bookmark wanted = new Bookmark(Positions.FEED + name, start, JsonObject.of("identity", identity));
        return log.ask(new Operation.SetBookmark(wanted, false))
                .thenApply(found -> {
                    if (!found.place().equals(wanted.place())) {
                        throw new IllegalArgumentException(
                                "the bookmark " + found.source() + " of " + log.id() + " is a position in "
                                        + found.place().text("identity") + ", and not in " + identity
                                        + ". To read this source from its start, drop the bookmark");
                    }
                    return new LogFeed(log, found);
                })
                .toCompletableFuture();
    }

    long position() {
        return bookmark.sequence();
    }

    Optional<String> problemWith(Feed.Item item) {
        return log.blueprint.admission().problemWithFacts(item.emissions());
    }

    /** It gives up once {@code whole} is done, and fails that if it cannot go on. */
    void send(
            List<Feed.Item> items,
            long next,
            Instant upTo,
            Feed.Refusals refusals,
            CompletableFuture<Done> whole,
            Runnable then) {
        Sending sending = new Sending(items, next, upTo, refusals, whole, then);
        sending.after(CompletableFuture.completedStage(sending), Sending::sendBatch);
    }

    /** One send. Each of its steps starts the next, so they never overlap. */
    private final class Sending {
        private final List<Feed.Item> items;
        private final long next;
        private final Instant upTo;
        private final Feed.Refusals refusals;
        private final CompletableFuture<Done> whole;
        private final Runnable then;
        private int first;

        /** All of a batch that follows a refusal is wasted, so batches shrink to what the log takes. */
        private int batchItems = BATCH_ITEMS_MAX;

        private long backoffMillis = BACKOFF_MILLIS_MIN;

        Sending(
                List<Feed.Item> items,
                long next,
                Instant upTo,
                Feed.Refusals refusals,
                CompletableFuture<Done> whole,
                Runnable then) {
            this.items = items;
            this.next = next;
            this.upTo = upTo;
            this.refusals = refusals;
            this.whole = whole;
            this.then = then;
        }

        void sendBatch() {
            Bookmark from = bookmark;
            while (first < items.size() && items.get(first).position() < from.sequence()) {
                first++;
            }
            int end = first;
            for (long bytes = 0;
                    end < items.size() && end - first < batchItems && bytes < Ingress.BATCH_BYTES_MAX;
                    end++) {
                Optional<String> problem = problemWith(items.get(end));
                if (problem.isPresent() && end == first) {
                    refuse(problem.get());
                    return;
                } else if (problem.isPresent()) {
                    break;
                }
                for (Emission emission : items.get(end).emissions()) {
                    bytes += emission.payload().weight();
                }
            }
            Operation.FeedBatch batch = end == items.size()
                    ? new Operation.FeedBatch(from, items.subList(first, end), next, upTo)
                    : new Operation.FeedBatch(
                            from,
                            items.subList(first, end),
                            items.get(end).position(),
                            items.get(end).time());
            after(log.ask(batch), fed -> onFed(fed, batch));
        }

        private void onFed(Operation.BatchResult fed, Operation.FeedBatch batch) {
            bookmark = new Bookmark(bookmark.source(), Math.max(fed.position(), position()), bookmark.place());
            first += fed.taken();
            batchItems = Math.min(BATCH_ITEMS_MAX, BATCH_ITEMS_MIN + 2 * fed.taken());
            if (fed.refusal() != null) {
                refuse(fed.refusal());
            } else if (fed.isWhole() && batch.next() == next) {
                then.run();
            } else if (fed.taken() > 0 || fed.hasWaited()) {
                backoffMillis = BACKOFF_MILLIS_MIN;
                sendBatch();
            } else {
                CompletableFuture<Done> rested = new CompletableFuture<>();
                log.system()
                        .scheduler()
                        .scheduleOnce(
                                Duration.ofMillis(backoffMillis),
                                () -> rested.complete(Done.done()),
                                log.system().executionContext());
                backoffMillis = Math.min(BACKOFF_MILLIS_MAX, 2 * backoffMillis);
                after(rested, done -> sendBatch());
            }
        }

        /** A long run of refusals must not grow the stack. */
        private void refuse(String reason) {
            after(
                    refusals.refused(items.get(first++), reason)
                            .thenApplyAsync(passed -> Done.done(), log.system().executionContext()),
                    passed -> sendBatch());
        }

        <T> void after(CompletionStage<T> stage, Consumer<T> step) {
            stage.thenAccept(value -> {
                        if (!whole.isDone()) {
                            step.accept(value);
                        }
                    })
                    .exceptionally(problem -> {
                        whole.completeExceptionally(Stages.causeOf(problem));
                        return null;
                    });
        }
    }
}
