package dev.bowline.server;

import dev.bowline.actors.Machine;
import dev.bowline.server.internal.index.LiveIndex;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonObject;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/** The endpoints behind the machine view, which answer from each log's index. */
final class IndexApi implements AutoCloseable {
    private static final Duration LONG_POLL = Duration.ofSeconds(20);
    private static final int ROWS_MAX = 1000;
    private static final int KEYS_MAX = 50;

    private final ServedMachines machines;
    private final Function<Machine, LiveIndex> starter;
    private final Map<String, LiveIndex> indexes = new ConcurrentHashMap<>();

    IndexApi(ServedMachines machines, Function<Machine, LiveIndex> starter) {
        this.machines = machines;
        this.starter = starter;
    }

    List<Endpoint> endpoints() {
        return List.of(
                Endpoint.json("GET", "/api/machines/{id}/index", this::progress),
                Endpoint.json("GET", "/api/machines/{id}/index/state", this::state),
                Endpoint.json("GET", "/api/machines/{id}/index/rows", this::rows),
                Endpoint.json("GET", "/api/machines/{id}/index/keys", this::keys),
                Endpoint.json("GET", "/api/machines/{id}/index/causes/{offset}", this::causes));
    }

    private LiveIndex index(ApiRequest call) {
        Machine log = machines.log(call);
        return indexes.computeIfAbsent(log.id(), id -> starter.apply(log));
    }

    private CompletionStage<JsonObject> progress(ApiRequest call) {
        return index(call).progress(call.count("version", -1), LONG_POLL);
    }

    private CompletionStage<JsonObject> state(ApiRequest call) {
        String key = call.query("key").orElse(null);
        long offset = call.count("offset", Long.MAX_VALUE);
        String home = (key == null
                        ? machines.log(call)
                        : machines.whole(call).machine().partitionOf(key))
                .id();
        return index(call).ask(index -> index.state(key, offset).with("partition", home));
    }

    private CompletionStage<JsonObject> rows(ApiRequest call) {
        String key = call.query("key").orElse(null);
        String type = call.query("type").orElse(null);
        long offset = call.count("offset", Long.MAX_VALUE);
        int limit = (int) Math.min(ROWS_MAX, call.count("limit", 100));
        return index(call).ask(index -> index.rows(key, type, offset, limit));
    }

    private CompletionStage<JsonArray> keys(ApiRequest call) {
        String text = call.query("containing").orElse("");
        return index(call).ask(index -> JsonArray.copyOf(index.keys(text, KEYS_MAX)));
    }

    private CompletionStage<JsonObject> causes(ApiRequest call) {
        long offset = ApiRequest.count("the offset", call.segment("offset"));
        return index(call)
                .ask(index -> index.causes(offset)
                        .orElseThrow(() -> new HttpError(404, "the index does not hold offset " + offset)));
    }

    @Override
    public void close() {
        indexes.values().forEach(LiveIndex::close);
    }
}
