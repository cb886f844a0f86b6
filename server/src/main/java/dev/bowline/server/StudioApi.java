package dev.bowline.server;

import dev.bowline.actors.Machine;
import dev.bowline.actors.MachineException;
import dev.bowline.core.Tuple;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.reading.Entry;
import dev.bowline.membrane.Stages;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.http.javadsl.server.AllDirectives;
import org.apache.pekko.http.javadsl.server.Route;
import org.apache.pekko.stream.javadsl.Source;
import org.jspecify.annotations.Nullable;

/** The endpoints behind the studio's view of a machine. Each asks one log, and keeps nothing of it. */
final class StudioApi extends AllDirectives {
    private static final int SEARCHED_MAX = 50_000;
    private static final int ROWS_MAX = 1000;
    private static final int KEYS_MAX = 50;
    private static final int CAUSES_MAX = 1000;
    private static final int REPLAYS_MAX = 2;
    private static final Duration DEFECT_WAIT = Duration.ofSeconds(20);

    private final ServedMachines machines;
    private final ActorSystem<?> system;
    private final Semaphore replays = new Semaphore(REPLAYS_MAX);

    /** A wait for quiescence cannot be withdrawn, so all who ask about one log share one. */
    private final Map<String, CompletableFuture<JsonObject>> defects = new ConcurrentHashMap<>();

    StudioApi(ServedMachines machines, ActorSystem<?> system) {
        this.machines = machines;
        this.system = system;
    }

    /** Under {@code /api/machines/ID}. */
    Route routes(String id, Handlers on) {
        return pathPrefix(
                "studio",
                () -> concat(
                        path("overview", () -> get(() -> on.json(request -> overview(id, request, on)))),
                        path("rows", () -> get(() -> on.json(request -> rows(machines.log(id, request), request)))),
                        path("keys", () -> get(() -> on.json(request -> keys(machines.log(id, request), request)))),
                        path("defect", () -> get(() -> on.json(request -> defect(machines.log(id, request))))),
                        pathPrefix(
                                "causes",
                                () -> path(at -> get(() -> on.json(request -> on.inTurn(
                                        new Turns.Line(id + "/causes"),
                                        request,
                                        () -> causes(machines.log(id, request), at))))))));
    }

    private CompletionStage<JsonObject> overview(String id, ApiRequest request, Handlers on) {
        Machine log = machines.log(id, request);
        String key = request.query("key").orElse(null);
        String home = (key == null ? log : machines.whole(id).machine().partitionOf(key)).id();
        long offset = request.count("offset", Entry.NONE);
        return (offset == Entry.NONE
                        ? on.inTurn(Handlers.aboutHistory(id).apply(request), request, () -> present(log, key))
                        : Handlers.limited(
                                replays,
                                REPLAYS_MAX + " past moments are being replayed",
                                () -> HttpError.onBadArgument(413, log.overview(key, offset))
                                        .thenApply(past -> StudioJson.overview(past, null))))
                .thenApply(overview -> overview.with("partition", home));
    }

    private static CompletionStage<JsonObject> present(Machine log, @Nullable String key) {
        return log.overview(key)
                .thenCompose(overview -> StudioJson.needsReading(overview)
                        ? log.explain(key, 1).thenApply(reading -> StudioJson.overview(overview, reading))
                        : CompletableFuture.completedFuture(StudioJson.overview(overview, null)));
    }

    private CompletionStage<JsonObject> rows(Machine log, ApiRequest request) {
        Optional<String> type = request.query("type");
        long limit = Math.min(ROWS_MAX, request.count("limit", 100));
        List<JsonObject> rows = new ArrayList<>();
        Source<Entry, ?> entries = log.backwards(
                request.count("offset", Long.MAX_VALUE), request.query("key").orElse(null));
        return search(entries, entry -> {
                    Tuple tuple = entry.tuple();
                    if (type.isEmpty() || type.get().equals(StudioJson.typeOf(tuple))) {
                        if (rows.size() == limit) {
                            return false;
                        }
                        rows.add(StudioJson.row(tuple, entry.by()));
                    }
                    return true;
                })
                .thenApply(search -> search.toJson().put("rows", rows).build());
    }

    /** The keys that were used last, and where the log starts and ends. */
    private CompletionStage<JsonObject> keys(Machine log, ApiRequest request) {
        String text = request.query("containing").orElse("");
        long limit = Math.min(KEYS_MAX, request.count("limit", KEYS_MAX));
        Set<String> keys = new LinkedHashSet<>();
        return search(log.backwards(Long.MAX_VALUE, null), entry -> {
                    String key = entry.tuple().key();
                    if (key != null && key.contains(text) && !keys.contains(key)) {
                        return keys.size() < limit && keys.add(key);
                    }
                    return true;
                })
                .thenCompose(search -> log.firstOffset()
                        .thenApply(first -> search.toJson()
                                .put("tuples", Math.max(first, search.newest + 1))
                                .put("firstOffset", first)
                                .put("keys", List.copyOf(keys))
                                .build()));
    }

    /** Offers the entries to {@code taker} until it has no room for one, or the bound is reached. */
    private CompletionStage<Search> search(Source<Entry, ?> entries, Predicate<Entry> taker) {
        Search search = new Search();
        return entries.takeWhile(entry -> search.offer(entry, taker))
                .run(system)
                .thenApply(done -> search);
    }

    /** How far a search back through a log has come. */
    private static final class Search {
        long newest = Entry.NONE;
        int searched;

        /** The offset of the first entry that was left out. */
        @Nullable
        Long earlier;

        boolean offer(Entry entry, Predicate<Entry> taker) {
            newest = Math.max(newest, entry.offset());
            if (searched == SEARCHED_MAX || !taker.test(entry)) {
                earlier = entry.offset();
                return false;
            }
            searched++;
            return true;
        }

        JsonObject.Builder toJson() {
            return JsonObject.builder()
                    .put("earlier", earlier)
                    .putIfPresent("gaveUpAfter", earlier != null && searched == SEARCHED_MAX ? searched : null);
        }
    }

    private static CompletionStage<JsonObject> causes(Machine log, String at) {
        return HttpError.onBadArgument(404, log.causes(ApiRequest.count("the offset", at), CAUSES_MAX))
                .thenApply(StudioJson::causes);
    }

    /** A broken controller or a missing credential is not on the log. It is told to whoever awaits quiescence. */
    private CompletionStage<JsonObject> defect(Machine log) {
        return defects.compute(log.id(), (id, last) -> last == null || last.isDone() ? findDefect(log) : last)
                .copy()
                .completeOnTimeout(JsonObject.EMPTY, DEFECT_WAIT.toSeconds(), TimeUnit.SECONDS);
    }

    private static CompletableFuture<JsonObject> findDefect(Machine log) {
        return log.quiescence().toCompletableFuture().handle((done, thrown) -> {
            if (thrown == null) {
                return JsonObject.of("defect", null);
            } else if (Stages.causeOf(thrown) instanceof MachineException failure
                    && failure.problem() == MachineException.Problem.DEFECT) {
                return JsonObject.of("defect", failure.getMessage());
            }
            throw HttpError.of(thrown);
        });
    }
}
