package dev.bowline.actors;

import dev.bowline.core.HeapShare;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/**
 * How much heap one log's state may take. Unless its settings give a size, all the logs of the JVM draw on one share of the
 * heap, and each is sure of a part however much the others hold. Thread-safe.
 */
final class StateRoom {
    /** The logs are together sure of this fraction of the share. */
    private static final int ASSURED_DIVISOR = 4;

    private static final AtomicLong HELD_BY_ALL = new AtomicLong();
    private static final AtomicInteger LOGS = new AtomicInteger();

    private final OptionalLong setting;
    private long held;
    private boolean closed;

    StateRoom(OptionalLong setting) {
        this.setting = setting;
        LOGS.incrementAndGet();
    }

    /** What the logs of this JVM leave unused of their share. */
    static long spare() {
        return HeapShare.STATE.bytes() - HELD_BY_ALL.get();
    }

    synchronized long limit() {
        return setting.orElseGet(
                () -> limit(HeapShare.STATE.bytes(), HELD_BY_ALL.get() - held, Math.max(1, LOGS.get())));
    }

    static long limit(long share, long heldByOthers, int logs) {
        return Math.max(share - heldByOthers, share / ASSURED_DIVISOR / logs);
    }

    /** The log's state now takes this much. */
    synchronized void note(long bytes) {
        if (!closed) {
            HELD_BY_ALL.addAndGet(bytes - held);
            held = bytes;
        }
    }

    synchronized void close() {
        note(0);
        LOGS.addAndGet(closed ? 0 : -1);
        closed = true;
    }
}
