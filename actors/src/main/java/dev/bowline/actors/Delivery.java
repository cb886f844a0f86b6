package dev.bowline.actors;

import dev.bowline.core.Fact;
import dev.bowline.core.Trace;
import dev.bowline.core.Tuple;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A durable fact, as a {@link NamedReader} gets it. Its log and offset are the same each time that it is delivered.
 *
 * @param log the machine's id, or that of the partition
 * @param time when the submission behind it was accepted
 * @param trace that of the submission
 */
public record Delivery(String log, Tuple tuple, Instant time, Trace trace) {
    public @Nullable String key() {
        return tuple.key();
    }

    public Fact fact() {
        return tuple.fact();
    }

    public long offset() {
        return tuple.offset();
    }
}
