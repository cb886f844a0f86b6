package dev.bowline.core.internal.log;

import dev.bowline.core.internal.CorrelationId;
import dev.bowline.core.internal.Row;
import dev.bowline.core.internal.Rows;
import dev.bowline.core.internal.StateSize;
import dev.bowline.core.internal.definition.Work;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Lines up each serial bind's requests on each key, and remembers the state that a graph's next one starts from. */
final class SerialRequests {
    private record Id(@Nullable String key, String bindId) {}

    private record Saved(Id id, JsonObject state) {
        long footprint() {
            return 150 + StateSize.of(id.key()) + state.footprint();
        }
    }

    private final Map<Id, Set<CorrelationId>> lines = new HashMap<>();
    private final KeyedTable<String, Saved> states;

    SerialRequests(StateSize size) {
        this.states = new KeyedTable<>(size, Saved::footprint);
    }

    private static Id idOf(OpenRequest request) {
        return new Id(request.key(), request.asker().id());
    }

    void join(OpenRequest request) {
        if (request.serial()) {
            lines.computeIfAbsent(idOf(request), id -> new LinkedHashSet<>()).add(request.id());
        }
    }

    /** Whether nothing is ahead of it. */
    boolean mayGo(OpenRequest request) {
        Set<CorrelationId> line = request.serial() ? lines.get(idOf(request)) : null;
        return line == null || line.iterator().next().equals(request.id());
    }

    /** Takes an answered request out of its line, and returns the one that may go in its place. */
    @Nullable
    CorrelationId leave(OpenRequest request, Json result) {
        Set<CorrelationId> line = request.serial() ? lines.get(idOf(request)) : null;
        if (line == null) {
            return null;
        }
        if (request.work() instanceof Work.Graph
                && !result.path("tick").isNull()
                && !result.path("state").isNull()) {
            save(idOf(request), JsonObject.of("tick", result.path("tick"), "state", result.path("state")));
        }
        boolean wasFirst = mayGo(request);
        line.remove(request.id());
        if (line.isEmpty()) {
            lines.remove(idOf(request));
        }
        return wasFirst && !line.isEmpty() ? line.iterator().next() : null;
    }

    private void save(Id id, JsonObject state) {
        drop(id);
        states.add(id.key(), id.bindId(), new Saved(id, state));
    }

    private void drop(Id id) {
        states.remove(id.key(), id.bindId());
    }

    /** No bind asks again on a closed key, so it keeps only the states that open requests may yet start from. */
    void closed(@Nullable String key) {
        states.on(key).stream()
                .map(Saved::id)
                .filter(id -> !lines.containsKey(id))
                .forEach(this::drop);
    }

    JsonObject resume(OpenRequest request) {
        Saved saved = request.work() instanceof Work.Graph
                ? states.get(request.key(), request.asker().id())
                : null;
        return saved == null ? JsonObject.EMPTY : saved.state();
    }

    Rows cut() {
        return Rows.of(
                states.all(),
                saved -> Row.of("graph", saved.id().key(), saved.id().bindId(), saved.state()));
    }

    void restore(Row row) {
        save(new Id(row.textOrNull(1), row.text(2)), row.get(3).asObject());
    }
}
