package dev.bowline.core.internal.processor;

import dev.bowline.core.DefinitionId;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The knots or the binds of one topology, in definition order and indexed by what they listen to. */
final class Roster {
    private final Map<DefinitionId, ActiveDefinition> byId = new LinkedHashMap<>();

    /** Built when first needed after a change, so that loading n definitions takes time in n. */
    private @Nullable Map<String, List<ActiveDefinition>> index;

    @Nullable
    ActiveDefinition get(DefinitionId id) {
        return byId.get(id);
    }

    /** Adds it last, or in the place of the one with its id, which it returns. */
    @Nullable
    ActiveDefinition put(ActiveDefinition active) {
        index = null;
        return byId.put(active.id(), active);
    }

    @Nullable
    ActiveDefinition remove(DefinitionId id) {
        index = null;
        return byId.remove(id);
    }

    Collection<ActiveDefinition> all() {
        return byId.values();
    }

    /** Those that listen to this fact type or knot id. Later changes to the roster leave the list as it is. */
    List<ActiveDefinition> listeningTo(String name) {
        if (index == null) {
            index = new HashMap<>();
            for (ActiveDefinition active : byId.values()) {
                for (String heard : active.listensTo()) {
                    index.computeIfAbsent(heard, unused -> new ArrayList<>()).add(active);
                }
            }
        }
        return index.getOrDefault(name, List.of());
    }
}
