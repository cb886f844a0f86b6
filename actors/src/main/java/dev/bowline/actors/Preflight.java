package dev.bowline.actors;

import dev.bowline.config.Programme;
import dev.bowline.core.Emission;
import dev.bowline.core.Fact;
import dev.bowline.core.Strategies;
import dev.bowline.core.internal.FactTypes;
import dev.bowline.core.internal.Fields;
import dev.bowline.core.internal.agent.Agent;
import dev.bowline.core.internal.definition.Definition;
import dev.bowline.core.internal.definition.Service;
import dev.bowline.core.internal.definition.Work;
import dev.bowline.core.internal.knot.BuiltIns;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import dev.bowline.membrane.internal.Router;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Checks a programme against the strategies and controllers of its host, before the machine starts. */
final class Preflight {
    private static final Logger LOG = LoggerFactory.getLogger(Preflight.class);

    private Preflight() {}

    /** Throws {@link IllegalArgumentException} with every problem that it finds. */
    static void check(List<Emission> definitions, Strategies strategies, Router router) {
        List<String> problems = new ArrayList<>();
        for (Emission definition : definitions) {
            Definition.problemWith(definition, strategies)
                    .ifPresentOrElse(
                            problems::add, () -> check(Definition.parse(definition), strategies, router, problems));
        }
        if (!problems.isEmpty()) {
            throw new IllegalArgumentException(String.join("; ", problems));
        }
    }

    static void checkRetests(List<Emission> definitions, Set<String> retested) {
        Set<String> knots = definitions.stream()
                .filter(source -> retested.contains(source.payload().path("id").asString()))
                .map(Definition::parse)
                .filter(definition -> definition.body() instanceof Definition.Listen)
                .map(definition -> definition.id().id())
                .collect(Collectors.toSet());
        retested.stream().filter(id -> !knots.contains(id)).sorted().findFirst().ifPresent(id -> {
            throw new IllegalArgumentException("the programme has no knot \"" + id + "\" to retest");
        });
    }

    /** A programme that declares its inputs takes no other type from outside, and its definitions spell out each that it writes. */
    static void warnOfUnwrittenTypes(Programme programme, List<NamedReader> readers) {
        for (NamedReader reader : programme.inputs().isEmpty() ? List.<NamedReader>of() : readers) {
            reader.types.stream()
                    .filter(type -> !FactTypes.isReserved(type) && !mentions(programme, type))
                    .sorted()
                    .forEachOrdered(type -> LOG.warn(
                            "the reader {} wants {}, which {} never writes", reader.name(), type, programme.id()));
        }
    }

    private static boolean mentions(Programme programme, String type) {
        String quoted = Json.of(type).toString();
        return programme.inputs().stream()
                        .anyMatch(input ->
                                input.writes().equals(type) || input.ends().equals(Optional.of(type)))
                || programme.definitions().stream()
                        .anyMatch(definition -> definition.payload().toString().contains(quoted));
    }

    private static void check(Definition definition, Strategies strategies, Router router, List<String> problems) {
        for (Map.Entry<String, Service> bind : definition.services()) {
            JsonObject data = bind.getValue().declared().with("bindId", bind.getKey());
            Fact specimen = new Fact(FactTypes.SERVICE_REQUEST, data.with("scope", JsonObject.EMPTY));
            check("bind \"" + bind.getKey() + "\"", specimen, router, problems);
        }
        if (definition.body() instanceof Definition.Listen knot
                && knot.strategy().equals(BuiltIns.AGENT)
                && !strategies.hasOwnAgent()) {
            String id = definition.id().id();
            for (Fact specimen : Agent.parse(new Fields(knot.config())).specimens(id)) {
                check(
                        "the tool " + specimen.data().path("tool") + " of agent \"" + id + "\"",
                        specimen,
                        router,
                        problems);
            }
        }
    }

    /** Only a missing function is a problem. Any other request that nothing claims stays open, and may be answered from outside. */
    private static void check(String asker, Fact specimen, Router router, List<String> problems) {
        if (router.claimantOfSpecimen(specimen).isEmpty()
                && Work.of(specimen.data()) instanceof Work.HostFunction function) {
            problems.add(asker + " calls the function \"" + function.name() + "\", which is not registered");
        }
    }
}
