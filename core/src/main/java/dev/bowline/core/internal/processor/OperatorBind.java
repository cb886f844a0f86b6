package dev.bowline.core.internal.processor;

import static java.util.Objects.requireNonNullElse;

import dev.bowline.core.Emission;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.Fields;
import dev.bowline.core.internal.Reasons;
import dev.bowline.core.internal.Row;
import dev.bowline.core.internal.Rows;
import dev.bowline.core.internal.expression.ExpressionException;
import dev.bowline.core.json.JsonObject;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** An operator bind: a barrier per key gathers understandings, and when it is full the bind asks for its service. */
public final class OperatorBind extends Bind {
    /** A name in the scope, and the knot that fills it. {@code on} is the first of these. */
    public record Demand(String name, String knot, boolean standing) {}

    private final List<Demand> demands = new ArrayList<>();
    private final Map<String, List<Demand>> demandsByKnot;
    private final List<Gate> gates;
    private final boolean once;
    private final Service service;

    /** The scope gathered so far on each key. */
    private Map<@Nullable String, JsonObject> barriers = new HashMap<>();

    /** The keys on which a {@code once} bind has made its request. */
    private Set<@Nullable String> spent = new HashSet<>();

    OperatorBind(Emission definition) {
        super(definition);
        Fields operator = new Fields(definition.payload()).child("operator");
        String on = operator.textOrNull("on");
        if (on != null) {
            demands.add(new Demand(requireNonNullElse(operator.textOrNull("on_as"), "activation"), on, false));
        }
        for (Fields demand : operator.list("demands", Fields::of)) {
            demands.add(new Demand(demand.text("as"), demand.text("knot"), demand.flag("standing")));
        }
        if (demands.stream().allMatch(Demand::standing)) {
            throw new IllegalArgumentException("it needs `on`, or a demand that is not standing");
        } else if (demands.stream().map(Demand::name).distinct().count() < demands.size()) {
            throw new IllegalArgumentException("a name in its scope is repeated");
        }
        demandsByKnot = demands.stream().collect(Collectors.groupingBy(Demand::knot));
        gates = operator.list("gates", Gate::parse);
        once = operator.flag("once");
        service = operator.required("service", declared -> new Service(Fields.of(declared)));
    }

    @Override
    Set<String> listensTo() {
        return demandsByKnot.keySet();
    }

    @Override
    boolean hear(Tuple ready, String knotId, Map<String, Long> requestCounts, Effects effects) {
        String key = ready.key();
        if (once && spent.contains(key)) {
            return false;
        }
        JsonObject.Builder gathering = barriers.getOrDefault(key, JsonObject.EMPTY).toBuilder();
        for (Demand demand : demandsByKnot.getOrDefault(knotId, List.of())) {
            gathering.put(demand.name(), ready.payload().path("understanding"));
        }
        JsonObject scope = gathering.build();
        effects.gathered(this, ready);
        if (scope.size() < demands.size()) {
            barriers.put(key, scope);
            return false;
        }
        act(key, scope, requestCounts, effects);
        rearm(key, scope);
        effects.cleared(this, key);
        return true;
    }

    private void act(@Nullable String key, JsonObject scope, Map<String, Long> requestCounts, Effects effects) {
        try {
            for (Gate gate : gates) {
                Optional<String> refusal = gate.refusal(scope);
                if (refusal.isPresent()) {
                    reject(key, refusal.get(), effects);
                    return;
                }
            }
            long number = requestCounts.getOrDefault(id(), 0L) + 1;
            effects.emit(this, service.request(id(), id() + "#" + number, scope).on(key));
            requestCounts.put(id(), number);
            if (once) {
                spent.add(key);
            }
        } catch (ExpressionException e) {
            reject(key, Reasons.of(e), effects);
        }
    }

    private void rearm(@Nullable String key, JsonObject scope) {
        JsonObject.Builder standing = JsonObject.builder();
        for (Demand demand : demands) {
            standing.putIfPresent(demand.name(), demand.standing() ? scope.get(demand.name()) : null);
        }
        if (standing.size() == 0 || (once && spent.contains(key))) {
            barriers.remove(key);
        } else {
            barriers.put(key, standing.build());
        }
    }

    void forget(@Nullable String key) {
        barriers.remove(key);
        spent.remove(key);
    }

    public List<Demand> demands() {
        return Collections.unmodifiableList(demands);
    }

    /** The scope gathered so far on each key that has one. */
    public Map<@Nullable String, JsonObject> barriers() {
        return Collections.unmodifiableMap(barriers);
    }

    @Override
    Optional<String> lossUnder(@Nullable ActiveDefinition successor) {
        if (!barriers.isEmpty() && !(successor instanceof OperatorBind next && next.demands.equals(demands))) {
            return Optional.of("bind " + id() + " has a half-filled barrier on " + keys(barriers.keySet()));
        } else if (!spent.isEmpty() && !(successor instanceof OperatorBind)) {
            return Optional.of("bind " + id() + " remembers acting once on " + keys(spent));
        }
        return Optional.empty();
    }

    @Override
    void retire(@Nullable ActiveDefinition successor, Effects effects) {
        if (successor instanceof OperatorBind next) {
            next.spent = spent;
            if (next.demands.equals(demands)) {
                next.barriers = barriers;
            }
        }
    }

    @Override
    Optional<Rows> cut() {
        return Optional.of(Rows.concat(List.of(
                Rows.of(barriers, (key, scope) -> Row.of("barrier", key, scope)),
                Rows.of(spent, key -> Row.of("spent", key)))));
    }

    @Override
    void restore(Row row) {
        switch (row.tag()) {
            case "barrier" -> barriers.put(row.textOrNull(1), row.get(2).asObject());
            case "spent" -> spent.add(row.textOrNull(1));
            default -> throw row.unknown();
        }
    }
}
