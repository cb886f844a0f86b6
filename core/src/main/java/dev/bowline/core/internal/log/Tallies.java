package dev.bowline.core.internal.log;

import dev.bowline.core.DefinitionId;
import dev.bowline.core.Emission;
import dev.bowline.core.Fact;
import dev.bowline.core.Kind;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.FactTypes;
import dev.bowline.core.internal.Halt;
import dev.bowline.core.internal.Partition;
import dev.bowline.core.internal.Row;
import dev.bowline.core.internal.Rows;
import dev.bowline.core.internal.definition.Definition;
import dev.bowline.core.internal.definition.Handover;
import dev.bowline.core.internal.definition.Items;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.reading.Entry;
import dev.bowline.core.reading.Reading;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Counts what each knot and bind did, and keeps the latest failures and notes. Sown definitions with one id count together. */
public final class Tallies {
    private static final int DEFINITIONS_MAX = 100_000;
    private static final int TYPES_MAX = 500;

    /** How many failures are kept, and again how many notes. */
    public static final int LISTED_MAX = 1000;

    private static final class Tally {
        long heard;
        long acted;
        long rejected;
        long replaced;
        long lastResult = Entry.NONE;

        /** It matters only within its wave, so it is not saved. */
        long lastFailure = Entry.NONE;

        @Nullable
        String lastRejection;

        @Nullable
        String lastRejectedKey;
    }

    private final Map<DefinitionId, Tally> tallies = new LinkedHashMap<>();
    private final Map<String, long[]> types = new HashMap<>();

    /** By the offset of their request, so that a retry can withdraw one; by their own if they have none. */
    private final Map<Long, Reading.Failure> failures = new LinkedHashMap<>();

    private final Deque<Reading.Note> notes = new ArrayDeque<>();

    /** For each id that has been sown, its key; null if there were several. An id may hold its key's data. */
    private final Map<DefinitionId, @Nullable String> sownOn = new HashMap<>();

    /** Only for the tallies of one key: the latest definition of each id that was made on that key alone. */
    private final Map<DefinitionId, JsonObject> sown = new LinkedHashMap<>();

    private long from;

    /** Says that what was before this offset is not counted. */
    public void countFrom(long offset) {
        from = offset;
    }

    public long countedFrom() {
        return from;
    }

    /** Counts an entry into the tallies of its key alone. */
    public void countOnKey(Entry entry) {
        count(entry);
        if (entry.tuple().kind().isDefinition()
                && !Definition.isRemoval(entry.tuple().emission())) {
            sown.put(
                    DefinitionId.definedBy(entry.tuple().emission()),
                    entry.tuple().payload());
        }
    }

    public Map<DefinitionId, JsonObject> sown() {
        return sown;
    }

    /** The note on a readiness that has taken the place of another in a barrier. These are counted, and not listed. */
    public static String noteOfReplacement(DefinitionId bind) {
        return "it replaces an earlier readiness in the barrier of " + bind;
    }

    void count(Entry entry) {
        Tuple tuple = entry.tuple();
        for (int i = 0; i < entry.heardBy().size(); i++) {
            tally(entry.heardBy().get(i)).heard++;
        }
        for (int i = 0; i < entry.notes().size(); i++) {
            String text = entry.notes().get(i);
            entry.heardBy().stream()
                    .filter(bind -> text.equals(noteOfReplacement(bind)))
                    .findAny()
                    .ifPresentOrElse(
                            bind -> tally(bind).replaced++,
                            () -> note(new Reading.Note(tuple.key(), tuple.offset(), text)));
        }
        Fact fact = tuple.kind() == Kind.FACT ? tuple.fact() : null;
        String type = fact == null ? tuple.kind().wireName() : fact.type();
        long[] count = types.get(type);
        if (count != null) {
            count[0]++;
        } else if (types.size() < TYPES_MAX) {
            types.put(type, new long[] {1});
        }
        if (fact != null) {
            count(entry, fact);
        } else if (tuple.kind() == Kind.KNOT_READY && entry.by() != null) {
            tally(entry.by()).acted++;
        } else if (tuple.kind().isDefinition()) {
            noteDefinition(tuple.emission());
        }
    }

    private void noteDefinition(Emission definition) {
        DefinitionId id = DefinitionId.definedBy(definition);
        if (sownOn.containsKey(id)) {
            sownOn.put(id, Objects.equals(definition.key(), sownOn.get(id)) ? definition.key() : null);
        } else if (definition.key() != null && !tallies.containsKey(id) && sownOn.size() < DEFINITIONS_MAX) {
            sownOn.put(id, definition.key());
        }
        Handover.in(definition)
                .filter(handover -> !handover.from().equals(id))
                .map(handover -> tallies.remove(handover.from()))
                .ifPresent(tally -> tallies.put(id, tally));
    }

    private void forget(String key) {
        failures.values().removeIf(failure -> key.equals(failure.key()));
        notes.removeIf(note -> key.equals(note.key()));
        sownOn.forEach((id, only) -> tallies.compute(id, (unused, tally) -> key.equals(only) ? null : tally));
        sownOn.values().removeIf(key::equals);
        for (Tally tally : tallies.values()) {
            if (key.equals(tally.lastRejectedKey)) {
                tally.lastRejection = null;
                tally.lastRejectedKey = null;
            }
        }
    }

    private void count(Entry entry, Fact fact) {
        switch (fact.type()) {
            case FactTypes.SERVICE_FAILED, FactTypes.INFERENCE_FAILED, FactTypes.KNOT_FAILED, FactTypes.WAVE_HALTED -> {
                boolean ofRequest = fact.data().has("uid")
                        && entry.cause() != Entry.NONE
                        && !fact.data().has(Halt.CANCELLED_BY);
                if (entry.by() != null) {
                    tally(entry.by()).lastFailure = entry.offset();
                }
                list(ofRequest ? entry.cause() : entry.offset(), entry);
            }
            case FactTypes.FORGOTTEN -> Optional.ofNullable(entry.tuple().key()).ifPresent(this::forget);
            case FactTypes.RETRY -> failures.remove(entry.cause());
            default -> {
                if (FactTypes.isFailedBind(fact)) {
                    list(entry.offset(), entry);
                }
                if (entry.by() != null && !entry.by().namesKnot()) {
                    count(
                            tally(entry.by()),
                            entry,
                            Partition.unwrap(entry.tuple()).fact());
                }
            }
        }
    }

    private void list(long offset, Entry failure) {
        failures.put(offset, Reading.Failure.of(failure.tuple()));
        if (failures.size() > LISTED_MAX) {
            failures.remove(failures.keySet().iterator().next());
        }
    }

    private static void count(Tally bind, Entry entry, Fact fact) {
        JsonObject data = fact.data();
        boolean isOwn = !FactTypes.isReserved(fact.type());
        if (fact.type().equals(FactTypes.BIND_REJECTED)) {
            bind.rejected++;
            bind.lastRejection = data.text("reason");
            bind.lastRejectedKey = entry.tuple().key();
        } else if (isOwn
                && data.has("bindId")
                && (data.has("result") || Items.isFactOfList(entry.tuple().emission()))) {
            bind.lastResult = entry.offset();
        } else if (fact.type().equals(FactTypes.SERVICE_REQUEST)
                || (isOwn && !data.has("emittedBy") && entry.cause() > bind.lastFailure)) {
            // What follows from its failure is no act of its own.
            bind.acted++;
        }
    }

    public void note(Reading.Note note) {
        notes.add(note);
        if (notes.size() > LISTED_MAX) {
            notes.remove();
        }
    }

    private Tally tally(DefinitionId id) {
        Tally tally = tallies.get(id);
        if (tally == null) {
            tally = new Tally();
            if (tallies.size() < DEFINITIONS_MAX) {
                tallies.put(id, tally);
            }
        }
        return tally;
    }

    /** The knots and binds that have done something. */
    public Set<DefinitionId> counted() {
        return tallies.keySet();
    }

    public Reading.Activity activityOf(DefinitionId id) {
        Tally tally = tallies.getOrDefault(id, new Tally());
        return new Reading.Activity(
                id.id(), id.namesKnot(), tally.heard, tally.acted, tally.rejected, tally.lastRejection, tally.replaced);
    }

    public long lastResultOf(DefinitionId id) {
        return tallies.getOrDefault(id, new Tally()).lastResult;
    }

    public Map<String, Long> types() {
        Map<String, Long> counts = new TreeMap<>();
        types.forEach((type, count) -> counts.put(type, count[0]));
        return counts;
    }

    public Collection<Reading.Failure> failures() {
        return failures.values();
    }

    public Collection<Reading.Note> notes() {
        return notes;
    }

    /** A copy that later entries do not change. */
    public Tallies copy() {
        Tallies copy = new Tallies();
        cut().writeTo(copy::restore);
        return copy;
    }

    public Rows cut() {
        List<Row> rows = new ArrayList<>();
        tallies.forEach((id, tally) -> rows.add(Row.of(
                "tally",
                id.name(),
                tally.heard,
                tally.acted,
                tally.rejected,
                tally.lastResult,
                tally.lastRejection,
                tally.replaced,
                tally.lastRejectedKey)));
        sownOn.forEach((id, key) -> rows.add(Row.of("sown", id.name(), key)));
        types.forEach((type, count) -> rows.add(Row.of("type", type, count[0])));
        failures.forEach((offset, failure) -> rows.add(Row.of("failure", offset, save(failure))));
        notes.forEach(note -> rows.add(Row.of("note", note.key(), note.offset(), note.text())));
        if (from > 0) {
            rows.add(Row.of("from", from));
        }
        return rows::forEach;
    }

    public void restore(Row row) {
        switch (row.tag()) {
            case "tally" -> {
                Tally tally = tally(new DefinitionId(row.text(1)));
                tally.heard = row.number(2);
                tally.acted = row.number(3);
                tally.rejected = row.number(4);
                tally.lastResult = row.number(5);
                tally.lastRejection = row.textOrNull(6);
                tally.replaced = row.number(7);
                tally.lastRejectedKey = row.textOrNull(8);
            }
            case "sown" -> sownOn.put(new DefinitionId(row.text(1)), row.textOrNull(2));
            case "from" -> from = row.number(1);
            case "type" -> types.put(row.text(1), new long[] {row.number(2)});
            case "failure" -> failures.put(row.number(1), load(row.get(2)));
            case "note" -> note(new Reading.Note(row.textOrNull(1), row.number(2), row.text(3)));
            default -> throw row.unknown();
        }
    }

    static Json save(Reading.Failure failure) {
        return JsonArray.of(failure.key(), failure.offset(), failure.factType(), failure.subject(), failure.reason());
    }

    static Reading.Failure load(Json saved) {
        Row row = new Row(saved.asArray());
        return new Reading.Failure(
                row.textOrNull(0), row.number(1), row.text(2), row.textOrNull(3), row.text(4), false);
    }
}
