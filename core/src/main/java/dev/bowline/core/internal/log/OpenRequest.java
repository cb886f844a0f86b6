package dev.bowline.core.internal.log;

import dev.bowline.core.Cause;
import dev.bowline.core.DefinitionId;
import dev.bowline.core.Emission;
import dev.bowline.core.Fact;
import dev.bowline.core.Kind;
import dev.bowline.core.Trace;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.CorrelationId;
import dev.bowline.core.internal.Digest;
import dev.bowline.core.internal.FactTypes;
import dev.bowline.core.internal.Reasons;
import dev.bowline.core.internal.Row;
import dev.bowline.core.internal.StateSize;
import dev.bowline.core.internal.definition.Work;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonBoolean;
import dev.bowline.core.json.JsonNull;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.json.JsonString;
import dev.bowline.core.reading.Entry;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A request that has no final answer. It holds no scope, however large that is: a controller's request can be read back from its
 * commit.
 *
 * @param asker its knot or bind
 * @param writes the fact type of its result; null for an inference or an unfold
 * @param carried what a failure must carry
 * @param terms if it awaits a caller, those of its fields by which a result is checked and published, so that an answer
 *     reads nothing back; otherwise empty
 * @param attempt how many sends are on record, counting the first
 * @param derivedKey its idempotency key, if its wave had an {@linkplain Origins origin}
 * @param serial whether it waits for its bind's earlier requests on its key
 */
public record OpenRequest(
        long offset,
        CommitStamp commit,
        CorrelationId id,
        DefinitionId asker,
        Work work,
        @Nullable String writes,
        @Nullable Json carried,
        JsonObject terms,
        Lineage lineage,
        int attempt,
        Standing standing,
        @Nullable Digest derivedKey,
        boolean serial,
        Trace trace) {
    /** A request, its places in the ledger, and its place in the membrane. */
    public static final int BYTES_MIN = 560;

    /** The field of a failure that an erasure wrote. No knot or bind hears such a one. */
    public static final String FORGOTTEN = "forgotten";

    /** What is known of its sends. */
    public enum Standing {
        /** It was made since the machine started, and no send is on record. */
        NEW,
        /** It was open at a restart with no send on record. It may have been sent, unless its writer recorded every send. */
        RECOVERED,
        /** A send is on record. */
        SENT,
        /** Someone asked for it to be sent again, and it has not been since. */
        RETRIED,
        /** It came from another log, and waits for someone to retry it. */
        HELD
    }

    static OpenRequest of(
            Entry entry,
            DefinitionId asker,
            CommitStamp commit,
            Lineage lineage,
            @Nullable Digest derivedKey,
            Repeats repeats) {
        Tuple tuple = entry.tuple();
        Fact fact = tuple.fact();
        boolean isInference = fact.type().equals(FactTypes.INFERENCE_REQUEST);
        Work work = isInference ? new Work.Inference(fact.data().text("via")) : Work.of(fact.data());
        return new OpenRequest(
                tuple.offset(),
                commit,
                CorrelationId.in(tuple.key(), fact),
                asker,
                work,
                isInference ? null : writesOf(asker, fact.data()),
                fact.data().get("carried"),
                work.awaitsCaller() ? termsOf(fact.data(), repeats) : JsonObject.EMPTY,
                lineage,
                1,
                commit.imported() ? Standing.HELD : Standing.NEW,
                derivedKey,
                !asker.namesKnot() && (work instanceof Work.Graph || fact.data().path("serial") == JsonBoolean.TRUE),
                entry.trace());
    }

    private static @Nullable String writesOf(DefinitionId asker, JsonObject service) {
        if (asker.namesKnot()) {
            return FactTypes.SERVICE_ANSWERED;
        }
        return service.path("emit").path("writes") instanceof JsonString type ? type.value() : null;
    }

    /** Only an unfold's templates can use the scope. */
    private static JsonObject termsOf(JsonObject data, Repeats repeats) {
        JsonObject.Builder terms = JsonObject.builder();
        Stream.of("emit", "schema").filter(data::has).forEach(name -> terms.put(name, repeats.once(data.path(name))));
        terms.putIfPresent("answerKey", data.get("answerKey"));
        return data.path("emit").path("unfold").isNull()
                ? terms.build()
                : terms.putIfPresent("scope", data.get("scope"))
                        .putIfPresent("carried", data.get("carried"))
                        .putIfPresent("uid", data.get("uid"))
                        .build();
    }

    public @Nullable String key() {
        return id.key();
    }

    public String uid() {
        return id.uid();
    }

    /** Whether a knot made it. That is so of an inference, and of an agent's tool call or approval. */
    public boolean isOfKnot() {
        return asker.namesKnot();
    }

    public boolean isInference() {
        return work instanceof Work.Inference;
    }

    public String idempotencyKey() {
        return derivedKey == null ? commit.epoch() + "-" + offset : derivedKey.toString();
    }

    /** Whether a controller of this name, which has not been given it since the machine started, may have had it before. */
    public boolean mayHaveReached(String controller) {
        return standing == Standing.SENT
                || (standing == Standing.RECOVERED && !commit.atMostOnce().contains(controller));
    }

    /** As it stands once this attempt is on record. */
    public OpenRequest sent(int asAttempt) {
        return with(lineage, asAttempt, Standing.SENT);
    }

    long footprint() {
        return BYTES_MIN
                + StateSize.of(key())
                + trace.footprint()
                + (carried == null ? 0 : carried.footprint())
                + terms.path("scope").footprint()
                + terms.path("answerKey").footprint();
    }

    OpenRequest with(Lineage nextLineage, int nextAttempt, Standing nextStanding) {
        return new OpenRequest(
                offset,
                commit,
                id,
                asker,
                work,
                writes,
                carried,
                terms,
                nextLineage,
                nextAttempt,
                nextStanding,
                derivedKey,
                serial,
                trace);
    }

    OpenRequest askedBy(DefinitionId next) {
        return new OpenRequest(
                offset,
                commit,
                id,
                next,
                work,
                writes,
                carried,
                terms,
                lineage,
                attempt,
                standing,
                derivedKey,
                serial,
                trace);
    }

    /** A part of its answer, under the id that its knot or bind has now. Whoever made that may know an earlier one. */
    Emission underItsId(Emission answer) {
        String field = isOfKnot() ? "knotId" : "bindId";
        JsonObject data = answer.kind() == Kind.FACT ? answer.fact().data() : JsonObject.EMPTY;
        return data.has(field) && !asker.id().equals(data.text(field)) && uid().equals(data.text("uid"))
                ? Emission.fact(answer.key(), answer.fact().type(), data.with(field, asker.id()))
                : answer;
    }

    /** The failure that ends it when its key is forgotten. It carries nothing. */
    Emission erasure() {
        return failed(failure(correlation().build(), Cause.CANCELLED, "its key was forgotten", JsonNull.NULL)
                .with(FORGOTTEN, true));
    }

    /** The fields that join a fact to this request. */
    public JsonObject.Builder correlation() {
        return JsonObject.builder()
                .put(isOfKnot() ? "knotId" : "bindId", asker.id())
                .put("uid", uid());
    }

    public Emission failure(Cause cause, String reason) {
        return failed(failure(correlation().build(), cause, reason, Json.of(carried)));
    }

    private Emission failed(JsonObject data) {
        return Emission.fact(key(), isInference() ? FactTypes.INFERENCE_FAILED : FactTypes.SERVICE_FAILED, data);
    }

    /** The data of a failure. */
    public static JsonObject failure(JsonObject correlation, Cause cause, String reason, Json carried) {
        return correlation.toBuilder()
                .put("reason", Reasons.of(reason))
                .put("cause", cause.wireName())
                .putIfPresent("carried", carried.isNull() ? null : carried)
                .build();
    }

    Emission firstSend() {
        return Emission.fact(key(), FactTypes.SENT, mention());
    }

    Emission redelivery() {
        return Emission.fact(key(), FactTypes.REDELIVERED, mention().with("attempt", attempt + 1));
    }

    Emission retry() {
        return Emission.fact(
                key(),
                FactTypes.RETRY,
                isOfKnot()
                        ? mention().with("knotId", asker.id())
                        : isRenamed() ? mention().with("bindId", asker.id()) : mention());
    }

    private boolean isRenamed() {
        return !uid().startsWith(asker.id() + "#");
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
                lineage.toJson(),
                attempt,
                standing.name(),
                derivedKey == null ? null : JsonArray.of(derivedKey.high(), derivedKey.low()),
                terms,
                serial,
                trace.toJson());
    }

    static OpenRequest fromJson(Json json, Repeats repeats) {
        Row row = new Row(json.asArray());
        DefinitionId asker = repeats.once(new DefinitionId(row.text(4)));
        return new OpenRequest(
                row.number(0),
                repeats.once(CommitStamp.fromJson(row.get(1))),
                new CorrelationId(row.textOrNull(2), row.text(3)),
                asker,
                repeats.once(
                        asker.namesKnot() && row.get(6).isNull()
                                ? new Work.Inference(row.get(5).asObject().text("via"))
                                : Work.of(row.get(5).asObject())),
                row.get(6).isNull() ? null : repeats.once(row.text(6)),
                row.get(7).isNull() ? null : row.get(7),
                termsOf(row.get(12).asObject(), repeats),
                Lineage.fromJson(row.get(8)),
                (int) row.number(9),
                Standing.valueOf(row.text(10)),
                row.get(11) instanceof JsonArray key
                        ? new Digest(key.get(0).asLong(), key.get(1).asLong())
                        : null,
                row.cells().size() > 13
                        ? row.get(13).asBoolean()
                        : row.get(5).asObject().has("graph"),
                row.trace(14));
    }
}
