package dev.bowline.config;

import dev.bowline.config.SignalGraph.Need;
import dev.bowline.config.SignalGraph.Part;
import dev.bowline.config.SignalGraph.Signal;
import dev.bowline.core.internal.FactTypes;
import dev.bowline.core.internal.definition.Work;
import dev.bowline.core.internal.expression.Expression;
import dev.bowline.core.internal.knot.BuiltIns;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonNumber;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Works out which signals each knot and bind of a valid programme takes and gives, for {@link SignalGraph}. */
final class SignalParts {
    private static final List<String> OF_INFERENCE = List.of(
            FactTypes.INFERENCE_REQUEST,
            FactTypes.INFERENCE_RESPONSE,
            FactTypes.INFERENCE_REASONING,
            FactTypes.INFERENCE_FAILED);
    private static final List<String> OF_SERVICES = List.of(
            FactTypes.SERVICE_REQUEST, FactTypes.SERVICE_REASONING, FactTypes.SERVICE_FAILED, FactTypes.BIND_REJECTED);
    private static final List<String> OF_DEADLINES =
            List.of(FactTypes.TIMER_SET, FactTypes.TIMER_CANCELLED, FactTypes.TIMER_FIRED, FactTypes.KNOT_EXPIRED);
    private static final List<String> OF_ANY_MACHINE =
            List.of(FactTypes.KNOT_FAILED, FactTypes.WAVE_HALTED, FactTypes.REDELIVERED, FactTypes.RETRY);

    private final List<Part> all = new ArrayList<>();
    private final List<Part> askers = new ArrayList<>();
    private final List<Node> knots = new ArrayList<>();
    private final List<String> worldKnots;

    SignalParts(Node root) {
        List<Node> binds = root.get("descriptors").items();
        List<Node> declared = root.get("knots").items();
        List<Node> templates = binds.stream()
                .map(bind -> unfoldOf(bind).get("knot"))
                .filter(Node::isPresent)
                .toList();
        this.worldKnots = Stream.concat(declared.stream(), templates.stream())
                .filter(SignalParts::asksTheWorld)
                .map(SignalParts::id)
                .toList();
        all.add(new Part(root, "", Need.NOTHING, Need.IMPOSSIBLE, facts(OF_ANY_MACHINE)));
        declared.forEach(knot -> addKnot(knot, false));
        templates.forEach(knot -> addKnot(knot, true));
        binds.forEach(this::addBind);
    }

    List<Part> all() {
        return all;
    }

    /** The parts that make requests. */
    List<Part> askers() {
        return askers;
    }

    /** The knots with a built-in strategy, those of unfolds included. */
    List<Node> builtInKnots() {
        return knots;
    }

    static String text(Node place) {
        return Json.of(place.value()).asString();
    }

    static String id(Node knotOrBind) {
        return text(knotOrBind.get("id"));
    }

    static List<Node> rules(Node knot) {
        return knot.get("wind").get("collect").items();
    }

    static Node unfoldOf(Node bind) {
        return bind.get("service").get("emit").get("unfold");
    }

    static boolean asksTheWorld(Node knot) {
        return knot.get("strategy").is(BuiltIns.SEMANTIC)
                && knot.get("wind").get("integrate").is("through_world");
    }

    /** The null guards of a knot's condition; none if it is anything else. */
    static List<Expression.Guard> guards(Node knot) {
        return knot.get("strategy").is(BuiltIns.DETERMINISTIC)
                ? Expression.compile(text(knot.get("condition"))).guards()
                : List.of();
    }

    /** The rules whose slots the condition wants filled. */
    static List<Node> requiredRules(Node knot) {
        List<Expression.Guard> guards = guards(knot);
        return rules(knot).stream()
                .filter(rule -> guards.contains(new Expression.Guard(text(rule.get("as")), false)))
                .toList();
    }

    static boolean contradictsItself(Node knot) {
        List<Expression.Guard> guards = guards(knot);
        return guards.stream()
                .anyMatch(guard -> guards.contains(new Expression.Guard(guard.name(), !guard.wantsEmpty())));
    }

    static boolean wantsTooHighAGrade(Node knot) {
        return knot.get("condition").get("threshold_grade").value() instanceof JsonNumber grade
                && grade.asDecimal().compareTo(BigDecimal.ONE) > 0;
    }

    private void addKnot(Node knot, boolean isTemplate) {
        String id = id(knot);
        Set<Signal> ready = Set.of(Signal.ready(id));
        boolean isSemantic = knot.get("strategy").is(BuiltIns.SEMANTIC);
        if (!isSemantic && !knot.get("strategy").is(BuiltIns.DETERMINISTIC)) {
            // A custom strategy may listen to anything, and ask for anything.
            Set<Signal> anything = facts(OF_INFERENCE, OF_SERVICES, OF_DEADLINES);
            anything.addAll(ready);
            all.add(new Part(knot, id, Need.NOTHING, Need.IMPOSSIBLE, anything));
            return;
        }
        knots.add(knot);
        Node wind = knot.get("wind");
        Need wound = anyOf(rules(knot), id, isTemplate).and(isTemplate ? Need.anyOf(Set.of(sown(id))) : Need.NOTHING);
        Need woundAgain =
                anyOf(rules(knot).stream().filter(SignalParts::takesAll).toList(), id, isTemplate);
        Need first = contradictsItself(knot) || wantsTooHighAGrade(knot) ? Need.IMPOSSIBLE : wound;
        Need again = woundAgain;
        for (Node rule : requiredRules(knot)) {
            Need filled = anyOf(List.of(rule), id, false);
            first = first.and(filled);
            if (!wind.get("reset").is("never")) {
                again = again.and(takesAll(rule) ? filled : Need.IMPOSSIBLE);
            }
        }
        List<Expression.Guard> guards = guards(knot);
        boolean hasBrake = isSemantic
                ? asksTheWorld(knot) && wind.has("budget")
                : guards.isEmpty() || guards.stream().anyMatch(Expression.Guard::wantsEmpty);
        all.add(new Part(knot, id, first, hasBrake ? Need.IMPOSSIBLE : again, ready));
        if (asksTheWorld(knot)) {
            Set<Signal> gives = facts(OF_INFERENCE);
            gives.add(new Signal(Signal.Sort.RESPONSE, id));
            addAsker(new Part(knot, id, wound, hasBrake ? Need.IMPOSSIBLE : woundAgain, gives));
        }
        if (wind.has("timeout")) {
            all.add(new Part(knot, id, wound, Need.IMPOSSIBLE, facts(OF_DEADLINES)));
        }
    }

    /** Whether it accepts whatever a loop may send. Choosing responses by lane or knot lets the rest through. */
    private static boolean takesAll(Node rule) {
        return !rule.has("if")
                && rule.get("where").items().stream()
                        .map(clause -> clause.get("field"))
                        .allMatch(field -> rule.get("match").is(FactTypes.INFERENCE_RESPONSE)
                                && (field.is("lane") || field.is("knotId")));
    }

    /** A fact for any of these rules. The knots of one template hear each other, but no knot hears itself. */
    private Need anyOf(List<Node> rules, String knotId, boolean isTemplate) {
        Set<Signal> signals = new LinkedHashSet<>();
        for (Node rule : rules) {
            String type = text(rule.get("match"));
            if (isTemplate && Placeholders.occurIn(type)) {
                signals.add(sown(knotId));
            } else if (type.equals(FactTypes.INFERENCE_RESPONSE) && worldKnots.contains(knotId)) {
                worldKnots.stream()
                        .filter(other -> isTemplate || !other.equals(knotId))
                        .forEach(other -> signals.add(new Signal(Signal.Sort.RESPONSE, other)));
            } else {
                signals.add(Signal.fact(type));
            }
        }
        return Need.anyOf(signals);
    }

    private void addBind(Node bind) {
        Need again = bind.has("on") ? readiness(bind.get("on")) : Need.NOTHING;
        Need first = again;
        for (Node demand : bind.get("demands").items()) {
            first = first.and(readiness(demand.get("knot")));
            again = demand.get("standing").is(true) ? again : again.and(readiness(demand.get("knot")));
        }
        if (bind.get("action").is("emit")) {
            all.add(new Part(bind, id(bind), first, again, Set.of(Signal.fact(text(bind.get("writes"))))));
            return;
        }
        addOperator(bind, first, again);
        Node unfold = unfoldOf(bind);
        if (unfold.isPresent()) {
            Node knotId = unfold.get("knot").get("id");
            Need closes = readiness(knotId).and(Need.anyOf(Set.of(sown(text(knotId)))));
            addOperator(unfold.get("close"), closes, closes);
        }
    }

    private void addOperator(Node bind, Need first, Need again) {
        Set<Signal> gives = facts(OF_SERVICES);
        Node unfold = unfoldOf(bind);
        Node publisher =
                unfold.isPresent() ? unfold.get("head") : bind.get("service").get("emit");
        gives.add(Signal.fact(text(publisher.get("writes"))));
        if (unfold.isPresent()) {
            gives.add(sown(id(unfold.get("knot"))));
        }
        boolean hasBrake = bind.get("once").is(true)
                || !bind.get("gates").items().isEmpty()
                || bind.get("service").get("via").is(Work.CALLER);
        addAsker(new Part(bind, id(bind), first, hasBrake ? Need.IMPOSSIBLE : again, gives));
    }

    private void addAsker(Part part) {
        all.add(part);
        askers.add(part);
    }

    private static Need readiness(Node knotId) {
        return Need.anyOf(Set.of(Signal.ready(text(knotId))));
    }

    private static Signal sown(String templateId) {
        return new Signal(Signal.Sort.SOWN, templateId);
    }

    @SafeVarargs
    private static Set<Signal> facts(List<String>... types) {
        Set<Signal> signals = new LinkedHashSet<>();
        for (List<String> some : types) {
            some.forEach(type -> signals.add(Signal.fact(type)));
        }
        return signals;
    }
}
