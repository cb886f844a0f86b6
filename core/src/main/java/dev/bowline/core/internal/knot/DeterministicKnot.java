package dev.bowline.core.internal.knot;

import static java.util.Objects.requireNonNull;

import dev.bowline.core.Fact;
import dev.bowline.core.internal.Fields;
import dev.bowline.core.internal.Trail;
import dev.bowline.core.internal.Window;
import dev.bowline.core.internal.expression.Expression;
import dev.bowline.core.internal.expression.Variables;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.reading.Reading;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The {@code deterministic} strategy: facts fill slots, and a condition over the slots says when that is enough. */
final class DeterministicKnot implements BuiltInKnot<Slots> {
    private final List<Rule> rules;
    private final Map<String, Rule> bySlot = new HashMap<>();
    private final SlotRules slotRules;
    private final Expression condition;
    private final JsonObject emptySlots;
    private final boolean hasStanding;
    private final boolean remembersValues;

    DeterministicKnot(Fields config) {
        rules = Rule.parseAll(config.child("wind"));
        slotRules = new SlotRules(rules);
        condition = config.required("condition", source -> Expression.compile(source.asString()));
        for (Rule rule : rules) {
            if (bySlot.put(rule.slot(), rule) != null) {
                throw new IllegalArgumentException("the slot " + rule.slot() + " is repeated");
            }
        }
        for (String name : condition.names()) {
            if (!bySlot.containsKey(name) && !name.equals(Variables.KEY)) {
                throw new IllegalArgumentException("condition: there is no slot " + name);
            }
        }
        JsonObject.Builder empty = JsonObject.builder();
        rules.forEach(rule -> empty.put(rule.slot(), rule.reducer().keepsMany() ? JsonArray.EMPTY : rule.empty()));
        emptySlots = empty.build();
        hasStanding = rules.stream().anyMatch(Rule::standing);
        remembersValues = rules.stream().anyMatch(rule -> rule.uniqueBy() != null);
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
        return Rule.anyMayAccept(rules, fact);
    }

    @Override
    public @Nullable Slots take(Slots clew, Fact fact, Occasion occasion) {
        SlotFilling filling = new SlotFilling(this, clew, fact, occasion);
        for (int i = 0; i < rules.size(); i++) {
            filling.offerTo(rules.get(i));
        }
        return filling.finish();
    }

    @Override
    public boolean test(Slots clew) {
        return test(clew, null);
    }

    @Override
    public boolean test(Slots clew, @Nullable String key) {
        return condition.holds(variables(clew, key));
    }

    @Override
    public Variables variables(Slots clew, @Nullable String key) {
        return new Variables() {
            @Override
            public Object value(String name) {
                Object value = clew.get(name);
                return value != null ? value : isKey(name) ? Json.of(key) : emptySlots.path(name);
            }

            @Override
            public boolean isEmpty(String name) {
                return clew.get(name) == null && (key == null || !isKey(name));
            }

            private boolean isKey(String name) {
                return name.equals(KEY) && !emptySlots.has(name);
            }
        };
    }

    @Override
    public JsonObject emptySlots() {
        return emptySlots;
    }

    /** What stands and what has been seen. */
    @Override
    public Slots reset(Slots clew) {
        if (!hasStanding && clew.seen().isEmpty()) {
            return Slots.EMPTY;
        }
        Slots kept = clew;
        for (Rule rule : rules) {
            kept = rule.standing() ? kept : kept.without(rule.slot());
        }
        return kept;
    }

    @Override
    public boolean holdsFacts(Slots clew) {
        return clew.size() > 0;
    }

    @Override
    public boolean rests(Slots clew) {
        return hasStanding ? clew.names().stream().allMatch(slot -> rule(slot).standing()) : !holdsFacts(clew);
    }

    @Override
    public Map<String, Integer> seen(Slots clew) {
        Map<String, Integer> counts = new TreeMap<>();
        clew.seen().forEach((slot, values) -> counts.put(slot, values.size()));
        return counts;
    }

    @Override
    public boolean remembersValues() {
        return remembersValues;
    }

    @Override
    public long firstSeen(Slots clew) {
        long first = Long.MAX_VALUE;
        for (SeenValues values : clew.seen().values()) {
            first = Math.min(first, values.first());
        }
        return first;
    }

    @Override
    public Slots seenAfter(Slots clew, long offset) {
        Slots left = clew;
        for (String slot : clew.seen().keySet()) {
            left = left.withSeen(slot, clew.seenBy(slot).after(offset));
        }
        return left;
    }

    @Override
    public SlotRules slots() {
        return slotRules;
    }

    @Override
    public Collection<String> filled(Slots clew) {
        return clew.names();
    }

    /** A slot remembers what it has seen even if it loses its content, or a fact that came twice would count twice. */
    @Override
    public Slots adopt(Slots clew, Map<String, String> keeps) {
        Slots own = Slots.EMPTY;
        for (String old : clew.names()) {
            Rule rule = bySlot.get(keeps.get(old));
            Object value = requireNonNull(clew.get(old));
            if (rule != null) {
                own = own.with(
                        rule.slot(), rule.by() == null && value instanceof Window items ? Trail.of(items) : value);
            }
        }
        for (String old : clew.seen().keySet()) {
            Rule rule = bySlot.get(slotRules.heirOf(old, keeps));
            if (rule != null && rule.uniqueBy() != null) {
                own = own.withSeen(rule.slot(), clew.seenBy(old));
            }
        }
        return own;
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
        String source = condition.toString();
        return new Progress(clew.names(), lacking, source.equals("false") ? "its deadline" : source, false);
    }

    @Override
    public boolean gathers(String factType) {
        return Rule.anyGathers(rules, factType);
    }

    @Override
    public long footprint(Slots clew) {
        return clew.footprint();
    }

    /** The slots; or if they have seen anything, a list of the slots and that. */
    @Override
    public Json save(Slots clew) {
        JsonObject slots = clew.toJson();
        JsonObject.Builder seen = JsonObject.builder();
        for (Rule rule : rules) {
            slots = clew.get(rule.slot()) instanceof Window window ? slots.with(rule.slot(), window.save()) : slots;
            if (clew.seen().containsKey(rule.slot())) {
                seen.put(rule.slot(), clew.seenBy(rule.slot()).save());
            }
        }
        return seen.size() == 0 ? slots : JsonArray.of(slots, seen.build());
    }

    @Override
    public Slots load(Json saved) {
        JsonArray parts = saved instanceof JsonArray both ? both : JsonArray.of(saved, JsonObject.EMPTY);
        Slots slots = Slots.EMPTY;
        for (String name : parts.get(0).asObject().names()) {
            Rule rule = rule(name);
            Json value = parts.get(0).path(name);
            slots = slots.with(rule.slot(), rule.by() == null ? rule.reducer().load(value) : Window.load(value));
        }
        for (String name : parts.get(1).asObject().names()) {
            slots = slots.withSeen(
                    rule(name).slot(), SeenValues.load(parts.get(1).path(name)));
        }
        return slots;
    }

    private Rule rule(String slot) {
        return requireNonNull(bySlot.get(slot));
    }
}
