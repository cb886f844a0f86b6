package dev.bowline.core.internal.knot;

import static java.util.Objects.requireNonNullElse;

import dev.bowline.core.Fact;
import dev.bowline.core.internal.Window;
import dev.bowline.core.internal.expression.Expression;
import dev.bowline.core.internal.expression.ExpressionException;
import dev.bowline.core.internal.expression.Variables;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonNull;
import dev.bowline.core.json.JsonString;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One fact on its way through a deterministic knot's rules, each of which sees the slots as the earlier ones left them. A list is
 * extended only when it is read or all rules have passed, since its shared array would keep the item of a fact that failed.
 */
final class SlotFilling implements Variables {
    private record Appended(Rule rule, Json item) {}

    private record Marked(String slot, JsonString mark) {}

    private final DeterministicKnot knot;
    private final Fact fact;
    private final BuiltInKnot.Occasion occasion;
    private final Variables variables;
    private final List<Appended> appended = new ArrayList<>(0);
    private final List<Marked> marked = new ArrayList<>(0);
    private Slots slots;
    private boolean isTaken;

    SlotFilling(DeterministicKnot knot, Slots clew, Fact fact, BuiltInKnot.Occasion occasion) {
        this.knot = knot;
        this.slots = clew;
        this.fact = fact;
        this.occasion = occasion;
        this.variables = Rule.variablesAmong(fact, this);
    }

    void offerTo(Rule rule) {
        if (!rule.accepts(fact, variables) || isRepeatFor(rule)) {
            return;
        }
        Json value = rule.valueOf(fact, variables);
        Expression by = rule.by();
        if (by != null) {
            Instant time = by.timeIn(by.evaluate(variables));
            Window window = (Window) held(rule);
            if (window.hasPassed(time, rule.within())) {
                passOver(rule, "holds nothing as old as " + time);
                return;
            }
            slots = slots.with(rule.slot(), window.plus(time, value, rule.within(), rule.keep()));
        } else if (rule.reducer().keepsMany()) {
            appended.add(new Appended(rule, value));
        } else {
            reduce(rule, value);
        }
        isTaken = true;
    }

    private void passOver(Rule rule, String why) {
        occasion.notes().accept("passed over this " + fact.type() + ", since its slot " + rule.slot() + " " + why);
    }

    private boolean isRepeatFor(Rule rule) {
        if (rule.uniqueBy() == null) {
            return false;
        }
        Json value = rule.uniqueBy().evaluate(variables);
        if (value.isNull()) {
            throw new ExpressionException(
                    "the slot " + rule.slot() + " is unique by `" + rule.uniqueBy() + "`, which is null");
        }
        JsonString mark = SeenValues.markOf(value);
        if (slots.seenBy(rule.slot()).contains(mark)) {
            passOver(rule, "has seen " + (value.weight() < 100 ? value : "its " + rule.uniqueBy()));
            return true;
        }
        marked.add(new Marked(rule.slot(), mark));
        return false;
    }

    private void reduce(Rule rule, Json value) {
        Object next = rule.reducer().reduce(held(rule), value, rule);
        slots = next instanceof JsonNull ? slots.without(rule.slot()) : slots.with(rule.slot(), next);
    }

    private Object held(Rule rule) {
        return requireNonNullElse(slots.get(rule.slot()), rule.empty());
    }

    private Slots extended() {
        appended.forEach(next -> reduce(next.rule(), next.item()));
        appended.clear();
        return slots;
    }

    /** The clew once every rule has had the fact; null if none took it. */
    @Nullable
    Slots finish() {
        Slots all = extended();
        for (Marked next : marked) {
            all = all.withSeen(next.slot(), all.seenBy(next.slot()).plus(next.mark(), occasion.offset()));
        }
        return isTaken ? all : null;
    }

    @Override
    public Object value(String name) {
        return knot.variables(extended(), occasion.key()).value(name);
    }

    @Override
    public boolean isEmpty(String name) {
        return knot.variables(extended(), occasion.key()).isEmpty(name);
    }
}
