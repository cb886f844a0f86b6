package dev.bowline.server.internal.index;

import static java.util.Objects.requireNonNull;

import dev.bowline.core.Emission;
import dev.bowline.core.Kind;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.FactTypes;
import dev.bowline.core.internal.knot.BuiltIns;
import dev.bowline.core.internal.knot.Progress;
import dev.bowline.core.internal.log.Follower;
import dev.bowline.core.internal.processor.ActiveDefinition;
import dev.bowline.core.internal.processor.Bind;
import dev.bowline.core.internal.processor.Effects;
import dev.bowline.core.internal.processor.KnotCell;
import dev.bowline.core.internal.processor.OperatorBind;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonObject;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Follows definitions, clews and barriers through the processor's effects, and writes their spans. */
final class Holdings implements Follower.Listener<Holdings.Derivation> {
    /** Who derived a tuple, and from what. */
    record Derivation(@Nullable ActiveDefinition by, Link causes) {}

    private record Fill(Progress progress, boolean ready, Json grade) {}

    private static final int FILLS_MAX = 4096;

    private final Spans spans;
    private final Interner<String> keys;
    private final Interner<Part> parts = new Interner<>();
    private final Interner<JsonObject> details = new Interner<>();
    private final Map<Fill, JsonObject> fills = new HashMap<>();
    private final Map<Span.Place, Link> gathered = new HashMap<>();

    /** The definitions in force: the machine's under the key null, and the sown ones under their lanes. */
    private final Map<@Nullable String, Map<Part, JsonObject>> definitions = new HashMap<>();

    private final Set<String> closingTypes = new HashSet<>();
    private final List<@Nullable String> closing = new ArrayList<>();
    private @Nullable Step step;

    Holdings(Spans spans, Interner<String> keys) {
        this.spans = spans;
        this.keys = keys;
    }

    @Override
    public Effects effectsOf(Tuple tuple, BiConsumer<Emission, Derivation> expect) {
        settle();
        Step next = new Step(tuple, expect);
        step = next;
        return next;
    }

    @Override
    public void missing(Emission emission, Derivation derivation) {}

    /** Whether a fact of this type ends its key. */
    boolean closes(String factType) {
        return closingTypes.contains(factType);
    }

    /** The barriers and sown definitions of a closed key last until its wave ends, at this offset. */
    void endWave(long offset) {
        settle();
        for (String key : closing) {
            definedOn(null).keySet().forEach(part -> empty(place(part, key, false), offset));
            if (key != null) {
                List.copyOf(definedOn(key).keySet()).forEach(part -> retire(part, key, offset));
            }
        }
        closing.clear();
    }

    /** Writes what the last tuple left behind, which is known only once the processor is done with it. */
    private void settle() {
        if (step != null) {
            step.finish();
            step = null;
        }
    }

    private Map<Part, JsonObject> definedOn(@Nullable String lane) {
        return definitions.getOrDefault(lane, Map.of());
    }

    private Span.Place place(Part part, @Nullable String key, boolean sown) {
        return new Span.Place(part.knot() ? Span.Sort.CLEW : Span.Sort.BARRIER, parts.of(part), key, sown);
    }

    private void empty(Span.Place place, long offset) {
        gathered.remove(place);
        spans.end(place, offset);
    }

    private void define(Tuple tuple) {
        JsonObject payload = tuple.payload();
        Part part = new Part(tuple.kind() == Kind.KNOT_DEFINED, String.valueOf(payload.text("id")));
        JsonObject before = definedOn(tuple.key()).get(part);
        boolean removed = payload.path("removed").equals(Json.of(true));
        if (before != null && (removed || !keepsBarriers(before, payload))) {
            retire(part, tuple.key(), tuple.offset());
        }
        if (!removed) {
            definitions.computeIfAbsent(tuple.key(), lane -> new HashMap<>()).put(part, payload);
            spans.begin(new Span.Place(Span.Sort.DEFINITION, part, tuple.key(), true), payload, tuple.offset(), 0);
        }
        if (tuple.key() == null) {
            closingTypes.clear();
            definedOn(null).values().stream()
                    .filter(definition -> BuiltIns.CLOSES_ON.equals(definition.text("strategy")))
                    .flatMap(closer -> closer.path("config").path("types").asArray().stream())
                    .forEach(type -> closingTypes.add(type.asString()));
        }
    }

    private static boolean keepsBarriers(JsonObject before, JsonObject after) {
        return before.has("operator")
                && Stream.of("on", "on_as", "demands")
                        .allMatch(name -> before.path("operator")
                                .path(name)
                                .equals(after.path("operator").path(name)));
    }

    private void retire(Part part, @Nullable String lane, long offset) {
        definitions.computeIfPresent(lane, (key, defined) -> {
            defined.remove(part);
            return defined.isEmpty() ? null : defined;
        });
        spans.end(new Span.Place(Span.Sort.DEFINITION, part, lane, true), offset);
        if (lane == null) {
            spans.open(place -> place.equals(place(part, place.key(), false)))
                    .forEach(span -> empty(span.place, offset));
        } else {
            empty(place(part, lane, true), offset);
        }
    }

    /** The effects of one tuple. */
    private final class Step implements Effects {
        private final Tuple tuple;
        private final @Nullable String key;
        private final BiConsumer<Emission, Derivation> expect;
        private final Set<ActiveDefinition> touched = new LinkedHashSet<>();
        private final Set<ActiveDefinition> ready = new HashSet<>();
        private final Set<Json> spentSowings = new HashSet<>();
        private boolean skipped;

        Step(Tuple tuple, BiConsumer<Emission, Derivation> expect) {
            this.tuple = tuple;
            this.key = tuple.key() == null ? null : keys.of(tuple.key());
            this.expect = expect;
        }

        private Span.Place placeOf(ActiveDefinition member) {
            return place(Part.of(member), key, member.definition().key() != null);
        }

        @Override
        public void emit(@Nullable ActiveDefinition by, Emission emission) {
            if (by == null) {
                return;
            } else if (emission.kind() == Kind.KNOT_READY) {
                ready.add(by);
            } else if (by instanceof Bind && by.definition().key() != null && by.emittedBy() != null) {
                spentSowings.add(Json.of(by.emittedBy()));
            }
            Link held = gathered.get(placeOf(by));
            boolean isHeld = held != null && held.offset() == tuple.offset();
            expect.accept(
                    emission,
                    new Derivation(by, isHeld ? requireNonNull(held) : Link.plus(held, tuple.offset(), null)));
        }

        @Override
        public void gathered(ActiveDefinition member, Tuple unused) {
            Span.Place place = placeOf(member);
            String knot = member instanceof Bind ? tuple.payload().text("knotId") : null;
            Link before = gathered.get(place);
            Link others = knot == null ? before : Link.filter(before, link -> !knot.equals(link.knot()));
            gathered.put(place, Link.plus(others, tuple.offset(), knot));
            touched.add(member);
        }

        @Override
        public void cleared(ActiveDefinition member, @Nullable String unused) {
            gathered.compute(
                    placeOf(member),
                    (place, held) -> member instanceof OperatorBind bind
                            ? Link.filter(
                                    held,
                                    link -> bind.demands().stream()
                                            .anyMatch(demand -> demand.standing()
                                                    && demand.knot().equals(link.knot())))
                            : null);
            touched.add(member);
        }

        @Override
        public void superseded(ActiveDefinition member) {
            retire(Part.of(member), key, tuple.offset());
        }

        @Override
        public void skipped(Tuple fact) {
            skipped = true;
        }

        void finish() {
            touched.forEach(this::record);
            if (tuple.kind().isDefinition()) {
                define(tuple);
            } else if (tuple.kind() == Kind.FACT
                    && !skipped
                    && closes(tuple.fact().type())) {
                closing.add(key);
            } else if (!spentSowings.isEmpty()) {
                new HashMap<>(definedOn(key)).forEach((part, definition) -> {
                    if (spentSowings.contains(definition.path("emittedBy"))) {
                        retire(part, key, tuple.offset());
                    }
                });
            }
        }

        private void record(ActiveDefinition member) {
            Span.Place place = placeOf(member);
            Link held = gathered.get(place);
            if (held != null && member instanceof KnotCell<?> cell) {
                spans.begin(place, clew(cell, spans.get(place)), tuple.offset(), held.count());
            } else if (member instanceof OperatorBind bind && bind.barriers().get(key) != null) {
                spans.begin(place, barrier(bind, bind.barriers().get(key)), tuple.offset(), 0);
            } else {
                empty(place, tuple.offset());
            }
        }

        private JsonObject clew(KnotCell<?> cell, @Nullable Span before) {
            Json grade = tuple.isFact(FactTypes.INFERENCE_RESPONSE)
                    ? tuple.fact().data().path("grade")
                    : (before == null ? JsonObject.EMPTY : before.detail).path("grade");
            if (fills.size() == FILLS_MAX) {
                fills.clear();
            }
            return fills.computeIfAbsent(new Fill(cell.progress(key), ready.contains(cell), grade), fill -> {
                JsonObject detail = Json.of(fill.progress()).asObject().with("grade", grade);
                return fill.ready() ? detail.with("rests", true) : detail;
            });
        }

        private JsonObject barrier(OperatorBind bind, JsonObject scope) {
            List<JsonObject> awaits = bind.demands().stream()
                    .filter(demand -> !scope.has(demand.name()))
                    .map(demand -> JsonObject.of("name", demand.name(), "knotId", demand.knot()))
                    .toList();
            JsonObject detail =
                    JsonObject.of("has", JsonArray.copyOf(scope.names()), "awaits", JsonArray.copyOf(awaits));
            boolean begun = bind.demands().stream().anyMatch(demand -> !demand.standing() && scope.has(demand.name()));
            return details.of(begun ? detail : detail.with("rests", true));
        }
    }
}
