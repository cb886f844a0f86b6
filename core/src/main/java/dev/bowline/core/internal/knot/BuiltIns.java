package dev.bowline.core.internal.knot;

import dev.bowline.core.Integrator;
import dev.bowline.core.Strategy;
import dev.bowline.core.internal.Fields;

/** The strategies that every machine has. */
public final class BuiltIns {

    public static final String DETERMINISTIC = "deterministic";
    public static final String SEMANTIC = "semantic_evaluator";

    private BuiltIns() {}

    public static Strategy deterministic() {
        return (id, config) -> new DeterministicKnot(new Fields(config));
    }

    public static Strategy semantic(Integrator integrator) {
        return (id, json) -> {
            Fields config = new Fields(json);
            String integrate = config.child("wind").choice("integrate", "local", "through_world");
            return integrate.equals("local") ? new LocalKnot(config, integrator) : new WorldKnot(id, config);
        };
    }
}
