package dev.bowline.server;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import java.util.Optional;
import java.util.function.ToLongFunction;

/** Keeps values by id, and forgets the least recently used once they weigh too much. Thread-safe. */
final class RecentValues<T> {
    private static final int BYTES_EACH_MIN = 4096;

    private final String noun;
    private final Cache<String, T> cache;

    RecentValues(String noun, int bytesMax, ToLongFunction<T> bytes) {
        this.noun = noun;
        cache = CacheBuilder.newBuilder()
                // Each segment would have its own order, and only a part of the limit.
                .concurrencyLevel(1)
                .maximumWeight(bytesMax)
                .weigher((String id, T value) ->
                        (int) Math.min(bytesMax, Math.max(BYTES_EACH_MIN, bytes.applyAsLong(value))))
                .build();
    }

    /** The newest is kept, whatever it weighs. */
    String put(String id, T value) {
        cache.put(id, value);
        return id;
    }

    T get(String id) {
        return Optional.ofNullable(cache.getIfPresent(id))
                .orElseThrow(() -> new HttpError(410, "the server does not hold that " + noun + " any more"));
    }
}
