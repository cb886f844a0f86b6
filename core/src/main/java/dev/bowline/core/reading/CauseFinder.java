package dev.bowline.core.reading;

import dev.bowline.core.DefinitionId;
import dev.bowline.core.Strategies;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.read.Causes;
import dev.bowline.core.internal.read.History;
import dev.bowline.core.internal.step.BareLog;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Finds why a tuple is on a log that is given one tuple at a time, from offset 0. It holds the log in memory, up to that
 * tuple. A running machine or a journal needs no such thing, since it stores causes.
 */
public final class CauseFinder {
    /**
     * A tuple in a chain of causes.
     *
     * @param causes the offsets of the tuples that led directly to it: none if it was submitted
     * @param by as {@link Entry#by}
     * @param log in a partitioned machine, the id of the partition that has the tuple and those causes
     * @param source for a {@code sys.arrived} there, the {@code sys.forwarded} in another partition that led to it
     */
    public record Step(
            Tuple tuple,
            String label,
            List<Long> causes,
            @Nullable DefinitionId by,
            @Nullable String log,
            @Nullable Place source) {}

    /** An offset in one partition. */
    public record Place(String log, long offset) {}

    private final long target;
    private final List<Entry> entries = new ArrayList<>();
    private final BareLog log;

    public CauseFinder(Strategies strategies, long offset) {
        this.target = offset;
        this.log = new BareLog(strategies, wave -> entries.addAll(wave.entries()));
    }

    public void accept(Tuple tuple) {
        if (entries.size() <= target) {
            log.accept(tuple);
        }
    }

    /** The tuple and all that led to it, in log order. It is an {@link IllegalArgumentException} if the log is shorter. */
    public List<Step> chain() {
        log.finish();
        return Causes.chain(History.of(entries), target, Integer.MAX_VALUE);
    }
}
