package dev.bowline.server;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Ticker;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import java.util.function.ToLongFunction;

/** Keeps values by id, and forgets the least recently used once they weigh too much. Thread-safe. */
final class RecentValues<T> {
    private static final int BYTES_EACH_MIN = 4096;

    private final String noun;
    private final Cache<String, T> cache;
    private final ToLongFunction<T> weight;

    RecentValues(String noun, int bytesMax, ToLongFunction<T> bytes, Ticker clock) {
        this.noun = noun;
        weight = value -> Math.min(bytesMax, Math.max(BYTES_EACH_MIN, bytes.applyAsLong(value)));
        cache = Caffeine.newBuilder()
                .executor(Runnable::run)
                // Nothing expires, but this has it note each use, to within a second.

                .expireAfterAccess(ChronoUnit.CENTURIES.getDuration())
                .ticker(clock)
                .maximumWeight(bytesMax)
                .weigher((String id, T value) -> (int) weight.applyAsLong(value))
                .build();
    }

    /** The newest is kept, whatever it weighs. Room is made first, as a full cache would turn it away as seldom used. */
    synchronized String put(String id, T value) {
        cache.invalidate(id);
        cache.cleanUp();
        var size = cache.policy().eviction().orElseThrow();
        while (size.weightedSize().orElseThrow() + weight.applyAsLong(value) > size.getMaximum()) {
            cache.invalidateAll(
                    cache.policy().expireAfterAccess().orElseThrow().oldest(1).keySet());
        }
        cache.put(id, value);
        return id;
    }

    synchronized T get(String id) {
        return Optional.ofNullable(cache.getIfPresent(id))
                .orElseThrow(() -> new HttpError(410, "the server does not hold that " + noun + " any more"));
    }
}
