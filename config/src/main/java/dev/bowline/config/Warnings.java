package dev.bowline.config;

import static dev.bowline.config.SignalParts.text;
import static dev.bowline.config.Spelling.quote;
import static java.util.stream.Collectors.joining;

import dev.bowline.config.SignalGraph.Part;
import dev.bowline.config.SignalGraph.Signal;
import dev.bowline.core.Emission;
import dev.bowline.core.Fact;
import dev.bowline.core.internal.FactTypes;
import dev.bowline.core.internal.Fields;
import dev.bowline.core.internal.agent.Agent;
import dev.bowline.core.internal.definition.Definition;
import dev.bowline.core.internal.definition.Service;
import dev.bowline.core.internal.definition.Work;
import dev.bowline.core.internal.knot.BuiltIns;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonObject;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;

/** Finds what a programme without errors probably does not mean. */
final class Warnings {
    private static final int LOOP_SHOWN_MAX = 12;

    private final Node root;
    private final Host host;
    private final InputCompiler declared;
    private final SignalParts parts;
    private final SignalGraph wiring;
    private final FailureHandlers handlers;
    private final boolean takesAnyFact;
    private final Set<String> written = new TreeSet<>();

    Warnings(Node root, InputCompiler declared, List<JsonObject> knots, Host host) {
        List<Programme.Input> inputs = declared.inputs();
        Set<String> fed = new HashSet<>();
        for (Programme.Input input : inputs) {
            fed.add(input.writes());
            input.ends().ifPresent(fed::add);
        }
        this.root = root;
        this.host = host;
        this.declared = declared;
        this.takesAnyFact = inputs.isEmpty();
        this.parts = new SignalParts(root, knots, host);
        this.handlers = new FailureHandlers(parts.knots(), root.get("closes_on").items());
        this.wiring = new SignalGraph(
                parts.all(),
                signal -> signal.sort() == Signal.Sort.FACT
                        && (inputs.isEmpty() ? !FactTypes.isReserved(signal.name()) : fed.contains(signal.name())));
        written.addAll(fed);
        wiring.given().stream()
                .filter(signal -> signal.sort() == Signal.Sort.FACT)
                .forEach(signal -> written.add(signal.name()));
    }

    /** Reports them all, given the programme's compiled descriptors. */
    void report(List<Emission> descriptors) {
        List<Node> closers = root.get("closes_on").items();
        closers.forEach(this::checkWritten);
        if (root.has("remember_for") && closers.isEmpty() && !hasUniqueBy()) {
            root.get("remember_for")
                    .warn("it ends nothing, as the programme has no closes_on and no unique_by;"
                            + " for a mark of once that ends, write once: " + text(root.get("remember_for")));
        }
        parts.knots().stream().filter(WrittenKnot::isBuiltIn).forEach(this::checkKnot);
        Iterator<Emission> compiled = descriptors.iterator();
        for (Node bind : root.get("descriptors").items()) {
            if (!BindKeys.onlyExpires(bind)) {
                checkBind(bind, compiled.next());
            }
        }
        // A programme that closes its own keys has a brake on every loop.
        if (closers.stream().noneMatch(type -> wiring.given().contains(Signal.fact(text(type))))) {
            checkLoops();
        }
    }

    private boolean hasUniqueBy() {
        return parts.knots().stream()
                .filter(WrittenKnot::isBuiltIn)
                .flatMap(knot -> knot.rules.stream())
                .anyMatch(rule -> rule.keys().has("unique_by"));
    }

    private void checkKnot(WrittenKnot knot) {
        for (WrittenRule rule : knot.rules) {
            rule.types().forEach(this::checkWritten);
            checkField(rule, rule.keys().get("field"), "value");
            rule.keys().get("where").items().forEach(clause -> checkField(rule, clause.get("field"), "if"));
        }
        knot.wind.get("reset_on").items().forEach(this::checkWritten);
        checkCanBeReady(knot);
        if (knot.isAgent) {
            Agent.parse(new Fields(knot.config()))
                    .specimens(knot.id)
                    .forEach(specimen -> checkAgentClaimed(knot, specimen));
        } else if (knot.asksTheWorld()) {
            checkInferenceClaimed(knot.place);
        }
    }

    private void checkBind(Node bind, Emission compiled) {
        if (!bind.has("service")) {
            return;
        }
        bind.get("cancel_on").items().forEach(this::checkWritten);
        Node asker = bind;
        for (Map.Entry<String, Service> service : Definition.parse(compiled).services()) {
            checkServiceClaimed(asker.get("service"), service.getKey(), service.getValue());
            handlers.check(asker);
            asker = SignalParts.unfoldOf(asker).get("close");
        }
    }

    private void checkField(WrittenRule rule, Node place, String instead) {
        String field = place.isPresent() ? text(place) : "";
        if (field.contains(".")
                && !Placeholders.occurIn(field)
                && rule.types().stream().noneMatch(type -> declared.declares(text(type), field))) {
            place.warn(quote(field) + " is read as one name, dot and all; for a field within a field, use "
                    + quote(instead) + " with " + quote("data." + field));
        }
    }

    private void checkWritten(Node place) {
        String type = text(place);
        boolean mayComeAnyway = Placeholders.occurIn(type) || (takesAnyFact && !FactTypes.isReserved(type));
        if (!mayComeAnyway && !written.contains(type) && place.diagnostics().takesWarnings()) {
            place.warn("nothing writes " + quote(type) + Spelling.suggestion(type, written));
        }
    }

    private void checkCanBeReady(WrittenKnot knot) {
        Signal ready = Signal.ready(knot.id);
        if (!wiring.canCome(ready) && (!knot.isNeverReady() || wiring.isTaken(ready))) {
            knot.place
                    .get(knot.place.has("condition") ? "condition" : "when")
                    .warn("nothing can make " + quote(knot.id) + " ready: " + whyNeverReady(knot));
        }
    }

    private String whyNeverReady(WrittenKnot knot) {
        if (knot.isNeverReady()) {
            return knot.place.has("condition")
                    ? "its condition is false"
                    : "with no writes, service or condition it only expires, yet a bind waits for it";
        } else if (knot.contradictsItself()) {
            return "it wants a slot both filled and empty";
        } else if (knot.wantsTooHighAGrade()) {
            return "no grade is above 1";
        }
        return knot.requiredRules().stream()
                .filter(rule -> rule.types().stream().noneMatch(type -> wiring.canCome(Signal.fact(text(type)))))
                .map(rule -> "the slot " + quote(text(rule.slot())) + " needs "
                        + rule.types().stream().map(type -> quote(text(type))).collect(joining(" or "))
                        + ", which never comes")
                .findFirst()
                .orElse("no fact that it collects ever reaches it");
    }

    private void checkInferenceClaimed(Node knot) {
        JsonObject specimen = JsonObject.builder()
                .put("knotId", SignalParts.id(knot))
                .put("uid", SignalParts.id(knot) + "#1")
                .put("questions", knot.get("condition").get("questions").value())
                .put("state", "")
                .put("deltas", JsonArray.EMPTY)
                .putIfPresent("lane", knot.get("wind").get("lane").value())
                .build();
        checkClaimed(knot.get("wind").get("integrate"), new Fact(FactTypes.INFERENCE_REQUEST, specimen));
    }

    private void checkAgentClaimed(WrittenKnot agent, Fact request) {
        JsonObject data = request.data().with("uid", agent.id + "#1");
        Fact specimen = new Fact(request.type(), data);
        if (specimen.type().equals(FactTypes.INFERENCE_REQUEST)) {
            checkClaimed(
                    data.has("via") ? agent.place.get("condition").get("via") : agent.place.get("strategy"), specimen);
        } else if (!Work.of(data).awaitsCaller()) {
            boolean isServer = data.has("mcp");
            agent.tools().stream()
                    .filter(tool -> tool.get(isServer ? "mcp" : "name").is(data.path(isServer ? "mcp" : "tool")))
                    .findFirst()
                    .ifPresent(tool -> checkClaimed(tool.get(isServer ? "mcp" : "service"), specimen));
        }
    }

    private void checkServiceClaimed(Node place, String bindId, Service service) {
        if (!service.work().awaitsCaller()) {
            JsonObject specimen = JsonObject.builder()
                    .put("bindId", bindId)
                    .put("uid", bindId + "#1")
                    .put("scope", JsonObject.EMPTY)
                    .putAll(service.declared())
                    .build();
            checkClaimed(place, new Fact(FactTypes.SERVICE_REQUEST, specimen));
        }
    }

    private void checkClaimed(Node place, Fact specimen) {
        host.whyUnclaimed(specimen).ifPresent(place::warn);
    }

    private static boolean ownsKnot(Part bind, Part knot) {
        return bind.place.has("when")
                && bind.place.path().equals(knot.place.path())
                && knot.gives.contains(Signal.ready(bind.id));
    }

    private void checkLoops() {
        Set<Part> reported = new HashSet<>();
        for (Part asker : parts.askers()) {
            List<Part> loop = reported.contains(asker) ? List.of() : wiring.loopThrough(asker);
            if (!loop.isEmpty()) {
                reported.addAll(loop);
                // A when bind and its knot are one step.
                List<String> steps = IntStream.range(0, loop.size())
                        .filter(i -> !ownsKnot(loop.get((i + 1) % loop.size()), loop.get(i)))
                        .mapToObj(i -> loop.get(i).id)
                        .toList();
                String way = steps.stream().limit(LOOP_SHOWN_MAX).collect(joining(" -> "));
                String remedy = asker.place.get("strategy").is(BuiltIns.SEMANTIC)
                        ? "give the knot a wind.budget"
                        : "bound it with once, a gate, or a condition on a count";
                asker.place
                        .get("id")
                        .warn("a loop through the world has no budget: " + way
                                + (steps.size() > LOOP_SHOWN_MAX ? " -> ... -> " : " -> ") + asker.id + "; " + remedy);
            }
        }
    }
}
