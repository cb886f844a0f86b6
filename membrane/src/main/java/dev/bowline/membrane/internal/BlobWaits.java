package dev.bowline.membrane.internal;

import dev.bowline.core.BlobStore;
import dev.bowline.core.StorageUnavailableException;
import dev.bowline.membrane.AlarmClock;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * Keeps an outage of the blob store from failing requests. A controller's call waits until the store is back, and the time that
 * it spends there is counted, so that its timeouts can leave that out. Thread-safe.
 */
public final class BlobWaits {
    private static final long BACKOFF_MIN_MILLIS = 20;
    private static final long BACKOFF_MAX_MILLIS = 2000;

    private final AlarmClock clock;
    private final Map<String, Stopwatch> stopwatches = new ConcurrentHashMap<>();
    private final CountDownLatch ended = new CountDownLatch(1);

    /** {@code clock} is that of the timeouts. */
    public BlobWaits(AlarmClock clock) {
        this.clock = clock;
    }

    /** The store, as it is lent to this controller. */
    public BlobStore watch(String controller, BlobStore blobs) {
        Stopwatch stopwatch = stopwatchOf(controller);
        return new BlobStore() {
            @Override
            public String put(byte[] content) {
                return patiently(stopwatch, () -> blobs.put(content));
            }

            @Override
            public byte[] get(String digest) {
                return patiently(stopwatch, () -> blobs.get(digest));
            }
        };
    }

    /** The controllers are stopping, so their calls wait no longer. */
    public void end() {
        ended.countDown();
    }

    /** For how long in all this controller has had a call in the store. */
    Duration waited(String controller) {
        return stopwatchOf(controller).total();
    }

    private Stopwatch stopwatchOf(String controller) {
        return stopwatches.computeIfAbsent(controller, name -> new Stopwatch());
    }

    private <T> T patiently(Stopwatch stopwatch, Supplier<T> call) {
        stopwatch.enter();
        try {
            for (long millis = BACKOFF_MIN_MILLIS; ; millis = Math.min(2 * millis, BACKOFF_MAX_MILLIS)) {
                try {
                    return call.get();
                } catch (StorageUnavailableException e) {
                    if (givesUpWithin(millis)) {
                        throw e;
                    }
                }
            }
        } finally {
            stopwatch.leave();
        }
    }

    private boolean givesUpWithin(long millis) {
        try {
            return ended.await(millis, TimeUnit.MILLISECONDS);
        } catch (InterruptedException withdrawn) {
            Thread.currentThread().interrupt();
            return true;
        }
    }

    /** It runs while any call is under way. */
    private final class Stopwatch {
        private int calls;
        private Instant since = Instant.EPOCH;
        private Duration before = Duration.ZERO;

        synchronized void enter() {
            if (calls++ == 0) {
                since = clock.now();
            }
        }

        synchronized void leave() {
            before = calls == 1 ? total() : before;
            calls--;
        }

        synchronized Duration total() {
            return calls == 0 ? before : before.plus(Duration.between(since, clock.now()));
        }
    }
}
