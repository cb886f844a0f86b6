package dev.bowline.actors;

import dev.bowline.core.Emission;
import dev.bowline.core.Fact;
import dev.bowline.core.Strategies;
import dev.bowline.core.internal.FactTypes;
import dev.bowline.core.internal.processor.ActiveDefinition;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import dev.bowline.membrane.internal.Router;
import java.util.ArrayList;
import java.util.List;

/** Checks a programme against the strategies and controllers of its host, before the machine starts. */
final class Preflight {
    private Preflight() {}

    /** Throws {@link IllegalArgumentException} with every problem that it finds. */
    static void check(List<Emission> definitions, Strategies strategies, Router router) {
        List<String> problems = new ArrayList<>();
        for (Emission definition : definitions) {
            ActiveDefinition.problemWith(definition, strategies).ifPresent(problems::add);
            JsonObject payload = definition.payload();
            checkService(payload.path("id"), payload.path("operator").path("service"), router, problems);
        }
        if (!problems.isEmpty()) {
            throw new IllegalArgumentException(String.join("; ", problems));
        }
    }

    private static void checkService(Json bindId, Json declared, Router router, List<String> problems) {
        if (!(declared instanceof JsonObject service)) {
            return;
        }
        Fact specimen = new Fact(
                FactTypes.SERVICE_REQUEST, service.with("bindId", bindId).with("scope", JsonObject.EMPTY));
        if (router.claimantOfSpecimen(specimen).isEmpty() && service.has("function")) {
            problems.add(
                    "bind " + bindId + " calls the function " + service.path("function") + ", which is not registered");
        }
        Json close = service.path("emit").path("unfold").path("close");
        checkService(close.path("id"), close.path("service"), router, problems);
    }
}
