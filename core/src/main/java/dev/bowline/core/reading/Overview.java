package dev.bowline.core.reading;

import dev.bowline.core.DefinitionId;
import dev.bowline.core.json.JsonObject;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A log at one moment, for a console: on all its keys, or on one.
 *
 * @param tuples the length of the log then
 * @param definitions those in force, in their order; on one key, also those that were sown there and have ended
 * @param types how many tuples there are of each fact type or other kind; of the first 500 types
 * @param waiting the oldest that wait
 * @param state that of the key; null for all keys
 */
public record Overview(
        long tuples,
        List<Defined> definitions,
        Map<String, Long> types,
        Waiting waiting,
        @Nullable KeyState state) {

    /**
     * One knot or bind.
     *
     * @param payload its definition, as the log has it
     * @param acted times that the knot was ready, or that the bind wrote or asked
     * @param lastResult the offset of the bind's latest result, or {@link Entry#NONE}
     * @param waiting how many of its clews, barriers, requests and failures wait
     * @param timers how many of its deadlines run
     */
    public record Defined(
            DefinitionId id,
            JsonObject payload,
            boolean ended,
            long acted,
            long lastResult,
            Map<Waiting.Kind, Integer> waiting,
            int timers) {}
}
