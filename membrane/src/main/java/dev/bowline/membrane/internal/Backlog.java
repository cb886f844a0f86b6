package dev.bowline.membrane.internal;

import static java.util.Objects.requireNonNull;

import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The requests that wait for one controller, in order of arrival. Past the first few, they wait without their data. */
final class Backlog {
    private static final long HELD_BYTES_MAX = 4 << 20;

    private final Map<Long, PendingRequest> waiting = new LinkedHashMap<>();
    private long heldBytes;

    void add(PendingRequest pending) {
        remove(pending.offset());
        PendingRequest kept =
                heldBytes + weight(pending) <= HELD_BYTES_MAX || waiting.isEmpty() ? pending : pending.withData(null);
        heldBytes += weight(kept);
        waiting.put(pending.offset(), kept);
    }

    @Nullable
    PendingRequest remove(long offset) {
        PendingRequest pending = waiting.remove(offset);
        heldBytes -= pending == null ? 0 : weight(pending);
        return pending;
    }

    boolean isEmpty() {
        return waiting.isEmpty();
    }

    PendingRequest takeOldest() {
        return requireNonNull(remove(waiting.keySet().iterator().next()));
    }

    private static long weight(PendingRequest pending) {
        return pending.data() == null ? 0 : pending.data().weight();
    }
}
