package dev.bowline.config;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.bowline.config.SignalGraph.Need;
import dev.bowline.config.SignalGraph.Part;
import dev.bowline.config.SignalGraph.Signal;
import dev.bowline.core.internal.FactTypes;
import dev.bowline.core.internal.definition.Work;
import dev.bowline.core.internal.expression.Expression;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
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
    private static final List<String> OF_TOOLS = List.of(
            FactTypes.SERVICE_REQUEST,
            FactTypes.SERVICE_REASONING,
            FactTypes.SERVICE_ANSWERED,
            FactTypes.SERVICE_FAILED);
    private static final List<String> OF_EACH = List.of(FactTypes.SERVICE_EACH, FactTypes.SERVICE_ANSWERED);
    private static final List<String> OF_DEADLINES =
            List.of(FactTypes.TIMER_SET, FactTypes.TIMER_CANCELLED, FactTypes.TIMER_FIRED, FactTypes.KNOT_EXPIRED);
    private static final List<String> OF_ANY_MACHINE =
            List.of(FactTypes.KNOT_FAILED, FactTypes.WAVE_HALTED, FactTypes.REDELIVERED, FactTypes.RETRY);

    private final List<Part> all = new ArrayList<>();
    private final List<Part> askers = new ArrayList<>();
    private final List<WrittenKnot> knots = new ArrayList<>();
    private final Set<String> worldKnots = new LinkedHashSet<>();

    /** {@code compiled} has the payloads of the programme's knots. */
    SignalParts(Node root, List<JsonObject> compiled, Host host) {
        Map<Json, JsonObject> byId = compiled.stream().collect(toMap(knot -> knot.path("id"), knot -> knot));
        List<Node> binds = root.get("descriptors").items();
        Stream.concat(root.get("knots").items().stream(), binds.stream().filter(bind -> bind.has("when")))
                .forEach(knot -> knots.add(new WrittenKnot(
                        knot, requireNonNull(byId.get(knot.get("id").value())), host)));
        int declared = knots.size();
        for (Node bind : binds) {
            Node template = unfoldOf(bind).get("knot");
            if (template.value() instanceof JsonObject written) {
                knots.add(new WrittenKnot(template, written, host));
            }
        }
        knots.stream().filter(WrittenKnot::asksTheWorld).forEach(knot -> worldKnots.add(knot.id));
        Set<Signal> unasked = facts(OF_ANY_MACHINE);
        if (root.get("inputs").items().stream().anyMatch(input -> input.has("cron"))) {
            unasked.add(Signal.fact(FactTypes.TIMER_FIRED));
        }
        all.add(new Part(root, "", Need.NOTHING, Need.IMPOSSIBLE, unasked));
        for (int i = 0; i < knots.size(); i++) {
            addKnot(knots.get(i), i >= declared);
        }
        binds.stream().filter(bind -> !BindKeys.onlyExpires(bind)).forEach(this::addBind);
    }

    List<Part> all() {
        return all;
    }

    /** The parts that make requests. */
    List<Part> askers() {
        return askers;
    }

    /** Those of binds and unfolds included. */
    List<WrittenKnot> knots() {
        return knots;
    }

    static String text(Node place) {
        return Json.of(place.value()).asString();
    }

    static String id(Node knotOrBind) {
        return text(knotOrBind.get("id"));
    }

    static Node unfoldOf(Node bind) {
        return bind.get("service").get("emit").get("unfold");
    }

    /** Where a bind that does not unfold has its {@code writes}. */
    static Node writesOf(Node bind) {
        return bind.has("writes")
                ? bind.get("writes")
                : bind.get("service").get("emit").get("writes");
    }

    private void addKnot(WrittenKnot knot, boolean isTemplate) {
        String id = knot.id;
        Set<Signal> ready = Set.of(Signal.ready(id));
        if (!knot.isBuiltIn()) {
            // A custom strategy may listen to anything, and ask for anything.
            Set<Signal> anything = facts(OF_INFERENCE, OF_SERVICES, OF_DEADLINES);
            anything.addAll(ready);
            all.add(new Part(knot.place, id, Need.NOTHING, Need.IMPOSSIBLE, anything));
            return;
        }
        Node wind = knot.wind;
        Need wound = anyOf(knot.rules, id, isTemplate).and(isTemplate ? Need.anyOf(Set.of(sown(id))) : Need.NOTHING);
        Need woundAgain =
                anyOf(knot.rules.stream().filter(SignalParts::takesAll).toList(), id, isTemplate);
        Need first =
                knot.isNeverReady() || knot.contradictsItself() || knot.wantsTooHighAGrade() ? Need.IMPOSSIBLE : wound;
        Need again = woundAgain;
        for (WrittenRule rule : knot.requiredRules()) {
            Need filled = anyOf(List.of(rule), id, false);
            first = first.and(filled);
            if (!wind.get("reset").is("never") && !rule.keys().get("standing").is(true)) {
                again = again.and(takesAll(rule) ? filled : Need.IMPOSSIBLE);
            }
        }
        boolean hasBrake = knot.isSemantic()
                ? knot.asksTheWorld() && wind.has("budget")
                : knot.guards.isEmpty() || knot.guards.stream().anyMatch(Expression.Guard::wantsEmpty);
        if (knot.isAgent) {
            // Its budget bounds one turn, and not the turns that its answers lead to.
            Set<Signal> gives = facts(OF_INFERENCE, knot.tools().isEmpty() ? List.of() : OF_TOOLS);
            gives.addAll(List.of(Signal.ready(id), new Signal(Signal.Sort.RESPONSE, id)));
            addAsker(new Part(knot.place, id, wound, woundAgain, gives));
        } else {
            all.add(new Part(knot.place, id, first, hasBrake ? Need.IMPOSSIBLE : again, ready));
        }
        if (knot.isSemantic() && knot.asksTheWorld()) {
            Set<Signal> gives = facts(OF_INFERENCE);
            gives.add(new Signal(Signal.Sort.RESPONSE, id));
            addAsker(new Part(knot.place, id, wound, hasBrake ? Need.IMPOSSIBLE : woundAgain, gives));
        }
        if (WindCompiler.hasDeadline(wind)) {
            // The clock paces a loop through a deadline.
            Set<Signal> gives = facts(OF_DEADLINES, typeAt(wind.get("expires_as")));
            all.add(new Part(knot.place, id, wound, Need.IMPOSSIBLE, gives));
        }
    }

    /** Whether it accepts whatever a loop may send. Choosing responses by lane or knot lets the rest through. */
    private static boolean takesAll(WrittenRule rule) {
        return !rule.keys().has("if")
                && !rule.keys().has("unique_by")
                && rule.keys().get("where").items().stream()
                        .map(clause -> clause.get("field"))
                        .allMatch(field -> rule.match().is(FactTypes.INFERENCE_RESPONSE)
                                && (field.is("lane") || field.is("knotId")));
    }

    /** A fact for any of these rules. The knots of one template hear each other, but no knot hears itself. */
    private Need anyOf(List<WrittenRule> rules, String knotId, boolean isTemplate) {
        Set<Signal> signals = new LinkedHashSet<>();
        for (Node match : rules.stream().flatMap(rule -> rule.types().stream()).toList()) {
            String type = text(match);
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
        Node on = bind.get(bind.has("when") ? "id" : "on");
        Need again = on.isPresent() ? readiness(on) : Need.NOTHING;
        Need first = again;
        for (Node demand : bind.get("demands").items()) {
            first = first.and(readiness(demand.get("knot")));
            again = demand.get("standing").is(true) ? again : again.and(readiness(demand.get("knot")));
        }
        if (!bind.has("service")) {
            Set<Signal> gives = facts(List.of(FactTypes.BIND_REJECTED), typeAt(bind.get("writes")));
            all.add(new Part(bind, id(bind), first, hasBrake(bind) ? Need.IMPOSSIBLE : again, gives));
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
        Node unfold = unfoldOf(bind);
        Set<Signal> gives = facts(
                OF_SERVICES,
                bind.get("service").has("each") ? OF_EACH : List.of(),
                typeAt(unfold.isPresent() ? unfold.get("head").get("writes") : writesOf(bind)),
                typeAt(bind.get("fails_as")));
        if (unfold.isPresent()) {
            gives.add(sown(id(unfold.get("knot"))));
        }
        addAsker(new Part(bind, id(bind), first, hasBrake(bind) ? Need.IMPOSSIBLE : again, gives));
    }

    private static boolean hasBrake(Node bind) {
        return (bind.has("once") && !bind.get("once").is(false))
                || !bind.get("gates").items().isEmpty()
                || bind.get("service").get("via").is(Work.CALLER);
    }

    private static List<String> typeAt(Node place) {
        return place.isPresent() ? List.of(text(place)) : List.of();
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
