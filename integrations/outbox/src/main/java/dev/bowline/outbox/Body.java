package dev.bowline.outbox;

import dev.bowline.core.Emission;
import dev.bowline.core.HeapShare;
import dev.bowline.core.Kind;
import dev.bowline.core.Trace;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import java.util.List;

/** What a row says. It is stored as JSON, with each fact as a line of a JSONL file has it. */
record Body(List<Emission> facts, Trace trace) {
    /** The most heap that one may take, as values or as text. */
    static final long BYTES_MAX = HeapShare.WAVE.bytes();

    static Body fromJson(Json json) {
        List<Emission> facts = json.path("facts").asArray().stream()
                .map(fact -> new Emission(
                        Kind.FACT,
                        fact.path("key").isNull() ? null : fact.path("key").asString(),
                        fact.asObject().without("key")))
                .toList();
        return new Body(facts, Trace.fromJson(json.path("trace")));
    }

    JsonObject toJson() {
        List<JsonObject> lines = facts.stream()
                .map(fact -> fact.payload().with("key", fact.key()))
                .toList();
        return JsonObject.of("facts", lines, "trace", trace.toJson());
    }

    static String tooLarge(long bytes) {
        return "it takes about " + bytes + " bytes of heap, and this JVM has room for " + BYTES_MAX
                + " in one row of the outbox (-Xmx)";
    }
}
