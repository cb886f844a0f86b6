package dev.bowline.core.internal.knot;

import static java.util.Objects.requireNonNull;

import dev.bowline.core.Fact;
import dev.bowline.core.internal.Fields;
import dev.bowline.core.internal.expression.Expression;
import dev.bowline.core.internal.expression.Variables;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonNull;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.reading.Reading;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The {@code deterministic} strategy: facts fill slots, and a condition over the slots says when that is enough. */
final class DeterministicKnot implements BuiltInKnot<Slots> {
    private final List<Rule> rules;
    private final Map<String, Rule> bySlot = new HashMap<>();
    private final Expression condition;

    DeterministicKnot(Fields config) {
        rules = Rule.parseAll(config.child("wind"));
        condition = config.required("condition", source -> Expression.compile(source.asString()));
        for (Rule rule : rules) {
            if (bySlot.put(rule.slot(), rule) != null) {
                throw new IllegalArgumentException("the slot " + rule.slot() + " is repeated");
            }
        }
        for (String name : condition.names()) {
            if (!bySlot.containsKey(name)) {
                throw new IllegalArgumentException("condition: there is no slot " + name);
            }
        }
    }

    @Override
    public Set<String> factTypes() {
        return Rule.factTypes(rules);
    }

    @Override
    public Slots emptyClew() {
        return Slots.EMPTY;
    }

    @Override
    public boolean matches(Fact fact) {
        return Rule.anyAccepts(rules, fact);
    }

    @Override
    public Slots wind(Slots clew, Fact fact, Requests requests) {
        // All that can fail comes first, since a list's shared array would keep the item of a fact that was not taken.
        @Nullable Object[] next = new Object[rules.size()];
        for (int i = 0; i < next.length; i++) {
            Rule rule = rules.get(i);
            if (rule.accepts(fact)) {
                next[i] = rule.reducer().keepsMany() ? rule : reduce(clew, rule, fact);
            }
        }
        Slots slots = clew;
        for (int i = 0; i < next.length; i++) {
            Object value = next[i] instanceof Rule rule ? reduce(clew, rule, fact) : next[i];
            String slot = rules.get(i).slot();
            if (value != null) {
                slots = value instanceof JsonNull ? slots.without(slot) : slots.with(slot, value);
            }
        }
        return slots;
    }

    private static Object reduce(Slots clew, Rule rule, Fact fact) {
        return rule.reducer().reduce(valueOf(clew, rule), rule.value(fact), rule);
    }

    private static Object valueOf(Slots slots, Rule rule) {
        Object value = slots.get(rule.slot());
        return value == null ? rule.reducer().empty() : value;
    }

    @Override
    public boolean test(Slots clew) {
        return condition.holds(new Variables() {
            @Override
            public Object value(String name) {
                return valueOf(clew, rule(name));
            }

            @Override
            public boolean isEmpty(String name) {
                return clew.get(name) == null;
            }
        });
    }

    @Override
    public JsonObject understanding(Slots clew) {
        return clew.toJson();
    }

    @Override
    public Progress progress(Slots clew) {
        Set<String> wanted = new HashSet<>(condition.names());
        condition.guards().stream().filter(Expression.Guard::wantsEmpty).forEach(guard -> wanted.remove(guard.name()));
        List<Reading.Slot> lacking = rules.stream()
                .filter(rule -> wanted.contains(rule.slot()) && clew.get(rule.slot()) == null)
                .map(Rule::lack)
                .toList();
        return new Progress(clew.names(), lacking, condition.toString(), false);
    }

    @Override
    public boolean gathers(String factType) {
        return Rule.anyAppends(rules, factType);
    }

    @Override
    public long footprint(Slots clew) {
        return clew.footprint();
    }

    @Override
    public Json save(Slots clew) {
        return clew.toJson();
    }

    @Override
    public Slots load(Json saved) {
        Slots slots = Slots.EMPTY;
        for (String name : saved.asObject().names()) {
            Rule rule = rule(name);
            slots = slots.with(rule.slot(), rule.reducer().load(saved.path(name)));
        }
        return slots;
    }

    private Rule rule(String slot) {
        return requireNonNull(bySlot.get(slot));
    }
}
