package dev.bowline.core.internal.log;

import dev.bowline.core.Cause;
import dev.bowline.core.DefinitionId;
import dev.bowline.core.Emission;
import dev.bowline.core.Fact;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.CorrelationId;
import dev.bowline.core.internal.FactTypes;
import dev.bowline.core.internal.Reasons;
import dev.bowline.core.internal.Row;
import dev.bowline.core.internal.definition.Work;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.json.JsonString;
import org.jspecify.annotations.Nullable;

/**
 * A request that has no final answer. It holds no scope, however large that is: the request can be read back from its
 * commit.
 *
 * @param asker its knot or bind
 * @param writes the fact type of its result; null for an inference or an unfold
 * @param carried what a failure must carry
 * @param attempt how many sends are on record, counting the first
 */
public record OpenRequest(
        long offset,
        CommitStamp commit,
        CorrelationId id,
        DefinitionId asker,
        Work work,
        @Nullable String writes,
        @Nullable Json carried,
        Lineage lineage,
        int attempt,
        Standing standing) {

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

    static OpenRequest of(Tuple tuple, DefinitionId asker, CommitStamp commit, Lineage lineage) {
        Fact fact = tuple.fact();
        return new OpenRequest(
                tuple.offset(),
                commit,
                CorrelationId.in(tuple.key(), fact),
                asker,
                asker.namesKnot() ? new Work.Inference() : Work.of(fact.data()),
                fact.data().path("emit").path("writes") instanceof JsonString writes ? writes.value() : null,
                fact.data().get("carried"),
                lineage,
                1,
                commit.imported() ? Standing.HELD : Standing.NEW);
    }

    public @Nullable String key() {
        return id.key();
    }

    public String uid() {
        return id.uid();
    }

    public boolean isInference() {
        return work instanceof Work.Inference;
    }

    public String idempotencyKey() {
        return commit.epoch() + "-" + offset;
    }

    public OpenRequest atAttempt(int next) {
        return with(lineage, next, standing);
    }

    OpenRequest with(Lineage nextLineage, int nextAttempt, Standing nextStanding) {
        return new OpenRequest(
                offset, commit, id, asker, work, writes, carried, nextLineage, nextAttempt, nextStanding);
    }

    /** The fields that join a fact to this request. */
    public JsonObject.Builder correlation() {
        return JsonObject.builder()
                .put(isInference() ? "knotId" : "bindId", asker.id())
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
        return Emission.fact(key(), FactTypes.RETRY, isInference() ? mention().with("knotId", asker.id()) : mention());
    }

    private JsonObject mention() {
        return JsonObject.of("uid", uid(), "request", offset);
    }

    Json toJson() {
        return JsonArray.of(
                offset,
                commit.toJson(),
                key(),
                uid(),
                asker.name(),
                work.toJson(),
                writes,
                carried,
                JsonArray.of(lineage.root(), lineage.depth(), lineage.ordinal()),
                attempt,
                standing.name());
    }

    static OpenRequest fromJson(Json json) {
        Row row = new Row(json.asArray());
        Row lineage = new Row(row.get(8).asArray());
        DefinitionId asker = new DefinitionId(row.text(4));
        return new OpenRequest(
                row.number(0),
                CommitStamp.fromJson(row.get(1)),
                new CorrelationId(row.textOrNull(2), row.text(3)),
                asker,
                asker.namesKnot() ? new Work.Inference() : Work.of(row.get(5).asObject()),
                row.textOrNull(6),
                row.get(7).isNull() ? null : row.get(7),
                new Lineage(lineage.number(0), (int) lineage.number(1), (int) lineage.number(2)),
                (int) row.number(9),
                Standing.valueOf(row.text(10)));
    }
}
