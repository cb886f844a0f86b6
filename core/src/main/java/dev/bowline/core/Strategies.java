package dev.bowline.core;

import dev.bowline.core.internal.definition.Definition;
import dev.bowline.core.internal.knot.BuiltIns;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** The knot strategies that a machine knows, by name. Immutable. */
public final class Strategies {

    private static final Strategies STANDARD = new Strategies(Map.of(
            BuiltIns.DETERMINISTIC,
            BuiltIns.deterministic(),
            BuiltIns.SEMANTIC,
            BuiltIns.semantic(Integrator.JOINING)));

    private final Map<String, Strategy> byName;

    private Strategies(Map<String, Strategy> byName) {
        this.byName = byName;
    }

    /** {@code deterministic} and {@code semantic_evaluator}. */
    public static Strategies standard() {
        return STANDARD;
    }

    /** These and one more. A name that is taken is an {@link IllegalArgumentException}. */
    public Strategies with(String name, Strategy strategy) {
        if (byName.containsKey(name) || name.equals(Definition.CLOSES_ON)) {
            throw new IllegalArgumentException("there already is a strategy named " + name);
        }
        return replacing(name, strategy);
    }

    /** These, with another integrator for the semantic knots that integrate locally. */
    public Strategies withIntegrator(Integrator integrator) {
        return replacing(BuiltIns.SEMANTIC, BuiltIns.semantic(integrator));
    }

    private Strategies replacing(String name, Strategy strategy) {
        Map<String, Strategy> next = new HashMap<>(byName);
        next.put(name, strategy);
        return new Strategies(Map.copyOf(next));
    }

    public Set<String> names() {
        return byName.keySet();
    }

    /** The strategy of that name, or an {@link IllegalArgumentException} that lists the known ones. */
    public Strategy named(String name) {
        Strategy strategy = byName.get(name);
        if (strategy == null) {
            throw new IllegalArgumentException(
                    "no strategy is registered as " + name + "; there are " + new TreeSet<>(names()));
        }
        return strategy;
    }
}
