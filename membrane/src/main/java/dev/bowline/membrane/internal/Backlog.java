package dev.bowline.membrane.internal;

import static java.util.Objects.requireNonNull;

import dev.bowline.core.HeapShare;
import dev.bowline.core.json.JsonObject;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Requests that wait their turn, oldest first. Past the first few, they wait without their data, which is read back in batches
 * before their turn comes. If each were read at its turn, a controller that had once fallen behind might never catch up.
 */
final class Backlog {
    private static final long KEPT_BYTES_MAX = Math.min(8 << 20, HeapShare.SUBMISSIONS.bytes() / 4);

    /** There is room for two batches beside what is kept, so that one is read while the other is sent. */
    private static final long BATCH_BYTES = KEPT_BYTES_MAX / 4;

    private final TreeMap<Long, PendingRequest> ready = new TreeMap<>();
    private final TreeMap<Long, PendingRequest> unread = new TreeMap<>();
    private long heldBytes;
    private boolean reading;

    void add(PendingRequest pending) {
        remove(pending.offset());
        keep(heldBytes + bytesOf(pending) <= KEPT_BYTES_MAX || isEmpty() ? pending : pending.withData(null));
    }

    /** Changes the request at this offset, if it is here. */
    void update(long offset, UnaryOperator<PendingRequest> change) {
        Optional.ofNullable(remove(offset)).map(change).ifPresent(this::keep);
    }

    private void keep(PendingRequest pending) {
        heldBytes += bytesOf(pending);
        (pending.data() == null ? unread : ready).put(pending.offset(), pending);
    }

    @Nullable
    PendingRequest remove(long offset) {
        PendingRequest pending = (unread.containsKey(offset) ? unread : ready).remove(offset);
        heldBytes -= pending == null ? 0 : bytesOf(pending);
        return pending;
    }

    boolean has(long offset) {
        return ready.containsKey(offset) || unread.containsKey(offset);
    }

    private boolean isEmpty() {
        return ready.isEmpty() && unread.isEmpty();
    }

    boolean isIdle() {
        return isEmpty() && !reading;
    }

    /** Whether there is an oldest request, and it has its data. */
    boolean hasNext() {
        return !ready.isEmpty() && (unread.isEmpty() || ready.firstKey() < unread.firstKey());
    }

    PendingRequest peek() {
        return ready.firstEntry().getValue();
    }

    PendingRequest take() {
        return requireNonNull(remove(ready.firstKey()));
    }

    /**
     * What to read back now, if anything; then nothing more until {@link #supply}. With no room for a batch, that is only what
     * holds up the rest, such as retries, and no more of it than the caller has places for.
     */
    Optional<ReadBack> startReading(int places) {
        if (reading || unread.isEmpty()) {
            return Optional.empty();
        }
        Stream<PendingRequest> wanted = heldBytes <= KEPT_BYTES_MAX + BATCH_BYTES
                ? unread.values().stream()
                : unread.values().stream()
                        .takeWhile(pending -> pending.offset() < ready.firstKey())
                        .limit(places);
        Optional<ReadBack> asked =
                ReadBack.ofFirst(wanted.map(PendingRequest::request).iterator(), BATCH_BYTES);
        reading = asked.isPresent();
        return asked;
    }

    /** Takes the data of a reading's first few requests, or of none if it failed. */
    void supply(ReadBack asked, List<JsonObject> read) {
        reading = false;
        for (int i = 0; i < read.size(); i++) {
            JsonObject data = read.get(i);
            update(asked.requests().get(i).offset(), pending -> pending.withData(data));
        }
    }

    private static long bytesOf(PendingRequest pending) {
        return pending.data() == null ? 0 : pending.footprint();
    }
}
