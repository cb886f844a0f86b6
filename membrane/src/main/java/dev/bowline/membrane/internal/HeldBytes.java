package dev.bowline.membrane.internal;

import static java.util.Objects.requireNonNullElse;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The heap that one controller's large requests and answers take, by the offset of their request. All the controllers of the
 * JVM draw on one limit, and each may take no more than it leaves for the others.
 */
final class HeldBytes {
    /** A controller's cap on requests in flight is bound enough for smaller ones. */
    private static final long LARGE_BYTES = 16 << 10;

    private static final AtomicLong HELD_BY_ALL = new AtomicLong();

    private final long limit;
    private final Map<Long, Long> byOffset = new HashMap<>();
    private long total;

    HeldBytes(long limit) {
        this.limit = limit;
    }

    /** There is always room for one, so a controller never waits for another to let go. */
    boolean hasRoomFor(long bytes) {
        return total == 0 || total + bytes <= limit - HELD_BY_ALL.get() - bytes;
    }

    void hold(long offset, long bytes) {
        if (bytes >= LARGE_BYTES) {
            add(bytes - requireNonNullElse(byOffset.put(offset, bytes), 0L));
        }
    }

    void release(long offset) {
        if (total > 0) {
            add(-requireNonNullElse(byOffset.remove(offset), 0L));
        }
    }

    void releaseAll() {
        byOffset.clear();
        add(-total);
    }

    private void add(long bytes) {
        total += bytes;
        HELD_BY_ALL.addAndGet(bytes);
    }
}
