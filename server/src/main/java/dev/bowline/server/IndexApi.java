package dev.bowline.server;

import dev.bowline.actors.Machine;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonObject;
import dev.bowline.server.internal.index.LiveIndex;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.apache.pekko.http.javadsl.server.AllDirectives;
import org.apache.pekko.http.javadsl.server.Route;

/** The endpoints behind the machine view, which answer from each log's index. */
final class IndexApi extends AllDirectives implements AutoCloseable {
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

    /** Under {@code /api/machines/ID}. */
    Route routes(String id, Handlers on) {
        return pathPrefix(
                "index",
                () -> concat(
                        pathEnd(() -> get(() -> on.json(request -> progress(id, request)))),
                        path("state", () -> get(() -> on.json(request -> state(id, request)))),
                        path("rows", () -> get(() -> on.json(request -> rows(id, request)))),
                        path("keys", () -> get(() -> on.json(request -> keys(id, request)))),
                        pathPrefix(
                                "causes", () -> path(at -> get(() -> on.json(request -> causes(id, at, request)))))));
    }

    private LiveIndex index(String id, ApiRequest request) {
        Machine log = machines.log(id, request);
        return indexes.computeIfAbsent(log.id(), unused -> starter.apply(log));
    }

    private CompletionStage<JsonObject> progress(String id, ApiRequest request) {
        return index(id, request).progress(request.count("version", -1), LONG_POLL);
    }

    private CompletionStage<JsonObject> state(String id, ApiRequest request) {
        String key = request.query("key").orElse(null);
        long offset = request.count("offset", Long.MAX_VALUE);
        String home = (key == null
                        ? machines.log(id, request)
                        : machines.whole(id).machine().partitionOf(key))
                .id();
        return index(id, request).ask(index -> index.state(key, offset).with("partition", home));
    }

    private CompletionStage<JsonObject> rows(String id, ApiRequest request) {
        String key = request.query("key").orElse(null);
        String type = request.query("type").orElse(null);
        long offset = request.count("offset", Long.MAX_VALUE);
        int limit = (int) Math.min(ROWS_MAX, request.count("limit", 100));
        return index(id, request).ask(index -> index.rows(key, type, offset, limit));
    }

    private CompletionStage<JsonArray> keys(String id, ApiRequest request) {
        String text = request.query("containing").orElse("");
        return index(id, request).ask(index -> JsonArray.copyOf(index.keys(text, KEYS_MAX)));
    }

    private CompletionStage<JsonObject> causes(String id, String at, ApiRequest request) {
        long offset = ApiRequest.count("the offset", at);
        return index(id, request)
                .ask(index -> index.causes(offset)
                        .orElseThrow(() -> new HttpError(404, "the index does not hold offset " + offset)));
    }

    @Override
    public void close() {
        indexes.values().forEach(LiveIndex::close);
    }
}
