package dev.bowline.kafka;

import dev.bowline.actors.Feed;
import dev.bowline.core.Emission;
import dev.bowline.core.Trace;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** What has been read from one partition and is yet to be sent, and up to what time there is no more. Not thread-safe. */
final class UnsentRecords {
    /** A record with what was made of it. A bad one has a problem, and an item with no emissions. */
    record Read(
            ConsumerRecord<byte[], byte[]> record,
            Feed.Item item,
            @Nullable String problem,
            long bytes) {}

    /** Good records and where they lead to, or else bad ones, which must be dealt with before anything passes them. */
    record Batch(List<Read> reads, boolean isBad, long next, Instant upTo, long bytes) {}

    /** The partition had no record from this offset on, at that time or later. */
    private record End(long offset, Instant time) {}

    private final ArrayDeque<Read> waiting = new ArrayDeque<>();
    private long bytes;
    private long next;
    private Instant upTo;
    private Instant caughtUpAt = Instant.EPOCH;
    private @Nullable End awaited;
    private boolean hasNews = true;

    /** @param upTo the partition is known to have nothing more from before this time */
    UnsentRecords(long position, Instant upTo) {
        this.next = position;
        this.upTo = upTo;
    }

    Instant upTo() {
        return upTo;
    }

    /** Whether the partition may have records that have not been added. */
    boolean isBehind() {
        return awaited != null || caughtUpAt.equals(Instant.EPOCH);
    }

    Stream<Read> waiting() {
        return waiting.stream();
    }

    long bytes() {
        return bytes;
    }

    /** Gives the heap that this adds. */
    long add(
            ConsumerRecord<byte[], byte[]> record,
            List<Emission> emissions,
            Trace trace,
            @Nullable String problem,
            Instant now) {
        // A timestamp is its producer's word. One from the future says nothing, and the record came after the last end
        // that was reached.
        Instant stamped = Instant.ofEpochMilli(record.timestamp());
        upTo = stamped.isAfter(now) ? upTo : later(stamped, caughtUpAt);
        long size = 0;
        if (problem != null || !emissions.isEmpty()) {
            size = Records.footprint(record);
            for (Emission emission : emissions) {
                size += emission.payload().footprint();
            }
            waiting.add(new Read(record, new Feed.Item(record.offset(), upTo, emissions, trace), problem, size));
            bytes += size;
        }
        reach(record.offset() + 1);
        return size;
    }

    /** All before this offset has been added, but for transactions' markers, aborted records and those that compaction took. */
    void reach(long offset) {
        hasNews |= offset > next;
        next = Math.max(next, offset);
        if (awaited != null && next >= awaited.offset()) {
            hasNews = true;
            caughtUpAt = awaited.time();
            upTo = later(upTo, caughtUpAt);
            awaited = null;
        }
    }

    /** The broker gave this end to a question asked at that time. An end that keeps moving is still reached, since one is awaited at a time. */
    void endsAt(long offset, Instant asked) {
        if (awaited == null || offset <= awaited.offset()) {
            awaited = new End(offset, asked);
        }
        // A feed that is silent holds no deadlines for long, so one that is behind says so again.
        hasNews = true;
        reach(next);
    }

    /** Takes what is to be sent next, if there is anything to say. */
    Optional<Batch> take() {
        boolean isBad = !waiting.isEmpty() && waiting.element().problem() != null;
        List<Read> reads = new ArrayList<>();
        long size = 0;
        while (!waiting.isEmpty() && (waiting.element().problem() != null) == isBad) {
            size += waiting.element().bytes();
            reads.add(waiting.remove());
        }
        bytes -= size;
        Read after = waiting.peek();
        Batch batch = after == null
                ? new Batch(reads, isBad, next, upTo, size)
                : new Batch(reads, isBad, after.item().position(), after.item().time(), size);
        boolean isWorthIt = hasNews;
        hasNews = isBad || after != null;
        return isWorthIt ? Optional.of(batch) : Optional.empty();
    }

    private static Instant later(Instant one, Instant other) {
        return one.isAfter(other) ? one : other;
    }
}
