package dev.bowline.server;

import dev.bowline.actors.FactCheck;
import dev.bowline.actors.Machine;
import dev.bowline.actors.Receipt;
import dev.bowline.core.Emission;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonObject;
import dev.bowline.files.FactsFeed;
import dev.bowline.files.Feed;
import dev.bowline.files.JsonFields;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.apache.pekko.http.javadsl.server.AllDirectives;
import org.apache.pekko.http.javadsl.server.Route;
import org.jspecify.annotations.Nullable;

/** The endpoints that append to a log. Each checks its whole body first, and answers once what it appended is durable. */
final class SubmissionApi extends AllDirectives {
    private record Batch(@Nullable String id, List<Emission> facts) {}

    private record Target(@Nullable String key, String uid, Json result) {
        Target(JsonFields fields) {
            this(
                    fields.key(),
                    fields.required("uid", Json::asString),
                    fields.object().path("result"));
        }
    }

    private record Dismissal(@Nullable String key, long offset) {}

    private final ServedMachines machines;
    private final FactCheck check;

    SubmissionApi(ServedMachines machines, FactCheck check) {
        this.machines = machines;
        this.check = check;
    }

    /** Under {@code /api/machines/ID}. */
    Route routes(String id, Handlers on) {
        return concat(
                path("facts", () -> post(() -> on.json(request -> facts(machines.whole(id), request)))),
                path(
                        "answers",
                        () -> post(() ->
                                on.json(request -> answer(machines.whole(id).machine(), request)))),
                path(
                        "retries",
                        () -> post(() ->
                                on.json(request -> retry(machines.whole(id).machine(), request)))),
                path(
                        "dismissals",
                        () -> post(() ->
                                on.json(request -> dismiss(machines.whole(id).machine(), request)))),
                path("cancellations", () -> post(() -> on.json(request -> cancel(machines.whole(id), request)))));
    }

    private CompletionStage<JsonObject> facts(ServedMachine served, ApiRequest request) {
        Machine machine = served.machine();
        List<CompletableFuture<JsonObject>> receipts = batches(served, request).stream()
                .map(batch ->
                        receipt(machine, batch.facts().get(0).key(), machine.emit(batch.id(), batch.facts(), null)))
                .toList();
        return CompletableFuture.allOf(receipts.toArray(CompletableFuture<?>[]::new))
                .thenApply(done -> {
                    List<JsonObject> all =
                            receipts.stream().map(CompletableFuture::join).toList();
                    return all.size() == 1 ? all.get(0) : JsonObject.of("receipts", JsonArray.copyOf(all));
                });
    }

    /** A list is one submission, unless its facts have ids of their own: then each is one. */
    private List<Batch> batches(ServedMachine served, ApiRequest request) {
        Json body = request.json();
        List<Batch> singles = new ArrayList<>();
        for (Json item : body instanceof JsonArray list ? list.items() : List.of(body)) {
            String place = body instanceof JsonArray ? "[" + singles.size() + "]: " : "";
            Feed.Row row = ApiRequest.read(item, place, value -> FactsFeed.row(value, 0));
            HttpError.throwIf(
                    422,
                    FactCheck.mismatch(row.fact().fact(), served.inputs(), true).map(place::concat));
            singles.add(new Batch(row.id(), List.of(row.fact())));
        }
        List<Emission> facts = singles.stream().map(one -> one.facts().get(0)).toList();
        HttpError.throwIf(413, check.excess(facts));
        long withId = singles.stream().filter(one -> one.id() != null).count();
        if (singles.isEmpty()) {
            throw new HttpError(400, "the list holds no facts");
        } else if (withId > 0 && withId < singles.size()) {
            throw new HttpError(400, "give an id to every fact of a list, or to none");
        }
        String sharedId = request.header("Idempotency-Key").orElse(null);
        List<Batch> batches = withId == 0 ? List.of(new Batch(sharedId, facts)) : singles;
        Map<String, Batch> byId = new HashMap<>();
        for (Batch batch : batches) {
            HttpError.throwIf(422, check.refusal(batch.id(), batch.facts()));
            if (batch.id() != null
                    && !byId.computeIfAbsent(batch.id(), id -> batch).equals(batch)) {
                throw new HttpError(422, "two different facts have the id " + batch.id());
            }
        }
        return batches;
    }

    private CompletionStage<JsonObject> answer(Machine machine, ApiRequest request) {
        Target target = request.read(body -> {
            JsonFields fields = JsonFields.of(body, "key", "uid", "result");
            if (!fields.object().has("result")) {
                throw new IllegalArgumentException("result is missing");
            }
            return new Target(fields);
        });
        Emission measured = Emission.fact(target.key(), "answer", JsonObject.of("result", target.result()));
        HttpError.throwIf(413, check.excess(List.of(measured)));
        return receipt(machine, target.key(), machine.respond(target.key(), target.uid(), target.result()));
    }

    private static CompletionStage<JsonObject> retry(Machine machine, ApiRequest request) {
        Target target = request.read(body -> new Target(JsonFields.of(body, "key", "uid")));
        return receipt(machine, target.key(), machine.retry(target.key(), target.uid()));
    }

    private static CompletionStage<JsonObject> dismiss(Machine machine, ApiRequest request) {
        Dismissal failure = request.read(body -> {
            JsonFields fields = JsonFields.of(body, "key", "offset");
            return new Dismissal(fields.key(), fields.required("offset", Json::asLong));
        });
        return receipt(machine, failure.key(), machine.dismiss(failure.key(), failure.offset()));
    }

    private static CompletionStage<JsonObject> cancel(ServedMachine served, ApiRequest request) {
        String key = request.read(
                        body -> Optional.ofNullable(JsonFields.of(body, "key").key()))
                .orElse(null);
        return receipt(served.machine(), key, served.machine().cancel(key));
    }

    private static CompletableFuture<JsonObject> receipt(
            Machine machine, @Nullable String key, CompletionStage<Receipt> receipt) {
        String log = machine.partitionOf(key).id();
        return receipt.toCompletableFuture()
                .thenApply(durable -> JsonObject.builder()
                        .put("firstOffset", durable.firstOffset())
                        .put("count", durable.count())
                        .putIfPresent("partition", log.equals(machine.id()) ? null : log)
                        .build());
    }
}
