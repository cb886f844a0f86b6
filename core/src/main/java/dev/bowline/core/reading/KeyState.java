package dev.bowline.core.reading;

import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * All that a machine holds on one key.
 *
 * @param clews for each knot that holds something, its filled slots; of a semantic knot, its state and grade
 * @param seen for each knot with {@code unique_by}, how many values each such slot remembers
 * @param barriers for each bind that holds something, the part of its scope that it has
 * @param timers the deadlines that are running
 * @param schedules those that write on this key
 * @param requests those with no final answer
 * @param failures those that nothing has handled
 * @param closed whether a fact of a {@code closes_on} type has ended the key
 */
public record KeyState(
        Map<String, JsonObject> clews,
        Map<String, Map<String, Integer>> seen,
        Map<String, JsonObject> barriers,
        List<Timer> timers,
        List<Reading.Schedule> schedules,
        List<Reading.Unanswered> requests,
        List<Reading.Failure> failures,
        boolean closed) {

    /** The deadline of a knot's clew. */
    public record Timer(String knotId, Instant due) {}

    /**
     * A knot's clew as a record with a component for each slot that it wants. An empty slot is null there, so its component
     * cannot be a primitive. Nothing if the knot holds nothing on this key.
     *
     * @throws dev.bowline.core.json.JsonException if it does not fit
     */
    public <T> Optional<T> clew(String knotId, Class<T> type) {
        return Optional.ofNullable(clews.get(knotId)).map(slots -> slots.as(type));
    }

    public JsonObject toJson() {
        // Slots may be large, and conversion would copy them.
        JsonObject rest = Json.of(new KeyState(Map.of(), seen, Map.of(), timers, schedules, requests, failures, closed))
                .asObject();
        return rest.with("clews", shared(clews)).with("barriers", shared(barriers));
    }

    private static JsonObject shared(Map<String, JsonObject> byId) {
        JsonObject.Builder object = JsonObject.builder();
        byId.forEach(object::put);
        return object.build();
    }
}
