package dev.bowline.core.internal.processor;

import dev.bowline.core.DefinitionId;
import dev.bowline.core.Emission;
import dev.bowline.core.internal.definition.Definition;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * What it takes to bring the machine-wide definitions in line with a programme.
 *
 * @param emissions the definitions that differ, then removals of those that the programme lacks
 * @param losses the state that appending them would drop, in words
 */
public record Load(List<Emission> emissions, List<String> losses) {
    /** Those in {@code redefined} are defined afresh though they do not differ, and their state is no loss. */
    static Load plan(Topology inForce, List<Emission> programme, Set<DefinitionId> redefined) {
        List<Emission> emissions = new ArrayList<>();
        List<String> losses = new ArrayList<>();
        Set<DefinitionId> obsolete = new LinkedHashSet<>();
        redefined.stream().sorted(Comparator.comparing(DefinitionId::name)).forEachOrdered(obsolete::add);
        inForce.all().forEach(active -> obsolete.add(active.id()));
        List<Emission> wanted = new ArrayList<>(programme);
        programme.forEach(definition -> obsolete.remove(DefinitionId.definedBy(definition)));
        obsolete.forEach(id -> wanted.add(Definition.removalOf(id)));
        for (Emission definition : wanted) {
            DefinitionId id = DefinitionId.definedBy(definition);
            ActiveDefinition current = inForce.rosterOf(id).get(id);
            if (current == null || (redefined.contains(id) && id.namesKnot())) {
                emissions.add(definition);
            } else if (redefined.contains(id) || !current.definition().source().equals(definition)) {
                emissions.add(definition);
                current.lossUnder(Definition.parse(definition).body()).ifPresent(losses::add);
            }
        }
        return new Load(emissions, losses);
    }
}
