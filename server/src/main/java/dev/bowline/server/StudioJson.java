package dev.bowline.server;

import static java.util.Objects.requireNonNullElse;

import dev.bowline.core.DefinitionId;
import dev.bowline.core.Kind;
import dev.bowline.core.Tuple;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonNumber;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.reading.CauseFinder;
import dev.bowline.core.reading.Entry;
import dev.bowline.core.reading.KeyState;
import dev.bowline.core.reading.Overview;
import dev.bowline.core.reading.Reading;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Puts a machine's answers into JSON for the page. It leaves out the values of slots and facts, which may be large. */
final class StudioJson {
    private StudioJson() {}

    /** Whether it has a schedule or a barrier, of which only a {@link Reading} tells all. */
    static boolean needsReading(Overview overview) {
        return overview.definitions().stream()
                .map(Overview.Defined::payload)
                .anyMatch(payload -> "cron".equals(payload.text("strategy"))
                        || (payload.path("operator").path("demands") instanceof JsonArray demands
                                && demands.size()
                                        > (payload.path("operator").path("on").isNull() ? 1 : 0)));
    }

    static JsonObject overview(Overview overview, @Nullable Reading reading) {
        KeyState state = overview.state();
        Map<DefinitionId, Long> replaced = Stream.ofNullable(reading)
                .flatMap(known -> known.activity().stream())
                .filter(did -> did.replaced() > 0)
                .collect(Collectors.toMap(did -> DefinitionId.bind(did.id()), Reading.Activity::replaced));
        Stream<JsonObject> parts = overview.definitions().stream()
                .map(defined -> part(defined, state)
                        .putIfPresent("replaced", replaced.get(defined.id()))
                        .build());
        List<Reading.Schedule> schedules =
                reading != null ? reading.schedules() : state != null ? state.schedules() : List.of();
        return JsonObject.builder()
                .put("tuples", overview.tuples())
                .put("parts", parts.toList())
                .put("types", overview.types())
                .put("waiting", overview.waiting().toJson())
                .put("timers", state == null ? List.of() : state.timers())
                .put("schedules", schedules)
                .put("closed", state != null && state.closed())
                .build();
    }

    private static JsonObject.Builder part(Overview.Defined defined, @Nullable KeyState state) {
        DefinitionId id = defined.id();
        JsonObject.Builder waiting = JsonObject.builder().put("timer", defined.timers());
        defined.waiting().forEach((kind, count) -> waiting.put(kind.toString(), count));
        JsonObject held = state == null ? null : (id.namesKnot() ? state.clews() : state.barriers()).get(id.id());
        return JsonObject.builder()
                .put("part", id.name())
                .put("definition", defined.payload())
                .put("ended", defined.ended())
                .put("acted", defined.acted())
                .put("waiting", waiting.build())
                .putIfPresent("lastResult", defined.lastResult() == Entry.NONE ? null : defined.lastResult())
                .putIfPresent("holding", held == null ? null : holding(held))
                .putIfPresent(
                        "seen",
                        state == null || !id.namesKnot() ? null : state.seen().get(id.id()));
    }

    private static JsonObject holding(JsonObject slots) {
        Stream<String> filled =
                slots.names().stream().filter(name -> !slots.path(name).isNull());
        return JsonObject.builder()
                .put("filled", filled.toList())
                .putIfPresent("grade", slots.get("grade") instanceof JsonNumber grade ? grade : null)
                .build();
    }

    /** The fact type, or the kind of any other tuple. */
    static String typeOf(Tuple tuple) {
        return tuple.kind() == Kind.FACT ? tuple.fact().type() : tuple.kind().wireName();
    }

    static JsonObject row(Tuple tuple, @Nullable DefinitionId by) {
        DefinitionId part = tuple.kind().isDefinition() ? DefinitionId.definedBy(tuple.emission()) : by;
        return JsonObject.builder()
                .put("offset", tuple.offset())
                .put("key", tuple.key())
                .put("type", typeOf(tuple))
                .putIfPresent("part", part == null ? null : part.name())
                .put("gist", Gist.of(tuple))
                .build();
    }

    /** A row for each step, with those of its causes that are among the steps. It is complete if it has all that the logs do. */
    static JsonObject causes(List<CauseFinder.Step> steps) {
        Set<CauseFinder.Place> shown =
                steps.stream().map(step -> placeOf(step, step.tuple().offset())).collect(Collectors.toSet());
        Stream<JsonObject> chain = steps.stream()
                .map(step -> row(step.tuple(), step.by()).toBuilder()
                        .put(
                                "causes",
                                step.causes().stream()
                                        .filter(cause -> shown.contains(placeOf(step, cause)))
                                        .toList())
                        .putIfPresent("log", step.log())
                        .putIfPresent("source", shown.contains(step.source()) ? step.source() : null)
                        .putIfPresent(
                                "cut", step.cut() == null ? null : step.cut().toJson())
                        .build());
        boolean complete = steps.stream()
                .allMatch(step -> step.causes().stream()
                                .allMatch(cause -> shown.contains(placeOf(step, cause)) || isRemoved(step, cause))
                        && (step.source() == null || shown.contains(step.source()) || step.cut() != null));
        return JsonObject.of("chain", chain.toList(), "complete", complete);
    }

    private static boolean isRemoved(CauseFinder.Step step, long cause) {
        return step.cut() != null && cause < step.cut().firstOffset();
    }

    private static CauseFinder.Place placeOf(CauseFinder.Step step, long offset) {
        return new CauseFinder.Place(requireNonNullElse(step.log(), ""), offset);
    }
}
