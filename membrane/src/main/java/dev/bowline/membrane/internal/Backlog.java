package dev.bowline.membrane.internal;

import static java.util.Objects.requireNonNull;

import dev.bowline.core.HeapShare;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Requests that wait their turn, oldest first. Past the first few, they wait without their data. */
final class Backlog {
    private static final long HELD_BYTES_MAX = Math.min(8 << 20, HeapShare.SUBMISSIONS.bytes() / 4);

    private final TreeMap<Long, PendingRequest> waiting = new TreeMap<>();
    private long heldBytes;

    void add(PendingRequest pending) {
        remove(pending.offset());
        keep(heldBytes + bytesOf(pending) <= HELD_BYTES_MAX || waiting.isEmpty() ? pending : pending.withData(null));
    }

    /** Changes the request at this offset, if it is here. */
    void update(long offset, UnaryOperator<PendingRequest> change) {
        Optional.ofNullable(remove(offset)).map(change).ifPresent(this::keep);
    }

    private void keep(PendingRequest pending) {
        heldBytes += bytesOf(pending);
        waiting.put(pending.offset(), pending);
    }

    @Nullable
    PendingRequest remove(long offset) {
        PendingRequest pending = waiting.remove(offset);
        heldBytes -= pending == null ? 0 : bytesOf(pending);
        return pending;
    }

    boolean has(long offset) {
        return waiting.containsKey(offset);
    }

    boolean isEmpty() {
        return waiting.isEmpty();
    }

    PendingRequest oldest() {
        return waiting.firstEntry().getValue();
    }

    PendingRequest takeOldest() {
        return requireNonNull(remove(waiting.firstKey()));
    }

    private static long bytesOf(PendingRequest pending) {
        return pending.data() == null ? 0 : pending.footprint();
    }
}
