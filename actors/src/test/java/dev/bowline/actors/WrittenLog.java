package dev.bowline.actors;

import static java.util.Objects.requireNonNullElse;

import dev.bowline.core.DefinitionId;
import dev.bowline.core.Kind;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.Durations;
import dev.bowline.core.internal.log.Commit;
import dev.bowline.core.internal.log.Wave;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.json.JsonString;
import dev.bowline.core.reading.Entry;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;

/** A finished log, for audits to look things up in. Of a knot or bind that a load has changed, it knows the last definition. */
public final class WrittenLog {
    final List<Wave> waves = new ArrayList<>();
    final List<Entry> entries = new ArrayList<>();

    /** The payloads of the machine-wide definitions. */
    final Map<String, JsonObject> knots = new LinkedHashMap<>();

    final Map<String, JsonObject> binds = new LinkedHashMap<>();

    private final List<Wave> waveAt = new ArrayList<>();
    private final List<Long> commitAt = new ArrayList<>();
    private final Map<Long, List<Entry>> byCause;

    public WrittenLog(List<Commit> commits) {
        for (Commit commit : commits) {
            for (Wave wave : commit.waves()) {
                waves.add(wave);
                for (Entry entry : wave.entries()) {
                    entries.add(entry);
                    waveAt.add(wave);
                    commitAt.add(commit.sequence());
                    if (entry.tuple().kind().isDefinition() && entry.tuple().key() == null) {
                        (entry.tuple().kind() == Kind.KNOT_DEFINED ? knots : binds)
                                .put(data(entry).text("id"), data(entry));
                    }
                }
            }
        }
        byCause = entries.stream().filter(this::isDerived).collect(Collectors.groupingBy(Entry::cause));
    }

    Entry at(long offset) {
        return entries.get((int) offset);
    }

    Wave waveOf(Entry entry) {
        return waveAt.get((int) entry.offset());
    }

    long commitOf(long offset) {
        return commitAt.get((int) offset);
    }

    boolean isDerived(Entry entry) {
        return entry.offset() >= waveOf(entry).firstOffset() + waveOf(entry).submitted();
    }

    /** What this knot or bind derived from the entry. */
    List<Entry> derived(Entry cause, DefinitionId by) {
        return byCause.getOrDefault(cause.offset(), List.of()).stream()
                .filter(entry -> by.equals(entry.by()))
                .toList();
    }

    List<Entry> derived(Entry cause, DefinitionId by, String type) {
        return derived(cause, by).stream()
                .filter(entry -> type(entry).equals(type))
                .toList();
    }

    /** How often the entry's key was halted in its wave. If at all, what should follow from it may be missing. */
    long haltsAround(Entry entry) {
        return waveOf(entry).entries().stream()
                .filter(other -> other.tuple().isFact("wave.halted")
                        && Objects.equals(other.tuple().key(), entry.tuple().key()))
                .count();
    }

    /** JSON null if there is no such bind, or it only passes a fact on. */
    Json operator(String bindId) {
        return binds.getOrDefault(bindId, JsonObject.EMPTY).path("operator");
    }

    Json wind(String knotId) {
        return knots.getOrDefault(knotId, JsonObject.EMPTY).path("config").path("wind");
    }

    /** The id that a knot had before it was renamed, if it was, and otherwise its own. */
    String firstIdOf(String knotId) {
        return requireNonNullElse(knots.getOrDefault(knotId, JsonObject.EMPTY).text("was"), knotId);
    }

    /** The {@code config} of the definition that has {@code closes_on} and {@code remember_for}; JSON null if there is none. */
    Json closing() {
        return knots.getOrDefault("closes_on", JsonObject.EMPTY).path("config");
    }

    /** Whether all that its key holds goes with it. */
    boolean clearsItsKey(Entry entry) {
        return type(entry).equals("sys.forgotten") || lists(closing().path("types"), type(entry));
    }

    /** Whether a mark that was made then is over by now. {@code span} is as the programme has it, and may be none. */
    boolean hasLapsed(Instant made, Json span, Instant now) {
        // What was submitted while the machine started is older than the load, and counts from that.
        Instant from = Collections.max(List.of(made, waves.get(0).time()));
        return span instanceof JsonString text
                && !from.plus(Durations.parse(text.value())).isAfter(now);
    }

    static boolean isLoad(Wave wave) {
        Tuple first = wave.entries().get(0).tuple();
        return first.kind().isDefinition() && first.key() == null;
    }

    static boolean lists(Json types, String type) {
        return types instanceof JsonArray array
                ? array.stream().anyMatch(Json.of(type)::equals)
                : types.equals(Json.of(type));
    }

    static JsonObject data(Entry entry) {
        return Audit.dataOf(entry.tuple());
    }

    static String type(Entry entry) {
        return Audit.typeOf(entry.tuple());
    }
}
