package dev.bowline.membrane.internal.http;

import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Shares an amount of heap among the replies that are being read. Once large replies hold a quarter of it, all but the
 * largest pause, and that one may take the rest. So no reply is refused for the size of another, and one can always end.
 */
final class ReplyBudget {
    /** A reply that takes no more than this never pauses. */
    static final long SMALL = 256 << 10;

    private final long bytes;
    private final Map<Object, Long> held = new HashMap<>();
    private final Map<Object, Runnable> paused = new LinkedHashMap<>();

    ReplyBudget(long bytes) {
        this.bytes = bytes;
    }

    /** The most that one reply may take. */
    long replyMax() {
        return bytes - bytes / 4;
    }

    /** Notes that the reply now takes this much, and lets it read on as soon as there is room. */
    void hold(Object reply, long heap, Runnable readOn) {
        if (heap > SMALL) {
            synchronized (this) {
                held.put(reply, heap);
                if (!hasRoom(reply)) {
                    paused.put(reply, readOn);
                    return;
                }
            }
        }
        readOn.run();
    }

    void release(Object reply) {
        Map<Object, Runnable> resumed;
        synchronized (this) {
            if (held.remove(reply) == null) {
                return;
            }
            paused.remove(reply);
            resumed = new LinkedHashMap<>(paused);
            resumed.keySet().removeIf(other -> !hasRoom(other));
            paused.keySet().removeAll(resumed.keySet());
        }
        resumed.values().forEach(Runnable::run);
    }

    private boolean hasRoom(Object reply) {
        return held.values().stream().mapToLong(Long::longValue).sum() <= bytes / 4
                || Collections.max(held.entrySet(), Map.Entry.comparingByValue())
                        .getKey()
                        .equals(reply);
    }
}
