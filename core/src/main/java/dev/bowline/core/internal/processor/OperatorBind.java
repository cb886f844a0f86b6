package dev.bowline.core.internal.processor;

import dev.bowline.core.Tuple;
import dev.bowline.core.internal.FactTypes;
import dev.bowline.core.internal.Reasons;
import dev.bowline.core.internal.Row;
import dev.bowline.core.internal.Rows;
import dev.bowline.core.internal.definition.Definition;
import dev.bowline.core.internal.definition.Gate;
import dev.bowline.core.internal.expression.ExpressionException;
import dev.bowline.core.internal.waiting.Wait;
import dev.bowline.core.internal.waiting.WaitIndex;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.json.JsonString;
import dev.bowline.core.reading.Waiting;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** An operator bind: a barrier per key gathers understandings, and when it is full the bind asks for its service. */
public final class OperatorBind extends Bind {
    private final Definition.Operate operate;
    private final Map<String, List<Definition.Demand>> demandsByKnot;

    /** How many requests each bind id has made. Sown binds with one id share their count. */
    private final Map<String, Long> requestCounts;

    /** The scope gathered so far on each key. One with only standing demands rests. */
    private Holdings<JsonObject> barriers;

    /** The keys on which a {@code once} bind has made its request. */
    private KeySet spent;

    OperatorBind(Definition definition, Definition.Operate operate, WaitIndex waits, Map<String, Long> requestCounts) {
        super(definition);
        this.operate = operate;
        this.demandsByKnot = operate.demands().stream().collect(Collectors.groupingBy(Definition.Demand::knot));
        this.requestCounts = requestCounts;
        this.barriers = new Holdings<>(waits, Waiting.Kind.BARRIER, definition.id(), JsonObject::footprint);
        this.spent = new KeySet(waits.stateSize());
    }

    @Override
    Set<String> listensTo() {
        return demandsByKnot.keySet();
    }

    @Override
    Optional<String> writes() {
        return operate.service().declared().path("emit").path("writes") instanceof JsonString type
                ? Optional.of(type.value())
                : Optional.empty();
    }

    @Override
    boolean hear(Tuple ready, String knotId, Effects effects) {
        String key = ready.key();
        if (isSpent(key)) {
            return false;
        }
        Wait<JsonObject> held = barriers.get(key);
        long since = held == null ? ready.offset() : held.offset();
        boolean rests = held == null || held.rests();
        JsonObject.Builder gathering = (held == null ? JsonObject.EMPTY : held.value()).toBuilder();
        for (Definition.Demand demand : demandsByKnot.getOrDefault(knotId, List.of())) {
            gathering.put(demand.name(), ready.payload().path("understanding"));
            rests &= demand.standing();
        }
        JsonObject scope = gathering.build();
        effects.heard(id());
        if (scope.size() < demands().size()) {
            barriers.put(key, scope, since, rests, effects.time());
            return false;
        }
        if (!effects.isHalted()) {
            act(key, scope, since, effects);
        }
        rearm(key, scope, since, effects);
        return true;
    }

    private boolean isSpent(@Nullable String key) {
        return operate.once() && spent.contains(key);
    }

    private void act(@Nullable String key, JsonObject scope, long since, Effects effects) {
        try {
            for (Gate gate : operate.gates()) {
                Optional<String> refusal = gate.refusal(scope);
                if (refusal.isPresent()) {
                    reject(key, refusal.get(), since, effects);
                    return;
                }
            }
            long number = requestCounts.getOrDefault(name, 0L) + 1;
            if (effects.emit(
                    id(),
                    since,
                    operate.service().request(name, name + "#" + number, scope).on(key))) {
                asked(key, number);
            }
        } catch (ExpressionException e) {
            reject(key, Reasons.of(e), since, effects);
        }
    }

    private void asked(@Nullable String key, long number) {
        requestCounts.merge(name, number, Math::max);
        if (operate.once()) {
            spent.add(key);
        }
    }

    private void rearm(@Nullable String key, JsonObject scope, long since, Effects effects) {
        JsonObject.Builder standing = JsonObject.builder();
        for (Definition.Demand demand : demands()) {
            standing.putIfPresent(demand.name(), demand.standing() ? scope.get(demand.name()) : null);
        }
        if (standing.size() == 0 || isSpent(key)) {
            barriers.remove(key);
        } else {
            barriers.put(key, standing.build(), since, true, effects.time());
        }
    }

    @Override
    void follow(Tuple logged, boolean acted, Effects effects) {
        if (logged.isFact(FactTypes.SERVICE_REQUEST)) {
            asked(logged.key(), numberIn(logged, '#').orElse(0));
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
        return operate.demands();
    }

    @Override
    public @Nullable Wait<JsonObject> heldOn(@Nullable String key) {
        return barriers.get(key);
    }

    @Override
    long footprintOn(@Nullable String key) {
        return barriers.footprintOn(key);
    }

    private boolean keepsBarriersUnder(Definition.Body successor) {
        return successor instanceof Definition.Operate next && next.demands().equals(demands());
    }

    @Override
    Optional<String> lossUnder(Definition.Body successor) {
        if (!barriers.keys().isEmpty() && !keepsBarriersUnder(successor)) {
            return Optional.of(id() + " has a half-filled barrier on " + describeKeys(barriers.keys()));
        } else if (spent.size() > 0 && !(successor instanceof Definition.Operate)) {
            return Optional.of(
                    id() + " remembers acting once on " + spent.size() + (spent.size() == 1 ? " key" : " keys"));
        }
        return Optional.empty();
    }

    @Override
    void retire(@Nullable ActiveDefinition successor, Effects effects) {
        if (successor instanceof OperatorBind next) {
            next.spent = spent;
            if (keepsBarriersUnder(next.operate)) {
                next.barriers = barriers;
                return;
            }
        } else {
            spent.clear();
        }
        barriers.clear();
    }

    @Override
    Optional<Rows> cut() {
        return Optional.of(Rows.concat(List.of(barriers.cut(scope -> scope), spent.cut("spent"))));
    }

    @Override
    void restore(Row row) {
        switch (row.tag()) {
            case "held" -> barriers.restore(row, Json::asObject);
            case "spent" -> spent.restore(row);
            default -> throw row.unknown();
        }
    }
}
