package dev.bowline.core.internal.knot;

import dev.bowline.core.Fact;
import dev.bowline.core.Integrator;
import dev.bowline.core.internal.Fields;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonNumber;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.reading.Reading;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A {@code semantic_evaluator} that keeps its deltas and has an {@link Integrator} grade them on the spot. */
final class LocalKnot implements BuiltInKnot<LocalKnot.Clew> {
    /** The deltas of each filled slot, in the order first filled, and what the integrator made of them. */
    record Clew(Map<String, Trail<String>> deltas, String state, Json grade) {}

    private static final Clew EMPTY = new Clew(Map.of(), "", JsonNumber.of(0));

    private final List<Rule> rules;
    private final List<String> slots;
    private final Questions questions;
    private final Integrator integrator;

    LocalKnot(Fields config, Integrator integrator) {
        this.rules = Rule.parseAll(config.child("wind"));
        this.slots = rules.stream().map(Rule::slot).distinct().toList();
        this.questions = Questions.parse(config.child("condition"));
        this.integrator = integrator;
    }

    @Override
    public Set<String> factTypes() {
        return Rule.factTypes(rules);
    }

    @Override
    public boolean usesStandardIntegrator() {
        return integrator.equals(Integrator.JOINING);
    }

    @Override
    public Clew emptyClew() {
        return EMPTY;
    }

    @Override
    public boolean matches(Fact fact) {
        return Rule.anyAccepts(rules, fact);
    }

    @Override
    public Clew wind(Clew clew, Fact fact, Requests requests) {
        Map<String, Trail<String>> deltas = new LinkedHashMap<>(clew.deltas());
        for (Rule rule : rules) {
            if (rule.accepts(fact)) {
                int keep = rule.reducer().keepsMany() ? rule.keep() : 1;
                Trail<String> before = deltas.getOrDefault(rule.slot(), Trail.of(List.of()));
                deltas.put(rule.slot(), before.plus(rule.delta(fact, rules.size()), keep));
            }
        }
        Integrator.Understanding understood =
                integrator.integrate(questions.texts(), slots, Collections.unmodifiableMap(deltas));
        return new Clew(deltas, Json.of(understood.state()).asString(), JsonNumber.of(understood.grade()));
    }

    @Override
    public boolean test(Clew clew) {
        return questions.metBy(clew.grade());
    }

    @Override
    public JsonObject understanding(Clew clew) {
        return Questions.understanding(clew.state(), clew.grade());
    }

    @Override
    public Progress progress(Clew clew) {
        List<Reading.Slot> lacking = rules.stream()
                .filter(rule -> !clew.deltas().containsKey(rule.slot()))
                .map(Rule::lack)
                .toList();
        return new Progress(List.copyOf(clew.deltas().keySet()), lacking, questions.shortfall(clew.grade()), false);
    }

    @Override
    public Json save(Clew clew) {
        JsonObject.Builder deltas = JsonObject.builder();
        clew.deltas().forEach((slot, trail) -> deltas.put(slot, JsonArray.copyOf(trail)));
        return understanding(clew).with("deltas", deltas.build());
    }

    @Override
    public Clew load(Json saved) {
        Fields stored = Fields.of(saved.path("deltas"));
        Map<String, Trail<String>> deltas = new LinkedHashMap<>();
        stored.object().names().forEach(slot -> deltas.put(slot, Trail.of(stored.list(slot, Json::asString))));
        return new Clew(deltas, saved.path("state").asString(), saved.path("grade"));
    }
}
