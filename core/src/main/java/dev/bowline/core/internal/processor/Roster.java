package dev.bowline.core.internal.processor;

import dev.bowline.core.DefinitionId;
import dev.bowline.core.internal.StateSize;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The knots or the binds of one topology, in definition order and indexed by what they listen to. */
final class Roster {
    /** A definition takes about this much heap once it is parsed and compiled, and so many times its own payload's. */
    private static final int ACTIVE_BYTES = 2000;

    private static final int PARSED_FACTOR = 4;

    private final StateSize size;
    private final Map<DefinitionId, ActiveDefinition> byId = new LinkedHashMap<>();

    /** Built when first needed after a change, so that loading n definitions takes time in n. */
    private @Nullable Map<String, List<ActiveDefinition>> index;

    private @Nullable Map<String, List<Bind>> cancelled;

    private long footprint;

    Roster(StateSize size) {
        this.size = size;
    }

    @Nullable
    ActiveDefinition get(DefinitionId id) {
        return byId.get(id);
    }

    /** Adds it last, or in the place of the one with its id, which it returns. */
    @Nullable
    ActiveDefinition put(ActiveDefinition active) {
        index = null;
        cancelled = null;
        count(active, 1);
        return count(byId.put(active.id(), active), -1);
    }

    /** Puts it in the place of one with another id. No other may have its own. */
    void replace(DefinitionId old, ActiveDefinition active) {
        List<ActiveDefinition> all = List.copyOf(byId.values());
        remove(old);
        put(active);
        byId.clear();
        all.stream()
                .map(next -> next.id().equals(old) ? active : next)
                .forEachOrdered(next -> byId.put(next.id(), next));
    }

    @Nullable
    ActiveDefinition remove(DefinitionId id) {
        index = null;
        cancelled = null;
        return count(byId.remove(id), -1);
    }

    private @Nullable ActiveDefinition count(@Nullable ActiveDefinition active, int sign) {
        if (active != null) {
            long bytes = ACTIVE_BYTES
                    + PARSED_FACTOR * active.definition().source().payload().footprint();
            footprint += sign * bytes;
            size.add(sign * bytes);
        }
        return active;
    }

    /** About how much heap the definitions take, without what they hold. */
    long footprint() {
        return footprint;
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

    /** The binds whose requests a fact of this type cancels. */
    List<Bind> cancelledBy(String factType) {
        if (cancelled == null) {
            cancelled = new HashMap<>();
            for (ActiveDefinition active : byId.values()) {
                if (active instanceof Bind bind) {
                    for (String type : bind.act().cancelOn()) {
                        cancelled
                                .computeIfAbsent(type, unused -> new ArrayList<>())
                                .add(bind);
                    }
                }
            }
        }
        return cancelled.getOrDefault(factType, List.of());
    }
}
