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
            BuiltIns.semantic(Integrator.JOINING),
            BuiltIns.AGENT,
            BuiltIns.agent()));

    private final Map<String, Strategy> byName;

    private Strategies(Map<String, Strategy> byName) {
        this.byName = byName;
    }

    /** {@code deterministic}, {@code semantic_evaluator} and {@code agent}. */
    public static Strategies standard() {
        return STANDARD;
    }

    /** These and one more. A name that is taken is an {@link IllegalArgumentException}, but the standard {@code agent} gives way. */
    public Strategies with(String name, Strategy strategy) {
        boolean givesWay = name.equals(BuiltIns.AGENT) && !hasOwnAgent();
        if ((byName.containsKey(name) && !givesWay) || name.equals(Definition.CLOSES_ON)) {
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

    /** Whether a strategy of the host's has taken the place of the standard {@code agent}. */
    public boolean hasOwnAgent() {
        return !named(BuiltIns.AGENT).equals(STANDARD.named(BuiltIns.AGENT));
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
