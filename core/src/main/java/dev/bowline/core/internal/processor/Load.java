package dev.bowline.core.internal.processor;

import dev.bowline.core.Emission;
import dev.bowline.core.Kind;
import dev.bowline.core.Strategies;
import dev.bowline.core.json.JsonObject;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/**
 * What it takes to bring the machine-wide definitions in line with a programme.
 *
 * @param emissions the definitions that differ, then removals of those that the programme lacks
 * @param losses the state that appending them would drop, in words
 */
public record Load(List<Emission> emissions, List<String> losses) {
    static Load plan(Topology inForce, List<Emission> programme, Set<String> redefined, Strategies strategies) {
        List<Emission> emissions = new ArrayList<>();
        List<String> losses = new ArrayList<>();
        Set<ActiveDefinition> obsolete = new LinkedHashSet<>(inForce.members());
        Set<String> unmentioned = new TreeSet<>(redefined);
        for (Emission definition : programme) {
            String id = ActiveDefinition.idOf(definition);
            ActiveDefinition current = inForce.roster(definition.kind()).get(id);
            obsolete.remove(current);
            if (current == null || (definition.kind() == Kind.KNOT_DEFINED && redefined.contains(id))) {
                emissions.add(definition);
            } else if (!current.definition().equals(definition)) {
                emissions.add(definition);
                current.lossUnder(ActiveDefinition.of(definition, strategies)).ifPresent(losses::add);
            }
            if (definition.kind() == Kind.KNOT_DEFINED) {
                unmentioned.remove(id);
            }
        }
        unmentioned.forEach(id -> emissions.add(removal(Kind.KNOT_DEFINED, id)));
        for (ActiveDefinition member : obsolete) {
            if (member instanceof Bind || !unmentioned.contains(member.id())) {
                emissions.add(removal(member.definition().kind(), member.id()));
                member.lossUnder(null).ifPresent(losses::add);
            }
        }
        return new Load(emissions, losses);
    }

    private static Emission removal(Kind kind, String id) {
        return new Emission(kind, null, JsonObject.of("id", id, "removed", true));
    }
}
