package dev.bowline.membrane.internal.http;

import static java.util.Comparator.comparingLong;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Shares an amount of heap among the replies that are being read, in equal parts for the endpoints that have large ones. Once
 * an endpoint's replies hold a quarter of its part, all but its largest pause, and that one may take the rest. Only the largest
 * of all may outgrow its part. So no reply is refused for the size of another, and one that fits its part waits for no other
 * endpoint.
 */
final class ReplyBudget {
    /** A reply that takes no more than this never pauses. */
    static final long SMALL = 256 << 10;

    private record Held(Object endpoint, Object reply, long heap) {}

    private final long bytes;
    private final Map<Object, Held> held = new LinkedHashMap<>();
    private final Map<Object, Runnable> paused = new LinkedHashMap<>();

    ReplyBudget(long bytes) {
        this.bytes = bytes;
    }

    /** The most that one reply may take. */
    long replyMax() {
        return bytes - bytes / 4;
    }

    /** Notes that the reply now takes this much, and lets it read on as soon as there is room. */
    void hold(Object endpoint, Object reply, long heap, Runnable readOn) {
        if (heap > SMALL) {
            synchronized (this) {
                held.put(reply, new Held(endpoint, reply, heap));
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
        Held own = requireNonNull(held.get(reply));
        Map<Object, List<Held>> byEndpoint = held.values().stream().collect(groupingBy(Held::endpoint));
        List<Held> siblings = requireNonNull(byEndpoint.get(own.endpoint()));
        long part = bytes / byEndpoint.size();
        return siblings.stream().mapToLong(Held::heap).sum() <= part / 4
                || Collections.max(own.heap() <= part - part / 4 ? siblings : held.values(), comparingLong(Held::heap))
                        .equals(own);
    }
}
