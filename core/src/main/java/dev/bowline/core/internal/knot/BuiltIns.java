package dev.bowline.core.internal.knot;

import dev.bowline.core.Integrator;
import dev.bowline.core.Strategy;
import dev.bowline.core.internal.Fields;
import dev.bowline.core.json.JsonObject;
import java.util.stream.Stream;

/** The strategies that every machine has. */
public final class BuiltIns {

    public static final String DETERMINISTIC = "deterministic";
    public static final String SEMANTIC = "semantic_evaluator";
    public static final String AGENT = "agent";

    private BuiltIns() {}

    /** The fields of one fact type that a knot's collect rules name; none if a strategy of the host's has rules of another form. */
    public static Stream<String> fieldsRead(JsonObject config, String factType) {
        try {
            return Rule.parseAll(new Fields(config).child("wind")).stream()
                    .filter(rule -> rule.factTypes().contains(factType))
                    .flatMap(Rule::fieldsRead);
        } catch (IllegalArgumentException e) {
            return Stream.empty();
        }
    }

    public static Strategy deterministic() {
        return (id, config) -> new DeterministicKnot(new Fields(config));
    }

    public static Strategy agent() {
        return (id, config) -> new AgentKnot(id, new Fields(config));
    }

    public static Strategy semantic(Integrator integrator) {
        return (id, json) -> {
            Fields config = new Fields(json);
            String integrate = config.child("wind").choice("integrate", "local", "through_world");
            return integrate.equals("local") ? new LocalKnot(config, integrator) : new WorldKnot(id, config);
        };
    }
}
