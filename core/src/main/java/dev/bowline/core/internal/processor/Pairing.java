package dev.bowline.core.internal.processor;

import dev.bowline.core.DefinitionId;
import dev.bowline.core.internal.Renames;
import dev.bowline.core.internal.definition.Definition;
import dev.bowline.core.json.JsonBoolean;
import dev.bowline.core.json.JsonObject;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Says whose state each definition of a programme should have: that of its own id, of its {@code was}, or of its long form. */
final class Pairing {
    /** The one in force for each new one that has any. */
    private final Map<DefinitionId, DefinitionId> earlier = new HashMap<>();

    private final Map<DefinitionId, DefinitionId> later = new HashMap<>();
    private final Map<DefinitionId, Definition> inForce;
    private final Map<DefinitionId, Definition> programme;

    Pairing(Map<DefinitionId, Definition> inForce, Map<DefinitionId, Definition> programme) {
        this.inForce = inForce;
        this.programme = programme;
        Renames.earlierNames(was(inForce), was(programme))
                .forEach((name, old) -> pair(new DefinitionId(old), new DefinitionId(name)));
        programme.values().forEach(this::pairKnotOf);
        Map<DefinitionId, List<Definition>> gone = unpairedByKnot(inForce, later);
        unpairedByKnot(programme, earlier).forEach((knot, added) -> {
            List<Definition> removed = gone.getOrDefault(earlier.get(knot), List.of());
            if (added.size() == 1 && removed.size() == 1 && changesForm(removed.get(0), added.get(0))) {
                pair(removed.get(0).id(), added.get(0).id());
            }
        });
    }

    private static Map<String, String> was(Map<DefinitionId, Definition> definitions) {
        Map<String, String> names = new LinkedHashMap<>();
        definitions.forEach((id, definition) -> names.put(
                id.name(),
                (id.namesKnot() ? DefinitionId.knot(definition.was()) : DefinitionId.bind(definition.was())).name()));
        return names;
    }

    /** A knot that has moved into its bind, or out of it, has a new id and cannot say which it had. */
    private void pairKnotOf(Definition bind) {
        Definition old = inForce.get(earlier.get(bind.id()));
        if (old != null && bind.body() instanceof Definition.Act && changesForm(old, bind)) {
            DefinitionId from = knotOf(old);
            DefinitionId to = knotOf(bind);
            if (inForce.containsKey(from)
                    && !later.containsKey(from)
                    && programme.containsKey(to)
                    && !earlier.containsKey(to)) {
                pair(from, to);
            }
        }
    }

    private static Map<DefinitionId, List<Definition>> unpairedByKnot(
            Map<DefinitionId, Definition> definitions, Map<DefinitionId, DefinitionId> paired) {
        return definitions.values().stream()
                .filter(bind -> bind.body() instanceof Definition.Act && !paired.containsKey(bind.id()))
                .collect(Collectors.groupingBy(Pairing::knotOf));
    }

    private static boolean changesForm(Definition bind, Definition next) {
        return isShort(bind) != isShort(next);
    }

    private static boolean isShort(Definition bind) {
        JsonObject payload = bind.source().payload();
        return payload.path(payload.has("operator") ? "operator" : "actionConfig")
                        .path("slots")
                == JsonBoolean.TRUE;
    }

    private static DefinitionId knotOf(Definition bind) {
        return DefinitionId.knot(((Definition.Act) bind.body()).demands().get(0).knot());
    }

    private void pair(DefinitionId old, DefinitionId next) {
        earlier.put(next, old);
        later.put(old, next);
    }

    /** The id in force of one of the programme's; null if it is new. */
    @Nullable
    DefinitionId earlier(DefinitionId id) {
        return earlier.get(id);
    }

    boolean isRemoved(DefinitionId inForceId) {
        return !later.containsKey(inForceId);
    }

    /** The new name of each entry of a barrier whose knot the bind still demands. It keeps its name if it can. */
    Map<String, String> demandsKept(Definition.Act old, Definition.Act next) {
        Map<String, String> kept = new LinkedHashMap<>();
        for (boolean sameName : List.of(true, false)) {
            for (Definition.Demand demand : old.demands()) {
                DefinitionId knot = DefinitionId.knot(demand.knot());
                next.demands().stream()
                        .filter(other -> later.getOrDefault(knot, knot).id().equals(other.knot()))
                        .map(Definition.Demand::name)
                        .filter(name -> sameName ? name.equals(demand.name()) : !kept.containsValue(name))
                        .findFirst()
                        .ifPresent(name -> kept.putIfAbsent(demand.name(), name));
            }
        }
        return kept;
    }
}
