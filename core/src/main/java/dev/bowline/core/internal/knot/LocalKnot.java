package dev.bowline.core.internal.knot;

import dev.bowline.core.Fact;
import dev.bowline.core.Integrator;
import dev.bowline.core.internal.Fields;
import dev.bowline.core.internal.StateSize;
import dev.bowline.core.internal.Trail;
import dev.bowline.core.internal.expression.Variables;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonNumber;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.reading.Reading;
import java.util.AbstractList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.RandomAccess;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A {@code semantic_evaluator} that keeps its deltas and has an {@link Integrator} grade them on the spot. */
final class LocalKnot implements BuiltInKnot<LocalKnot.Clew> {
    /**
     * The deltas of each filled slot, in the order first filled, and what the integrator made of them.
     *
     * @param state null under the standard integrator. Its state is as long as all the deltas, so it is made only when wanted
     */
    record Clew(Map<String, Trail> deltas, @Nullable String state, Json grade) {}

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
        return Rule.anyMayAccept(rules, fact);
    }

    @Override
    public @Nullable Clew take(Clew clew, Fact fact, Occasion occasion) {
        Variables variables = Rule.variables(fact, occasion.key());
        List<Rule> accepting =
                rules.stream().filter(rule -> rule.accepts(fact, variables)).toList();
        if (accepting.isEmpty()) {
            return null;
        }
        Map<String, Trail> deltas = new LinkedHashMap<>(clew.deltas());
        for (Rule rule : accepting) {
            int keep = rule.reducer().keepsMany() ? rule.keep() : 1;
            Trail before = deltas.getOrDefault(rule.slot(), Trail.EMPTY);
            deltas.put(rule.slot(), before.plus(rule.delta(fact, variables, rules.size()), keep));
        }
        if (usesStandardIntegrator()) {
            return gradedAsStandard(deltas);
        }
        Integrator.Understanding understood = integrate(deltas, Texts::new);
        return new Clew(deltas, Json.of(understood.state()).asString(), JsonNumber.of(understood.grade()));
    }

    /** The standard grade depends only on which slots are filled. */
    private Clew gradedAsStandard(Map<String, Trail> deltas) {
        return new Clew(
                deltas,
                null,
                JsonNumber.of(integrate(deltas, trail -> List.of()).grade()));
    }

    @Override
    public SlotRules slots() {
        return new SlotRules(rules);
    }

    @Override
    public Collection<String> filled(Clew clew) {
        return clew.deltas().keySet();
    }

    /** What a host's integrator understood stands until the next fact. */
    @Override
    public Clew adopt(Clew clew, Map<String, String> keeps) {
        Map<String, Trail> deltas = new LinkedHashMap<>();
        clew.deltas()
                .forEach(
                        (old, trail) -> Optional.ofNullable(keeps.get(old)).ifPresent(slot -> deltas.put(slot, trail)));
        if (deltas.isEmpty()) {
            return EMPTY;
        }
        return usesStandardIntegrator() ? gradedAsStandard(deltas) : new Clew(deltas, clew.state(), clew.grade());
    }

    private Integrator.Understanding integrate(Map<String, Trail> deltas, Function<Trail, List<String>> texts) {
        Map<String, List<String>> shown = new LinkedHashMap<>();
        deltas.forEach((slot, trail) -> shown.put(slot, texts.apply(trail)));
        return integrator.integrate(questions.texts(), slots, Collections.unmodifiableMap(shown));
    }

    /** A view of deltas as text. */
    private static final class Texts extends AbstractList<String> implements RandomAccess {
        private final Trail deltas;

        Texts(Trail deltas) {
            this.deltas = deltas;
        }

        @Override
        public String get(int index) {
            return deltas.get(index).asString();
        }

        @Override
        public int size() {
            return deltas.size();
        }
    }

    @Override
    public boolean test(Clew clew) {
        return questions.metBy(clew.grade());
    }

    @Override
    public JsonObject understanding(Clew clew) {
        String state =
                clew.state() == null ? integrate(clew.deltas(), Texts::new).state() : clew.state();
        return Questions.understanding(state, clew.grade());
    }

    @Override
    public boolean gathers(String factType) {
        return Rule.anyGathers(rules, factType);
    }

    @Override
    public long footprint(Clew clew) {
        return 200
                + StateSize.of(clew.state())
                + clew.deltas().values().stream()
                        .mapToLong(trail -> JsonArray.copyOf(trail).footprint())
                        .sum();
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
        return JsonObject.of("grade", clew.grade(), "deltas", deltas.build()).with("state", clew.state());
    }

    @Override
    public Clew load(Json saved) {

        Map<String, Trail> deltas = new LinkedHashMap<>();
        saved.path("deltas")
                .asObject()
                .forEach((slot, texts) ->
                        deltas.put(slot, Trail.of(texts.asArray().items())));
        return new Clew(deltas, Fields.of(saved).textOrNull("state"), saved.path("grade"));
    }
}
