package dev.bowline.actors;

import static java.util.Objects.requireNonNull;

import dev.bowline.core.Emission;
import dev.bowline.core.Trace;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletionStage;
import org.apache.pekko.Done;

/**
 * Writes an ordered source, such as a topic's partition or a table, into a machine exactly once. Each log keeps a bookmark with
 * the source's position, and passes over what it has already, so it does no harm if two processes send the same.
 */
public interface Feed {
    /**
     * One submission.
     *
     * @param position its place in the source, from 0. Positions rise, and may have gaps
     * @param time when the source took it. It meets its keys' deadlines as they stood then
     */
    record Item(long position, Instant time, List<Emission> emissions, Trace trace) {
        public Item {
            requireNonNull(time, "time");
            requireNonNull(trace, "trace");
            emissions = List.copyOf(emissions);
        }
    }

    /** What to do with an item that the machine will never take. */
    @FunctionalInterface
    interface Refusals {
        /** The feed goes past the item once this completes, and fails if this does. A restart may bring the item here again. */
        CompletionStage<?> refused(Item item, String reason);
    }

    /** Where to read the source from: all before this position is durable. */
    long position();

    /**
     * Writes all that the source has from {@link #position} up to {@code next}, and completes when that is durable. It waits out a
     * busy machine and an outage. Send once at a time, and cancel the stage's future to give up.
     *
     * <p>It fails with an {@link IllegalArgumentException} if a log has lost its place, as a restored one has, and with a {@link
     * MachineException} if the machine has ended.
     *
     * @param upTo the source has nothing more from before this time, so deadlines up to it may fire. {@link Instant#MAX} holds none back.
     * Later ones wait until the feed says more, or has been silent and {@linkplain Machine#attendFeeds unattended} for {@code bowline.deadline-hold}
     */
    CompletionStage<Done> send(List<Item> items, long next, Instant upTo, Refusals refusals);
}
