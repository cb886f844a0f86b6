package dev.bowline.config;

import static dev.bowline.config.SignalParts.text;
import static dev.bowline.config.Spelling.quote;
import static java.util.stream.Collectors.joining;

import dev.bowline.config.SignalGraph.Part;
import dev.bowline.config.SignalGraph.Signal;
import dev.bowline.core.Fact;
import dev.bowline.core.internal.FactTypes;
import dev.bowline.core.internal.definition.Definition;
import dev.bowline.core.internal.definition.Service;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonObject;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** Finds what a programme without errors probably does not mean. */
final class Warnings {
    private static final int LOOP_SHOWN_MAX = 12;

    private final Node root;
    private final Host host;
    private final SignalParts parts;
    private final SignalGraph wiring;
    private final boolean takesAnyFact;
    private final Set<String> written = new TreeSet<>();

    Warnings(Node root, List<Programme.Input> inputs, Host host) {
        Set<String> fed = new HashSet<>();
        for (Programme.Input input : inputs) {
            fed.add(input.writes());
            input.ends().ifPresent(fed::add);
        }
        this.root = root;
        this.host = host;
        this.takesAnyFact = inputs.isEmpty();
        this.parts = new SignalParts(root);
        this.wiring = new SignalGraph(
                parts.all(),
                signal -> signal.sort() == Signal.Sort.FACT
                        && (inputs.isEmpty() ? !FactTypes.isReserved(signal.name()) : fed.contains(signal.name())));
        written.addAll(fed);
        wiring.given().stream()
                .filter(signal -> signal.sort() == Signal.Sort.FACT)
                .forEach(signal -> written.add(signal.name()));
    }

    /** Reports them all. The definitions of the binds are in the order of the programme's descriptors. */
    void report(List<Definition> definitions) {
        List<Node> closers = root.get("closes_on").items();
        closers.forEach(this::checkWritten);
        for (Node knot : parts.builtInKnots()) {
            SignalParts.rules(knot).forEach(rule -> checkWritten(rule.get("match")));
            knot.get("wind").get("reset_on").items().forEach(this::checkWritten);
            checkCanBeReady(knot);
            if (SignalParts.asksTheWorld(knot)) {
                checkInferenceClaimed(knot);
            }
        }
        List<Node> binds = root.get("descriptors").items();
        for (int i = 0; i < binds.size(); i++) {
            Node bind = binds.get(i);
            for (Map.Entry<String, Service> service : definitions.get(i).services()) {
                checkServiceClaimed(bind.get("service"), service.getKey(), service.getValue());
                bind = SignalParts.unfoldOf(bind).get("close");
            }
        }
        // A programme that closes its own keys has a brake on every loop.
        if (closers.stream().noneMatch(type -> wiring.given().contains(Signal.fact(text(type))))) {
            checkLoops();
        }
    }

    private void checkWritten(Node place) {
        String type = text(place);
        boolean mayComeAnyway = Placeholders.occurIn(type) || (takesAnyFact && !FactTypes.isReserved(type));
        if (!mayComeAnyway && !written.contains(type) && place.diagnostics().takesWarnings()) {
            place.warn("nothing writes " + quote(type) + Spelling.suggestion(type, written));
        }
    }

    private void checkCanBeReady(Node knot) {
        if (!wiring.canCome(Signal.ready(SignalParts.id(knot)))) {
            knot.get("condition")
                    .warn("nothing can make " + quote(SignalParts.id(knot)) + " ready: " + whyNeverReady(knot));
        }
    }

    private String whyNeverReady(Node knot) {
        if (SignalParts.contradictsItself(knot)) {
            return "it wants a slot both filled and empty";
        } else if (SignalParts.wantsTooHighAGrade(knot)) {
            return "no grade is above 1";
        }
        return SignalParts.requiredRules(knot).stream()
                .filter(rule -> !wiring.canCome(Signal.fact(text(rule.get("match")))))
                .map(rule -> "the slot " + quote(text(rule.get("as"))) + " needs " + quote(text(rule.get("match")))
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

    private void checkLoops() {
        Set<Part> reported = new HashSet<>();
        for (Part asker : parts.askers()) {
            List<Part> loop = reported.contains(asker) ? List.of() : wiring.loopThrough(asker);
            if (!loop.isEmpty()) {
                reported.addAll(loop);
                String way =
                        loop.stream().limit(LOOP_SHOWN_MAX).map(part -> part.id).collect(joining(" -> "));
                String remedy = asker.place.has("wind")
                        ? "give the knot a wind.budget"
                        : "bound it with once, a gate, or a condition on a count";
                asker.place
                        .get("id")
                        .warn("a loop through the world has no budget: " + way
                                + (loop.size() > LOOP_SHOWN_MAX ? " -> ... -> " : " -> ") + asker.id + "; " + remedy);
            }
        }
    }
}
