package dev.bowline.server;

import static java.util.Objects.requireNonNull;

import dev.bowline.files.Bytes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Memory that requests claim as they spend it. When it runs short, claims whose clients have stalled give way. Thread-safe.
 */
final class Room {
    /** What a claim may take without being counted, so that a small request is never shut out. Connections bound the sum. */
    static final int FREE_BYTES = 32 << 10;

    /** A client has stalled once it has taken this long to move so many bytes. */
    private static final Duration STALL = Duration.ofSeconds(1);

    private static final int PROGRESS_BYTES = 64 << 10;

    private final String noun;
    private final String remedy;
    private final long bytesMax;
    private final long claimMax;
    private final LongSupplier nanos;
    private final Set<Claim> counted = new HashSet<>();
    private long used;

    /**
     * @param noun what one claim is for
     * @param remedy what gives more room
     * @param claimMax the most for one claim. One that is alone may pass {@code bytesMax}
     */
    Room(String noun, String remedy, long bytesMax, long claimMax, LongSupplier nanos) {
        this.noun = noun;
        this.remedy = remedy;
        this.bytesMax = bytesMax;
        this.claimMax = claimMax;
        this.nanos = nanos;
    }

    Claim claim() {
        return new Claim();
    }

    /** Refuses what could not fit even alone. */
    void requireFit(long bytes) {
        if (bytes > claimMax) {
            throw new HttpError(
                    413, "the " + noun + " needs more than " + Bytes.inWords(claimMax) + " of memory; " + remedy);
        }
    }

    /** The claims that must give way so that this one can have more, those that have stalled for longest first. */
    private List<Claim> toEvict(Claim asker, long more) {
        long lacking = Math.min(used + more - bytesMax, used - chargeFor(asker.size));
        if (more <= 0 || lacking <= 0) {
            return List.of();
        }
        long now = nanos.getAsLong();
        List<Claim> stalled = counted.stream()
                .filter(other -> !other.equals(asker) && other.drop != null && now - other.movedAt >= STALL.toNanos())
                .sorted(Comparator.comparingLong(other -> other.movedAt - now))
                .toList();
        for (int count = 1; count <= stalled.size(); count++) {
            lacking -= chargeFor(stalled.get(count - 1).size);
            if (lacking <= 0) {
                return stalled.subList(0, count);
            }
        }
        throw new HttpError(
                429, "other requests have the memory that this " + noun + " needs; try again, or " + remedy);
    }

    private static long chargeFor(long size) {
        return Math.max(0, size - FREE_BYTES);
    }

    /** One request's part. */
    final class Claim implements AutoCloseable {
        private long size;
        private long moved;
        private long movedAt;
        private boolean ended;
        private @Nullable Runnable drop;

        /** Takes more, or gives some back. It is a 413 if that can never fit, a 429 if not now, and a 408 once it has ended. */
        void add(long bytes) {
            List<Runnable> drops = new ArrayList<>(0);
            synchronized (Room.this) {
                if (ended) {
                    throw new HttpError(408, "the " + noun + " stalled while other requests needed its memory");
                }
                requireFit(size + bytes);
                for (Claim stalled : toEvict(this, chargeFor(size + bytes) - chargeFor(size))) {
                    drops.add(requireNonNull(stalled.drop));
                    stalled.close();
                }
                moved += Math.abs(bytes);
                if (moved >= PROGRESS_BYTES || size <= FREE_BYTES) {
                    moved = 0;
                    movedAt = nanos.getAsLong();
                }
                resize(size + bytes);
            }
            drops.forEach(Runnable::run);
        }

        private void resize(long next) {
            used += chargeFor(next) - chargeFor(size);
            size = next;
            boolean unused = size > FREE_BYTES ? counted.add(this) : counted.remove(this);
        }

        /** From now on it waits for its client, and may have to give way; {@code drop} then lets go of what it stands for. */
        void awaitClient(Runnable drop) {
            synchronized (Room.this) {
                this.drop = drop;
                movedAt = nanos.getAsLong();
            }
        }

        /** From now on the server is at work on it, and it keeps its part. */
        void keep() {
            synchronized (Room.this) {
                drop = null;
            }
        }

        @Override
        public void close() {
            synchronized (Room.this) {
                ended = true;
                drop = null;
                resize(0);
            }
        }
    }
}
