package dev.bowline.kafka;

import static java.util.Objects.requireNonNull;

import dev.bowline.actors.Feed;
import dev.bowline.core.Emission;
import dev.bowline.core.Trace;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** Sends one partition's {@link UnsentRecords} to its feed. Each send starts the next, while the consumer's thread decodes more. Thread-safe. */
final class PartitionFeed {
    private final Feed feed;
    private final DeadLetters deadLetters;
    private final Executor executor;
    private final Consumer<Throwable> failed;
    private final UnsentRecords unsent;
    private @Nullable CompletableFuture<?> sending;
    private List<UnsentRecords.Read> sendingReads = List.of();
    private long sendingBytes;
    private long end;
    private boolean isClosed;

    PartitionFeed(Feed feed, Instant upTo, DeadLetters deadLetters, Executor executor, Consumer<Throwable> failed) {
        this.feed = feed;
        this.deadLetters = deadLetters;
        this.executor = executor;
        this.failed = failed;
        this.unsent = new UnsentRecords(feed.position(), upTo);
    }

    /** All before this offset is durable. */
    long position() {
        return feed.position();
    }

    synchronized long lag() {
        return Math.max(0, end - position());
    }

    synchronized long waitingBytes() {
        return unsent.bytes();
    }

    synchronized long heldBytes() {
        return unsent.bytes() + sendingBytes;
    }

    /** Whether it holds nothing, though its partition may have more. */
    synchronized boolean isHungry() {
        return heldBytes() == 0 && unsent.isBehind();
    }

    /** The partition has nothing from before this time that is not on the log. */
    synchronized Instant earliest() {
        return unwritten().min(Comparator.naturalOrder()).orElse(unsent.upTo());
    }

    /** What it holds may have to wait for the partitions that have not come as far as this. */
    synchronized Instant latest() {
        return unwritten().max(Comparator.naturalOrder()).orElse(Instant.MIN);
    }

    private Stream<Instant> unwritten() {
        long position = position();
        return Stream.concat(sendingReads.stream(), unsent.waiting())
                .map(UnsentRecords.Read::item)
                .filter(item -> item.position() >= position)
                .map(Feed.Item::time);
    }

    /** It goes with the next {@link #send}. Gives the heap that it adds. */
    synchronized long add(
            ConsumerRecord<byte[], byte[]> record,
            List<Emission> emissions,
            Trace trace,
            @Nullable String problem,
            Instant now) {
        return unsent.add(record, emissions, trace, problem, now);
    }

    synchronized void reach(long offset) {
        unsent.reach(offset);
    }

    synchronized void endsAt(long offset, Instant asked) {
        end = offset;
        unsent.endsAt(offset, asked);
        send();
    }

    synchronized void send() {
        if (sending == null && !isClosed) {
            unsent.take().ifPresent(batch -> {
                sendingReads = batch.reads();
                sendingBytes = batch.bytes();
                sending = (batch.isBad() ? reject(batch.reads()) : write(batch)).toCompletableFuture();
                var unused = sending.thenRunAsync(this::sent, executor).exceptionally(this::fail);
            });
        }
    }

    private CompletionStage<?> reject(List<UnsentRecords.Read> reads) {
        // With no dead-letter topic all fail, and the first is the one to name.
        CompletableFuture<?>[] letters = reads.stream()
                .map(read -> deadLetters.send(read.record(), requireNonNull(read.problem())))
                .toArray(CompletableFuture<?>[]::new);
        return letters[0].thenCompose(first -> CompletableFuture.allOf(letters));
    }

    private CompletionStage<?> write(UnsentRecords.Batch batch) {
        List<Feed.Item> items =
                batch.reads().stream().map(UnsentRecords.Read::item).toList();
        return feed.send(items, batch.next(), batch.upTo(), (item, reason) -> {
            int index = Collections.binarySearch(items, item, Comparator.comparingLong(Feed.Item::position));
            return deadLetters.send(batch.reads().get(index).record(), reason);
        });
    }

    private synchronized void sent() {
        sending = null;
        sendingReads = List.of();
        sendingBytes = 0;
        send();
    }

    private synchronized @Nullable Void fail(Throwable problem) {
        if (!isClosed) {
            failed.accept(problem);
        }
        return null;
    }

    /** Gives up the send under way. The partition's next reader starts from the bookmark, wherever that has got to. */
    synchronized void close() {
        isClosed = true;
        if (sending != null) {
            sending.cancel(false);
        }
    }
}
