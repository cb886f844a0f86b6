package dev.bowline.persistence.internal;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.util.concurrent.ExecutionError;
import com.google.common.util.concurrent.UncheckedExecutionException;
import java.util.concurrent.ExecutionException;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;

/**
 * What has lately been read from any log, within one limit. The least recently used goes first. Threads that miss the same
 * value share one load, and others do not wait for it.
 */
final class ReadCache {
    private static final int BYTES_EACH = 200;

    enum Part {
        COMMIT,
        FIRST_OFFSET,
        BLOCK
    }

    private record Key(Object log, Part part, long number) {}

    private record Weighed(Object value, long bytes) {}

    private final Cache<Key, Weighed> cache;

    /**
     * The latest commit and block may stay however large they are, so that reading their tuples in turn does not read them
     * again for each; but not once the heap runs short.
     */
    ReadCache(long bytesMax) {
        cache = CacheBuilder.newBuilder()
                // Each segment would have its own order, and only a part of the limit.
                .concurrencyLevel(1)
                .softValues()
                .maximumWeight(bytesMax)
                .weigher((Key key, Weighed held) -> (int) Math.min(BYTES_EACH + held.bytes(), bytesMax / 2))
                .build();
    }

    /** The log is any object that stands for one open log. A value whose size is negative is not kept. */
    @SuppressWarnings("unchecked")
    <T> T get(Object log, Part part, long number, Supplier<T> load, ToLongFunction<T> size) {
        Key key = new Key(log, part, number);
        Weighed held = getOrLoad(key, () -> {
            T value = load.get();
            return new Weighed(value, size.applyAsLong(value));
        });
        if (held.bytes() < 0) {
            cache.invalidate(key);
        }
        return (T) held.value();
    }

    private Weighed getOrLoad(Key key, Supplier<Weighed> load) {
        try {
            return cache.get(key, load::get);
        } catch (ExecutionException | UncheckedExecutionException | ExecutionError e) {
            Throwables.throwIfUnchecked(requireNonNull(e.getCause()));
            throw new IllegalStateException(e);
        }
    }

    void forget(Object log) {
        cache.asMap().keySet().removeIf(key -> key.log().equals(log));
    }
}
