package dev.bowline.core.internal.log;

import dev.bowline.core.internal.CorrelationId;
import dev.bowline.core.internal.Row;
import dev.bowline.core.internal.Rows;
import dev.bowline.core.internal.definition.Work;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Lines up each bind's graph requests on each key, and remembers the state that the next one starts from. */
final class SerialRequests {
    private record Id(@Nullable String key, String bindId) {}

    private final Map<Id, Deque<CorrelationId>> lines = new HashMap<>();
    private final Map<Id, JsonObject> states = new HashMap<>();

    private static Id idOf(OpenRequest request) {
        return new Id(request.key(), request.asker().id());
    }

    void join(OpenRequest request) {
        if (request.work() instanceof Work.Graph) {
            lines.computeIfAbsent(idOf(request), id -> new ArrayDeque<>()).add(request.id());
        }
    }

    /** Whether nothing is ahead of it. */
    boolean mayGo(OpenRequest request) {
        Deque<CorrelationId> line = request.work() instanceof Work.Graph ? lines.get(idOf(request)) : null;
        return line == null || line.getFirst().equals(request.id());
    }

    /** Takes an answered request out of its line, and returns the one that may go in its place. */
    @Nullable
    CorrelationId leave(OpenRequest request, Json result) {
        Deque<CorrelationId> line = request.work() instanceof Work.Graph ? lines.get(idOf(request)) : null;
        if (line == null) {
            return null;
        }
        if (!result.path("tick").isNull() && !result.path("state").isNull()) {
            states.put(idOf(request), JsonObject.of("tick", result.path("tick"), "state", result.path("state")));
        }
        boolean wasFirst = mayGo(request);
        line.remove(request.id());
        if (line.isEmpty()) {
            lines.remove(idOf(request));
        }
        return wasFirst ? line.peekFirst() : null;
    }

    JsonObject resume(OpenRequest request) {
        return request.work() instanceof Work.Graph
                ? states.getOrDefault(idOf(request), JsonObject.EMPTY)
                : JsonObject.EMPTY;
    }

    Rows cut() {
        return Rows.of(states, (id, state) -> Row.of("graph", id.key(), id.bindId(), state));
    }

    void restore(Row row) {
        states.put(new Id(row.textOrNull(1), row.text(2)), row.get(3).asObject());
    }
}
