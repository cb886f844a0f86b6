package dev.bowline.server;

import dev.bowline.actors.Machine;
import dev.bowline.actors.Receipt;
import dev.bowline.core.Emission;
import dev.bowline.core.internal.Fields;
import dev.bowline.core.internal.Limits;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonObject;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** The endpoints that append to a log. Each answers once what it appended is durable. */
record SubmissionApi(ServedMachines machines, Limits limits) {
    List<Endpoint> endpoints() {
        return List.of(
                Endpoint.json("POST", "/api/machines/{id}/facts", this::facts),
                Endpoint.json("POST", "/api/machines/{id}/answers", this::answer),
                Endpoint.json("POST", "/api/machines/{id}/retries", this::retry),
                Endpoint.json("POST", "/api/machines/{id}/cancellations", this::cancel));
    }

    private CompletionStage<JsonObject> facts(ApiRequest call) {
        ServedMachine served = machines.whole(call);
        Machine machine = served.machine();
        List<CompletableFuture<JsonObject>> receipts = new Ingress(served.programme(), limits)
                .read(call.json(), call.header("Idempotency-Key").orElse(null)).stream()
                        .map(batch -> receipt(
                                        machine,
                                        batch.facts().get(0).key(),
                                        machine.emit(batch.id(), batch.facts(), null))
                                .toCompletableFuture())
                        .toList();
        return CompletableFuture.allOf(receipts.toArray(CompletableFuture<?>[]::new))
                .thenApply(done -> {
                    List<JsonObject> all =
                            receipts.stream().map(CompletableFuture::join).toList();
                    return all.size() == 1 ? all.get(0) : JsonObject.of("receipts", JsonArray.copyOf(all));
                });
    }

    private record Target(@Nullable String key, String uid, Json result) {
        static Target of(Fields fields) {
            return new Target(
                    ApiRequest.key(fields), fields.text("uid"), fields.object().path("result"));
        }
    }

    private CompletionStage<JsonObject> answer(ApiRequest call) {
        Machine machine = machines.whole(call).machine();
        Target target = call.fields(List.of("key", "uid", "result"), fields -> {
            if (!fields.object().has("result")) {
                throw new IllegalArgumentException("result is missing");
            }
            return Target.of(fields);
        });
        Emission measured = Emission.fact(target.key(), "answer", JsonObject.of("result", target.result()));
        limits.exceededBy(List.of(measured)).ifPresent(excess -> {
            throw new HttpError(413, excess);
        });
        return receipt(machine, target.key(), machine.respond(target.key(), target.uid(), target.result()));
    }

    private CompletionStage<JsonObject> retry(ApiRequest call) {
        Machine machine = machines.whole(call).machine();
        Target target = call.fields(List.of("key", "uid"), Target::of);
        return receipt(machine, target.key(), machine.retry(target.key(), target.uid()));
    }

    private CompletionStage<JsonObject> cancel(ApiRequest call) {
        Machine machine = machines.whole(call).machine();
        String key = call.fields(List.of("key"), fields -> Optional.ofNullable(ApiRequest.key(fields)))
                .orElse(null);
        return receipt(machine, key, machine.cancel(key));
    }

    private static CompletionStage<JsonObject> receipt(
            Machine machine, @Nullable String key, CompletionStage<Receipt> receipt) {
        String log = machine.partitionOf(key).id();
        return receipt.thenApply(durable -> JsonObject.builder()
                .put("firstOffset", durable.firstOffset())
                .put("count", durable.count())
                .putIfPresent("partition", log.equals(machine.id()) ? null : log)
                .build());
    }
}
