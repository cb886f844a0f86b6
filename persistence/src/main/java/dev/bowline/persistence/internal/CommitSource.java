package dev.bowline.persistence.internal;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** One machine's commits and latest snapshot, for reading. Every method blocks, and is safe to call from any thread. */
public interface CommitSource extends AutoCloseable {
    /** The first few commits of this range, in order: as many as make a reasonable batch, and at least one if any exists. */
    List<CommitStore.Stored> read(long from, long to);

    /** The number of the last commit, though a trim may have removed it; 0 if there has been none. */
    long highest();

    Optional<CommitStore.Stored> loadSnapshot();

    /** For a machine that starts. It throws a {@link dev.bowline.core.DamagedJournalException} if the last commits are known to be lost. */
    default void requireNoLoss() {}

    @Override
    void close();

    /** The commits of this range, read a batch at a time. */
    default Stream<CommitStore.Stored> stream(long from, long to) {
        Stream<List<CommitStore.Stored>> batches =
                Stream.iterate(from > to ? List.of() : read(from, to), batch -> !batch.isEmpty(), batch -> {
                    long last = batch.get(batch.size() - 1).sequence();
                    return last == to ? List.of() : read(last + 1, to);
                });
        return LazyStreams.flatten(batches, List::stream);
    }
}
