package dev.bowline.core.internal.processor;

import dev.bowline.core.Cause;
import dev.bowline.core.DefinitionId;
import dev.bowline.core.Emission;
import dev.bowline.core.Fact;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.FactTypes;
import dev.bowline.core.internal.Partition;
import dev.bowline.core.internal.Reasons;
import dev.bowline.core.internal.Row;
import dev.bowline.core.internal.Rows;
import dev.bowline.core.internal.definition.Definition;
import dev.bowline.core.internal.definition.Gate;
import dev.bowline.core.internal.definition.Scope;
import dev.bowline.core.internal.definition.Service;
import dev.bowline.core.internal.definition.Write;
import dev.bowline.core.internal.expression.ExpressionException;
import dev.bowline.core.internal.log.Tallies;
import dev.bowline.core.internal.waiting.Wait;
import dev.bowline.core.internal.waiting.WaitIndex;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonException;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.reading.Entry;
import dev.bowline.core.reading.Waiting;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A doer. A barrier per key gathers understandings, and when it is full the bind writes a fact or asks for its service. */
public final class Bind extends ActiveDefinition {
    /** What a bind needs of its machine. */
    interface Surroundings {
        Partition partition();

        /** What each slot of this knot reads as while it is empty. */
        JsonObject emptySlots(String knotId, @Nullable String key);

        /** Hears what the bind has put on the log for a readiness. */
        void asked(DefinitionId bind, Tuple ready, List<Fact> requests, Effects effects);
    }

    private final Definition.Act act;
    private final Map<String, List<Definition.Demand>> demandsByKnot;
    private final Surroundings surroundings;

    /** How many requests each bind id has made. Sown binds with one id share their count. */
    private final Map<String, Long> requestCounts;

    /** The scope gathered so far on each key. One with only standing demands rests. */
    private final Holdings<JsonObject> barriers;

    /** The keys on which a {@code once} bind has acted. */
    private Marks spent;

    Bind(
            Definition definition,
            Definition.Act act,
            WaitIndex waits,
            Map<String, Long> requestCounts,
            Surroundings surroundings) {
        super(definition);
        this.act = act;
        this.demandsByKnot = act.demands().stream().collect(Collectors.groupingBy(Definition.Demand::knot));
        this.requestCounts = requestCounts;
        this.surroundings = surroundings;
        this.barriers = new Holdings<>(waits, Waiting.Kind.BARRIER, definition.id(), JsonObject::footprint);
        this.spent = new Marks("spent", waits.stateSize());
    }

    @Override
    Set<String> listensTo() {
        return demandsByKnot.keySet();
    }

    Definition.Act act() {
        return act;
    }

    /** Hears one readiness of a knot that it names, and says whether it acted. */
    boolean hear(Tuple ready, String knotId, Effects effects) {
        String key = ready.key();
        if (isSpent(key)) {
            return false;
        }
        effects.heard(id());
        Wait<JsonObject> held = demands().size() == 1 ? null : barriers.get(key);
        long since = held == null ? ready.offset() : held.offset();
        boolean rests = held == null || held.rests();
        boolean replaces = false;
        JsonObject.Builder gathering = (held == null ? JsonObject.EMPTY : held.value()).toBuilder();
        for (Definition.Demand demand : demandsByKnot.getOrDefault(knotId, List.of())) {
            replaces |= held != null && !demand.standing() && held.value().has(demand.name());
            gathering.put(demand.name(), ready.payload().path("understanding"));
            rests &= demand.standing();
        }
        if (replaces) {
            effects.note(Tallies.noteOfReplacement(id()));
        }
        JsonObject gathered = gathering.build();
        if (gathered.size() < demands().size()) {
            barriers.put(key, gathered, since, Wait.Rest.of(rests), effects.time());
            return false;
        }
        if (!effects.isHalted()) {
            act(ready, scopeOf(key, gathered), since, effects);
        }
        if (demands().size() > 1) {
            rearm(key, gathered, since, effects);
        }
        return true;
    }

    private boolean isSpent(@Nullable String key) {
        return act.once() && spent.contains(key);
    }

    private Scope scopeOf(@Nullable String key, JsonObject gathered) {
        if (!act.spreads()) {
            return new Scope(key, gathered, JsonObject.EMPTY);
        }
        JsonObject slots = gathered.get(Definition.WHEN) instanceof JsonObject object ? object : JsonObject.EMPTY;
        JsonObject empty = surroundings.emptySlots(demands().get(0).knot(), key);
        return new Scope(
                key,
                gathered.size() == 1
                        ? slots
                        : slots.toBuilder()
                                .putAll(gathered.without(Definition.WHEN))
                                .build(),
                empty.size() == slots.size() ? JsonObject.EMPTY : empty);
    }

    private void act(Tuple ready, Scope scope, long since, Effects effects) {
        String key = scope.key();
        try {
            Optional<String> refusal = refusal(scope);
            if (refusal.isPresent()) {
                reject(key, JsonObject.of("reason", Reasons.of(refusal.get())), since, effects);
            } else if (act.deed() instanceof Service service) {
                ask(service, ready, scope, since, effects);
            } else if (effects.emit(
                    id(), since, surroundings.partition().route(key, ((Write) act.deed()).fact(scope)))) {
                spend(ready, effects);
            }
        } catch (ExpressionException | JsonException e) {
            reject(key, JsonObject.of("reason", Reasons.of(e), "cause", Cause.ERROR.wireName()), since, effects);
        }
    }

    private Optional<String> refusal(Scope scope) {
        for (Gate gate : act.gates()) {
            Optional<String> refusal = gate.refusal(scope);
            if (refusal.isPresent()) {
                return refusal;
            }
        }
        return Optional.empty();
    }

    private void ask(Service service, Tuple ready, Scope scope, long since, Effects effects) {
        long number = requestCounts.getOrDefault(name, 0L) + 1;
        List<Fact> facts = service.requests(name, name + "#" + number, scope);
        boolean isLogged = facts.size() == 1
                ? effects.emit(id(), since, facts.get(0).on(scope.key()))
                : effects.emitAll(
                        id(),
                        since,
                        facts.stream().map(fact -> fact.on(scope.key())).toList());
        if (isLogged) {
            asked(ready, number, effects);
            surroundings.asked(id(), ready, facts, effects);
        }
    }

    private void asked(Tuple inHand, long number, Effects effects) {
        requestCounts.merge(name, number, Math::max);
        spend(inHand, effects);
    }

    private void spend(Tuple inHand, Effects effects) {
        if (act.once()) {
            spent.add(inHand.key(), inHand.offset(), effects.time());
        }
    }

    /** A rejection with a {@code cause} is a failure. One without is a gate doing its job. */
    private void reject(@Nullable String key, JsonObject why, long since, Effects effects) {
        JsonObject data = JsonObject.builder().put("bindId", name).putAll(why).build();
        effects.emit(id(), since, new Fact(FactTypes.BIND_REJECTED, data).on(key));
    }

    /** Hears the {@code service.failed} of one of its requests. If that was an item's, {@code extra} has what else is known. */
    void hearFailure(@Nullable String key, JsonObject failure, JsonObject extra, Effects effects) {
        if (act.failsAs() != null) {
            JsonObject.Builder data =
                    JsonObject.of("cause", failure.path("cause"), "reason", failure.path("reason")).toBuilder();
            data.putIfPresent("carried", failure.get("carried")).putAll(extra);
            effects.emit(id(), Entry.NONE, Emission.fact(key, act.failsAs(), data.build()));
        }
    }

    private void rearm(@Nullable String key, JsonObject scope, long since, Effects effects) {
        JsonObject standing = standingIn(scope);
        if (standing.isEmpty() || isSpent(key)) {
            barriers.remove(key);
        } else {
            barriers.put(key, standing, since, Wait.Rest.AT_REST, effects.time());
        }
    }

    @Override
    void follow(Tuple logged, boolean acted, Effects effects) {
        boolean isRejection = logged.isFact(FactTypes.BIND_REJECTED);
        if (logged.isFact(FactTypes.SERVICE_REQUEST) || logged.isFact(FactTypes.SERVICE_EACH)) {
            asked(logged, numberIn(logged, '#').orElse(0), effects);
        } else if (!isRejection && act.deed() instanceof Service) {
            // It follows from a request, and not from the barrier.
            return;
        } else if (!isRejection) {
            spend(logged, effects);
        }
        Wait<JsonObject> held = barriers.get(logged.key());
        if (held != null && !acted) {
            rearm(logged.key(), held.value(), held.offset(), effects);
        }
    }

    @Override
    void forget(@Nullable String key, Effects effects) {
        barriers.remove(key);
        spent.remove(key);
    }

    public List<Definition.Demand> demands() {
        return act.demands();
    }

    @Override
    public @Nullable Wait<JsonObject> heldOn(@Nullable String key) {
        return barriers.get(key);
    }

    @Override
    long footprintOn(@Nullable String key) {
        return barriers.footprintOn(key);
    }

    Holdings<JsonObject> barriers() {
        return barriers;
    }

    Marks spent() {
        return spent;
    }

    /** A barrier of an earlier definition as one of its own. One that would be full could never act, and keeps only what stands. */
    JsonObject adopt(JsonObject barrier, Map<String, String> keeps) {
        JsonObject.Builder own = JsonObject.builder();
        barrier.forEach((old, understanding) ->
                Optional.ofNullable(keeps.get(old)).ifPresent(next -> own.put(next, understanding)));
        return own.size() < demands().size() ? own.build() : standingIn(own.build());
    }

    private JsonObject standingIn(JsonObject barrier) {
        JsonObject.Builder standing = JsonObject.builder();
        for (Definition.Demand demand : demands()) {
            standing.putIfPresent(demand.name(), demand.standing() ? barrier.get(demand.name()) : null);
        }
        return standing.build();
    }

    @Override
    boolean takeOver(ActiveDefinition predecessor, Map<String, String> keeps, Effects effects) {
        Bind earlier = (Bind) predecessor;
        spent = earlier.spent;
        barriers.takeFrom(earlier.barriers);
        rewriteBarriers(barrier -> adopt(barrier, keeps), effects);
        return true;
    }

    /** The barriers that hold a readiness of this knot with this slot. */
    Stream<Wait<?>> barriersWith(String knotId, String slot) {
        List<Definition.Demand> demands = demandsByKnot.getOrDefault(knotId, List.of());
        return barriers.all().stream()
                .filter(held -> demands.stream()
                        .anyMatch(demand ->
                                !held.value().path(demand.name()).path(slot).isNull()))
                .map(held -> held);
    }

    /** Gives each slot of a knot that it names its new name, and drops one that gets none. */
    void renameSlots(String knotId, Function<String, Optional<String>> names, Effects effects) {
        rewriteBarriers(
                barrier -> {
                    JsonObject.Builder next = barrier.toBuilder();
                    for (Definition.Demand demand : demandsByKnot.getOrDefault(knotId, List.of())) {
                        if (barrier.get(demand.name()) instanceof JsonObject slots) {
                            JsonObject.Builder renamed = JsonObject.builder();
                            slots.forEach((slot, value) -> names.apply(slot).ifPresent(own -> renamed.put(own, value)));
                            next.put(demand.name(), renamed.build());
                        }
                    }
                    return next.build();
                },
                effects);
    }

    private void rewriteBarriers(UnaryOperator<JsonObject> rewrite, Effects effects) {
        for (Wait<JsonObject> held : barriers.oldestFirst()) {
            JsonObject next = rewrite.apply(held.value());
            if (next.isEmpty()) {
                barriers.remove(held.key());
            } else {
                Wait.Rest rest = Wait.Rest.of(standingIn(next).size() == next.size());
                barriers.put(held.key(), next, held.offset(), rest, effects.time());
            }
        }
    }

    @Override
    void retire(@Nullable ActiveDefinition successor, Effects effects) {
        if (successor instanceof Bind next) {
            next.spent = spent;
            if (next.demands().equals(demands())) {
                next.barriers.takeFrom(barriers);
            }
        } else {
            spent.clear();
        }
        barriers.clear();
    }

    @Override
    Optional<Rows> cut() {
        return Optional.of(Rows.concat(List.of(barriers.cut(scope -> scope), spent.cut())));
    }

    @Override
    void restore(Row row) {
        switch (row.tag()) {
            case "held" -> barriers.restore(row, Json::asObject);
            case "spent", "spentFor", "spentAt" -> spent.restore(row);
            default -> throw row.unknown();
        }
    }
}
