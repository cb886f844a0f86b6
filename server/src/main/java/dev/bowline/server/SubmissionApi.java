package dev.bowline.server;

import dev.bowline.actors.FactCheck;
import dev.bowline.actors.Intervention;
import dev.bowline.actors.Machine;
import dev.bowline.actors.Receipt;
import dev.bowline.core.Emission;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonObject;
import dev.bowline.files.InputFacts;
import dev.bowline.files.JsonFacts;
import dev.bowline.files.JsonFields;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import org.apache.pekko.http.javadsl.server.AllDirectives;
import org.apache.pekko.http.javadsl.server.Route;
import org.jspecify.annotations.Nullable;

/** The endpoints that append to a log. Each checks its whole body first, and answers once what it appended is durable. */
final class SubmissionApi extends AllDirectives {
    private record Batch(@Nullable String id, List<Emission> facts) {}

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
                path("answers", () -> intervention(id, on, this::answer)),
                path("retries", () -> intervention(id, on, SubmissionApi::retry)),
                path("dismissals", () -> intervention(id, on, SubmissionApi::dismissal)),
                path("cancellations", () -> intervention(id, on, SubmissionApi::cancellation)),
                path("erasures", () -> intervention(id, on, SubmissionApi::erasure)));
    }

    private Route intervention(String id, Handlers on, Function<Json, Intervention> reader) {
        return post(() -> on.json(request -> {
            Machine machine = machines.whole(id).machine();
            Intervention asked = request.read(reader);
            return receipt(machine, asked.key(), machine.intervene(request.idempotencyKey(), asked));
        }));
    }

    private CompletionStage<JsonObject> facts(ServedMachine served, ApiRequest request) {
        Machine machine = served.machine();
        List<Batch> batches = batches(served, request);
        List<CompletableFuture<JsonObject>> receipts = new ArrayList<>();
        machine.tracing()
                .receive("bowline.post", name -> request.header(name).orElse(null))
                .observe(() -> batches.forEach(batch -> receipts.add(
                        receipt(machine, batch.facts().get(0).key(), machine.emit(batch.id(), batch.facts(), null)))));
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
            InputFacts.Row row = ApiRequest.read(item, place, value -> JsonFacts.row(value, 0));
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
        String sharedId = request.idempotencyKey();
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

    private Intervention answer(Json body) {
        JsonFields fields = JsonFields.of(body, "key", "uid", "result");
        Json result = fields.object().get("result");
        if (result == null) {
            throw new IllegalArgumentException("result is missing");
        }
        Intervention answer = new Intervention.Respond(fields.key(), fields.required("uid", Json::asString), result);
        Emission measured = Emission.fact(answer.key(), "answer", JsonObject.of("result", result));
        HttpError.throwIf(413, check.excess(List.of(measured)));
        return answer;
    }

    private static Intervention retry(Json body) {
        JsonFields fields = JsonFields.of(body, "key", "uid");
        return new Intervention.Retry(fields.key(), fields.required("uid", Json::asString));
    }

    private static Intervention dismissal(Json body) {
        JsonFields fields = JsonFields.of(body, "key", "offset");
        return new Intervention.Dismiss(fields.key(), fields.required("offset", Json::asLong));
    }

    private static Intervention cancellation(Json body) {
        return new Intervention.Cancel(JsonFields.of(body, "key").key());
    }

    private static Intervention erasure(Json body) {
        String key = JsonFields.of(body, "key").key();
        if (key == null) {
            throw new IllegalArgumentException("key must not be null: an erasure names one key");
        }
        return new Intervention.Forget(key);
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
