package dev.bowline.persistence;

import dev.bowline.core.internal.Durations;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/**
 * What a trim removed. For a partitioned machine the counts are sums.
 *
 * @param firstOffset the first that is kept, or the next to be written if none is; the least of them if there are partitions
 * @param heldBy the named readers for which it kept commits that were old enough to go, in alphabetical order
 */
public record Trim(long commits, long tuples, long blobs, long firstOffset, List<String> heldBy) {
    public Trim {
        heldBy = heldBy.stream().distinct().sorted().toList();
    }

    /** A span to keep, written as in a programme though it may be {@code 0s}; or an {@link IllegalArgumentException}. */
    public static Duration span(String text) {
        return Durations.parseFromZero(text);
    }

    /** This and the trim of another partition together. */
    public Trim plus(Trim other) {
        return new Trim(
                commits + other.commits,
                tuples + other.tuples,
                blobs + other.blobs,
                Math.min(firstOffset, other.firstOffset),
                Stream.concat(heldBy.stream(), other.heldBy.stream()).toList());
    }
}
