package dev.bowline.core.internal.log;

import dev.bowline.core.Cause;
import dev.bowline.core.Emission;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.FactTypes;
import dev.bowline.core.internal.Reasons;
import dev.bowline.core.internal.Row;
import dev.bowline.core.internal.processor.CorrelationId;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.json.JsonString;
import org.jspecify.annotations.Nullable;

/**
 * A request that has no final answer. It holds no scope, however large that is: the request can be read back from its
 * commit.
 *
 * @param asker the id of its knot or bind
 * @param writes the fact type of its result; null for an inference or an unfold
 * @param carried what a failure must carry
 * @param attempt how many sends are on record, counting the first
 */
public record OpenRequest(
        long offset,
        CommitStamp origin,
        CorrelationId handle,
        Role role,
        String asker,
        @Nullable String writes,
        @Nullable Json carried,
        Lineage lineage,
        int attempt,
        Standing standing) {

    public enum Role {
        INFERENCE,
        SERVICE,
        /** One bind's graph requests on one key go out in log order, one at a time. */
        GRAPH,
        /** It waits for a caller to answer. */
        CALLER
    }

    /** What must happen before it may be sent. */
    public enum Standing {
        /** Nothing: it has never been sent. */
        NEW,
        /** It was open at a restart, so it may have been sent. */
        RECOVERED,
        /** Someone asked for it to be sent again. */
        RETRIED,
        /** It came from another log, and waits for someone to retry it. */
        HELD
    }

    static OpenRequest of(Tuple tuple, CommitStamp origin, Lineage lineage) {
        JsonObject data = tuple.fact().data();
        boolean inference = tuple.isFact(FactTypes.INFERENCE_REQUEST);
        return new OpenRequest(
                tuple.offset(),
                origin,
                new CorrelationId(tuple.key(), String.valueOf(data.text("uid"))),
                inference ? Role.INFERENCE : serviceRole(data),
                String.valueOf(data.text(inference ? "knotId" : "bindId")),
                data.path("emit").path("writes") instanceof JsonString writes ? writes.value() : null,
                data.get("carried"),
                lineage,
                1,
                origin.imported() ? Standing.HELD : Standing.NEW);
    }

    private static Role serviceRole(JsonObject data) {
        if (data.has("graph")) {
            return Role.GRAPH;
        }
        return "caller".equals(data.text("via")) ? Role.CALLER : Role.SERVICE;
    }

    public @Nullable String key() {
        return handle.key();
    }

    public String uid() {
        return handle.uid();
    }

    public boolean isInference() {
        return role == Role.INFERENCE;
    }

    public String idempotencyKey() {
        return origin.epoch() + "-" + offset;
    }

    public OpenRequest atAttempt(int next) {
        return with(lineage, next, standing);
    }

    OpenRequest with(Lineage nextLineage, int nextAttempt, Standing nextStanding) {
        return new OpenRequest(
                offset, origin, handle, role, asker, writes, carried, nextLineage, nextAttempt, nextStanding);
    }

    /** The fields that join a fact to this request. */
    public JsonObject.Builder correlation() {
        return JsonObject.builder()
                .put(isInference() ? "knotId" : "bindId", asker)
                .put("uid", uid());
    }

    public Emission failure(Cause cause, String reason) {
        JsonObject data = correlation()
                .put("reason", Reasons.of(reason))
                .put("cause", cause.wireName())
                .putIfPresent("carried", carried)
                .build();
        return Emission.fact(key(), isInference() ? FactTypes.INFERENCE_FAILED : FactTypes.SERVICE_FAILED, data);
    }

    Emission redelivery() {
        return Emission.fact(key(), FactTypes.REDELIVERED, mention().with("attempt", attempt + 1));
    }

    Emission retry() {
        return Emission.fact(key(), FactTypes.RETRY, isInference() ? mention().with("knotId", asker) : mention());
    }

    private JsonObject mention() {
        return JsonObject.of("uid", uid(), "request", offset);
    }

    Row toRow(String tag) {
        return Row.of(
                tag,
                offset,
                origin.toJson(),
                key(),
                uid(),
                role.name(),
                asker,
                writes,
                carried,
                JsonArray.of(lineage.root(), lineage.depth(), lineage.ordinal()),
                attempt,
                standing.name());
    }

    static OpenRequest fromRow(Row row) {
        Row lineage = new Row(row.get(9).asArray());
        return new OpenRequest(
                row.number(1),
                CommitStamp.fromJson(row.get(2)),
                new CorrelationId(row.textOrNull(3), row.text(4)),
                Role.valueOf(row.text(5)),
                row.text(6),
                row.textOrNull(7),
                row.get(8).isNull() ? null : row.get(8),
                new Lineage(lineage.number(0), (int) lineage.number(1), (int) lineage.number(2)),
                (int) row.number(10),
                Standing.valueOf(row.text(11)));
    }
}
