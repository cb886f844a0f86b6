package dev.bowline.membrane.internal;

import static java.util.Objects.requireNonNullElse;

import java.util.HashMap;
import java.util.Map;

/** The heap that one controller's large requests and answers take, by the offset of their request. */
final class HeldBytes {
    /** Smaller ones take no more than the machine's state counts for their requests, or little more. */
    private static final long LARGE_BYTES = 4096;

    private final Map<Long, Long> byOffset = new HashMap<>();
    private long total;

    /** There is always room for one. */
    boolean hasRoomFor(long bytes, long limit) {
        return total == 0 || total + bytes <= limit;
    }

    void hold(long offset, long bytes) {
        if (bytes >= LARGE_BYTES) {
            total += bytes - requireNonNullElse(byOffset.put(offset, bytes), 0L);
        }
    }

    void release(long offset) {
        if (total > 0) {
            total -= requireNonNullElse(byOffset.remove(offset), 0L);
        }
    }
}
