package dev.bowline.core.internal.log;

import dev.bowline.core.internal.CorrelationId;
import dev.bowline.core.internal.Row;
import dev.bowline.core.internal.Rows;
import dev.bowline.core.internal.StateSize;
import dev.bowline.core.internal.definition.Work;
import dev.bowline.core.internal.waiting.Wait;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Lines up each serial bind's requests on each key, and remembers the state that a graph's next one starts from. */
final class SerialRequests {
    private record Id(@Nullable String key, String bindId) {}

    private record Saved(Id id, JsonObject state) {
        long footprint() {
            return 150 + StateSize.of(id.key()) + state.footprint();
        }
    }

    /** Each request with its offset. */
    private final Map<Id, Map<CorrelationId, Long>> lines = new HashMap<>();

    /** Where a state is to go once the requests up to some offset have had their answers, that offset. */
    private final Map<Id, Long> endings = new HashMap<>();

    private final KeyedTable<String, Saved> states;

    SerialRequests(StateSize size) {
        this.states = new KeyedTable<>(size, Saved::footprint);
    }

    private static Id idOf(OpenRequest request) {
        return new Id(request.key(), request.asker().id());
    }

    void join(OpenRequest request) {
        if (request.serial()) {
            lines.computeIfAbsent(idOf(request), id -> new LinkedHashMap<>()).put(request.id(), request.offset());
        }
    }

    /** Whether nothing is ahead of it. */
    boolean mayGo(OpenRequest request) {
        Map<CorrelationId, Long> line = request.serial() ? lines.get(idOf(request)) : null;
        return line == null || line.keySet().iterator().next().equals(request.id());
    }

    /** Takes an answered request out of its line, and returns the one that may go in its place. */
    @Nullable
    CorrelationId leave(OpenRequest request, Json result) {
        Map<CorrelationId, Long> line = request.serial() ? lines.get(idOf(request)) : null;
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
        Long ending = endings.isEmpty() ? null : endings.get(idOf(request));
        if (ending != null && (line.isEmpty() || line.values().iterator().next() > ending)) {
            endings.remove(idOf(request));
            drop(idOf(request));
        }
        return wasFirst && !line.isEmpty() ? line.keySet().iterator().next() : null;
    }

    private void save(Id id, JsonObject state) {
        drop(id);
        states.add(id.key(), id.bindId(), new Saved(id, state));
    }

    private void drop(Id id) {
        states.remove(id.key(), id.bindId());
    }

    /** The key's states go. {@code open} has its open requests, which may yet start from them. */
    void closed(@Nullable String key, List<Wait<OpenRequest>> open) {
        states.on(key).forEach(saved -> end(saved.id()));
        open.stream()
                .map(Wait::value)
                .filter(request -> request.serial() && request.work() instanceof Work.Graph)
                .map(SerialRequests::idOf)
                .distinct()
                .forEach(this::end);
    }

    /** The states of a bind go, each once the requests that are open now have had their answers. */
    void endAllOf(String bindId) {
        keysOf(bindId).forEach(key -> end(new Id(key, bindId)));
    }

    private void end(Id id) {
        Map<CorrelationId, Long> line = lines.get(id);
        if (line == null) {
            drop(id);
        } else {
            endings.put(id, Collections.max(line.values()));
        }
    }

    /** The keys on which a bind has a state, or a request that will leave one. */
    Set<@Nullable String> keysOf(String bindId) {
        Set<@Nullable String> keys = new HashSet<>();
        Stream.concat(states.all().stream().map(Saved::id), lines.keySet().stream())
                .filter(id -> id.bindId().equals(bindId))
                .forEach(id -> keys.add(id.key()));
        return keys;
    }

    /** Those of a removed bind that had the new id before go first. */
    void rename(String bindId, String next) {
        for (String key : keysOf(bindId)) {
            Id from = new Id(key, bindId);
            Id to = new Id(key, next);
            Optional.ofNullable(lines.remove(from))
                    .ifPresent(line -> lines.computeIfAbsent(to, id -> new LinkedHashMap<>())
                            .putAll(line));
            Optional.ofNullable(endings.remove(from)).ifPresent(offset -> endings.put(to, offset));
            Optional.ofNullable(states.remove(key, bindId)).ifPresent(saved -> save(to, saved.state()));
        }
    }

    JsonObject resume(OpenRequest request) {
        Saved saved = request.work() instanceof Work.Graph
                ? states.get(request.key(), request.asker().id())
                : null;
        return saved == null ? JsonObject.EMPTY : saved.state();
    }

    Rows cut() {
        return Rows.concat(List.of(
                Rows.of(
                        states.all(),
                        saved -> Row.of("graph", saved.id().key(), saved.id().bindId(), saved.state())),
                Rows.of(endings, (id, offset) -> Row.of("ending", id.key(), id.bindId(), offset))));
    }

    void restore(Row row) {
        Id id = new Id(row.textOrNull(1), row.text(2));
        if (row.tag().equals("graph")) {
            save(id, row.get(3).asObject());
        } else {
            endings.put(id, row.number(3));
        }
    }
}
