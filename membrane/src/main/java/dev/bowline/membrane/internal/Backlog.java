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

    void add(PendingRequest errand) {
        remove(errand.offset());
        PendingRequest kept =
                heldBytes + weight(errand) <= HELD_BYTES_MAX || waiting.isEmpty() ? errand : errand.withData(null);
        heldBytes += weight(kept);
        waiting.put(errand.offset(), kept);
    }

    @Nullable
    PendingRequest remove(long offset) {
        PendingRequest errand = waiting.remove(offset);
        heldBytes -= errand == null ? 0 : weight(errand);
        return errand;
    }

    boolean isEmpty() {
        return waiting.isEmpty();
    }

    PendingRequest takeOldest() {
        return requireNonNull(remove(waiting.keySet().iterator().next()));
    }

    private static long weight(PendingRequest errand) {
        return errand.data() == null ? 0 : errand.data().weight();
    }
}
