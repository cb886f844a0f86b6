package dev.bowline.actors;

import dev.bowline.core.Tuple;
import dev.bowline.core.internal.log.Commit;
import dev.bowline.persistence.internal.CommitCodec;
import dev.bowline.persistence.internal.CommitStore;
import dev.bowline.persistence.internal.CommitStore.Stored;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** A journal in memory that outlives the machines that open it, and fails or stalls when told to. Thread-safe. */
public final class MemoryDisk {
    public enum Fault {
        WRITE_LOST,
        WRITE_LANDED,
        READ,
        SNAPSHOT_LOST,
        SNAPSHOT_DAMAGED
    }

    private static final int BATCH = 4;

    private final List<Stored> commits = new ArrayList<>();
    private final List<Stored> snapshots = new ArrayList<>();
    private final List<Tuple> tuples = new ArrayList<>();
    private final Map<Fault, Integer> armed = new EnumMap<>(Fault.class);
    private final List<Fault> struck = new ArrayList<>();
    private Optional<Stored> snapshot = Optional.empty();
    private CompletableFuture<Stored> nextSnapshot = new CompletableFuture<>();
    private Optional<Runnable> refusal = Optional.empty();
    private int commitsDecoded;
    private long lowestRead;
    private int snapshotsLoaded;
    private volatile CompletableFuture<Void> stall = CompletableFuture.completedFuture(null);

    /** The next so many operations that can fail in this way do. */
    public synchronized void arm(Fault fault, int times) {
        armed.put(fault, times);
    }

    /** Every write is lost until the disk is mended. This is run at each. */
    public synchronized void refuseWrites(Runnable refused) {
        refusal = Optional.of(refused);
    }

    public synchronized void mend() {
        refusal = Optional.empty();
        armed.clear();
    }

    /** Every operation waits until the result is run. */
    Runnable stall() {
        CompletableFuture<Void> until = new CompletableFuture<>();
        stall = until;
        return () -> until.complete(null);
    }

    public synchronized List<Fault> struck() {
        return List.copyOf(struck);
    }

    public synchronized List<Tuple> tuples() {
        return List.copyOf(decoded());
    }

    public synchronized int size() {
        return decoded().size();
    }

    private List<Tuple> decoded() {
        for (; commitsDecoded < commits.size(); commitsDecoded++) {
            tuples.addAll(
                    CommitCodec.decode(commits.get(commitsDecoded).bytes()).tuples());
        }
        return tuples;
    }

    public synchronized List<Commit> commits() {
        return commits.stream()
                .map(stored -> CommitCodec.decode(stored.bytes()))
                .toList();
    }

    public synchronized List<Stored> stored() {
        return List.copyOf(commits);
    }

    /** Every snapshot that was ever saved. */
    public synchronized List<Stored> snapshots() {
        return List.copyOf(snapshots);
    }

    synchronized CompletableFuture<Stored> nextSnapshot() {
        return nextSnapshot;
    }

    /** How many machines found a snapshot at their start. */
    synchronized int snapshotsLoaded() {
        return snapshotsLoaded;
    }

    /** The earliest commit that was read since the last {@link #open}. */
    synchronized long lowestRead() {
        return lowestRead;
    }

    public synchronized CommitStore open() {
        lowestRead = Long.MAX_VALUE;
        snapshotsLoaded += snapshot.isPresent() ? 1 : 0;
        return new Connection();
    }

    private boolean strikes(Fault fault) {
        if (armed.getOrDefault(fault, 0) == 0) {
            return false;
        }
        armed.merge(fault, -1, Integer::sum);
        return struck.add(fault);
    }

    private void failIf(Fault fault) {
        if (strikes(fault)) {
            throw new IllegalStateException("the disk failed: " + fault);
        }
    }

    private final class Connection implements CommitStore {
        private boolean closed;

        private <T> T access(Supplier<T> operation) {
            stall.join();
            synchronized (MemoryDisk.this) {
                if (closed) {
                    throw new IllegalStateException("the store is closed");
                }
                return operation.get();
            }
        }

        @Override
        public void append(long sequence, byte[] bytes) {
            access(() -> {
                if (refusal.isPresent()) {
                    refusal.get().run();
                    throw new IllegalStateException("the disk is out");
                }
                failIf(Fault.WRITE_LOST);
                if (sequence != commits.size() + 1) {
                    throw new IllegalStateException("commit " + sequence + " does not follow " + commits.size());
                }
                commits.add(new Stored(sequence, bytes));
                failIf(Fault.WRITE_LANDED);
                return null;
            });
        }

        @Override
        public List<Stored> read(long from, long to) {
            return access(() -> {
                failIf(Fault.READ);
                lowestRead = Math.min(lowestRead, from);
                return commits.stream()
                        .skip(from - 1)
                        .limit(BATCH)
                        .filter(stored -> stored.sequence() <= to)
                        .toList();
            });
        }

        @Override
        public long highest() {
            return access(() -> {
                failIf(Fault.READ);
                return commits.size();
            });
        }

        @Override
        public void saveSnapshot(Stored next) {
            access(() -> {
                failIf(Fault.SNAPSHOT_LOST);
                snapshots.add(next);
                byte[] bytes = next.bytes().clone();
                if (strikes(Fault.SNAPSHOT_DAMAGED)) {
                    bytes[bytes.length / 2] ^= 1;
                }
                snapshot = Optional.of(new Stored(next.sequence(), bytes));
                nextSnapshot.complete(next);
                nextSnapshot = new CompletableFuture<>();
                return null;
            });
        }

        @Override
        public Optional<Stored> loadSnapshot() {
            return access(() -> snapshot);
        }

        @Override
        public void deleteSnapshot() {
            access(() -> snapshot = Optional.empty());
        }

        @Override
        public void close() {
            synchronized (MemoryDisk.this) {
                closed = true;
            }
        }
    }
}
