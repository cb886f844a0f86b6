package dev.bowline.core.reading;

import dev.bowline.core.DefinitionId;
import dev.bowline.core.Strategies;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.log.Commit;
import dev.bowline.core.internal.read.Causes;
import dev.bowline.core.internal.read.History;
import dev.bowline.core.internal.step.BareLog;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Finds why a tuple is on a log that is given one tuple at a time. It holds the log in memory, up to that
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
     * @param cut if a trim has removed some of what led directly to it, where the chain breaks off
     */
    public record Step(
            Tuple tuple,
            String label,
            List<Long> causes,
            @Nullable DefinitionId by,
            @Nullable String log,
            @Nullable Place source,
            @Nullable Cut cut) {}

    /** An offset in one partition. */
    public record Place(String log, long offset) {}

    /**
     * Where a trim has cut a chain.
     *
     * @param log in a partitioned machine, the partition that was trimmed
     * @param offset the removed cause, or where the clew, barrier or list behind the tuple began to gather
     * @param firstOffset the first that this log keeps
     */
    public record Cut(@Nullable String log, long offset, long firstOffset) {
        public JsonObject toJson() {
            return JsonObject.builder()
                    .putIfPresent("log", log)
                    .put("offset", offset)
                    .put("firstOffset", firstOffset)
                    .build();
        }
    }

    private final long target;
    private final List<Entry> entries = new ArrayList<>();
    private final Map<Long, Entry> requests = new HashMap<>();
    private final BareLog log;

    public CauseFinder(Strategies strategies, long offset) {
        this.target = offset;
        this.log = new BareLog(strategies, new BareLog.Sink() {
            @Override
            public void commit(Commit commit) {
                commit.entries().forEachOrdered(entries::add);
            }

            @Override
            public void request(Entry entry) {
                requests.put(entry.offset(), entry);
            }
        });
    }

    public void accept(Tuple tuple) {
        if (lacksTarget()) {
            log.accept(tuple);
        }
    }

    /** As {@link LogReader#acceptLine}. */
    public void acceptLine(Json line) {
        if (lacksTarget()) {
            log.acceptLine(line);
        }
    }

    private boolean lacksTarget() {
        return entries.isEmpty() || entries.get(entries.size() - 1).offset() < target;
    }

    /** As {@link Reading#lacksState}. What was derived is then guessed, and a fact that a bind wrote may pass for submitted. */
    public boolean lacksState() {
        return log.lacksState();
    }

    /** The tuple and all that led to it, in log order. It is an {@link IllegalArgumentException} if the log lacks the offset. */
    public List<Step> chain() {
        if (lacksTarget()) {
            log.finish();
        }
        return Causes.chain(History.of(log.firstOffset(), entries, requests), target, Integer.MAX_VALUE);
    }
}
