package dev.bowline.core.internal.processor;

import dev.bowline.core.DefinitionId;
import dev.bowline.core.Emission;
import dev.bowline.core.Kind;
import dev.bowline.core.internal.StateSize;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** All the definitions in force: those of the whole machine, and those that were made on one key. */
public final class Topologies {
    final Topology machineWide;
    private final List<Topology> machineWideAlone;
    private final Map<String, Topology> byKey = new HashMap<>();
    private final StateSize size;

    /** For each id that a bind has had, the one that it has now. Uids keep the old one. */
    final Map<String, String> renamedBinds = new HashMap<>();

    Topologies(StateSize size) {
        this.size = size;
        this.machineWide = new Topology(size, this::currentId);
        this.machineWideAlone = List.of(machineWide);
    }

    private String currentId(String bindId) {
        return renamedBinds.getOrDefault(bindId, bindId);
    }

    /** A machine-wide bind has been defined, in the place of one with this id. */
    void noteBind(String id, String was) {
        renamedBinds.replaceAll((former, current) -> current.equals(was) ? id : current);
        renamedBinds.put(was, id);
        renamedBinds.remove(id);
    }

    Topology of(@Nullable String key) {
        return key == null ? machineWide : byKey.computeIfAbsent(key, unused -> new Topology(size, this::currentId));
    }

    List<Topology> on(@Nullable String key) {
        Topology own = byKey.get(key);
        return own == null ? machineWideAlone : List.of(machineWide, own);
    }

    void forgetIfEmpty(@Nullable String key) {
        if (key != null && of(key).isEmpty()) {
            byKey.remove(key);
        }
    }

    /** The definitions in force on a key: the machine-wide ones, then its own. */
    public List<ActiveDefinition> inForceOn(@Nullable String key) {
        return on(key).stream().flatMap(topology -> topology.all().stream()).toList();
    }

    /** Those with this id that are in force on a key: its own, then the machine-wide one. */
    public List<ActiveDefinition> named(DefinitionId id, @Nullable String key) {
        List<ActiveDefinition> named = new ArrayList<>(2);
        for (Topology topology : on(key)) {
            Optional.ofNullable(topology.rosterOf(id).get(id)).ifPresent(active -> named.add(0, active));
        }
        return named;
    }

    /** Whether the emission is a fact that closes its key. */
    public boolean isClosedBy(Emission emission) {
        return listeningTo(emission).anyMatch(Marker.class::isInstance);
    }

    /** Whether each emission like this one may add to what its key holds: a definition, or a fact that a knot appends. */
    public boolean gathers(Emission emission) {
        return emission.kind() != Kind.FACT
                || listeningTo(emission)
                        .anyMatch(active -> active instanceof KnotCell<?> cell
                                && cell.gathers(emission.fact().type()));
    }

    /** The machine-wide binds that a fact of this type may lead to, by way of any number of other facts. */
    public Set<DefinitionId> bindsReachedBy(String factType) {
        Set<DefinitionId> reached = new LinkedHashSet<>();
        Deque<String> types = new ArrayDeque<>(List.of(factType));
        while (!types.isEmpty()) {
            for (ActiveDefinition knot : machineWide.knots.listeningTo(types.remove())) {
                for (ActiveDefinition bind : machineWide.binds.listeningTo(knot.name)) {
                    if (reached.add(bind.id())) {
                        Optional.ofNullable(((Bind) bind).act().deed().writes()).ifPresent(types::add);
                    }
                }
            }
        }
        return reached;
    }

    private Stream<ActiveDefinition> listeningTo(Emission emission) {
        return emission.kind() == Kind.FACT
                ? on(emission.key()).stream()
                        .flatMap(topology ->
                                topology.knots.listeningTo(emission.fact().type()).stream())
                : Stream.empty();
    }

    /** Drops the key's own definitions, whose clews and barriers have gone. */
    void discard(@Nullable String key) {
        Optional.ofNullable(byKey.remove(key)).ifPresent(Topology::discard);
    }

    /** The machine-wide ones first. */
    List<ActiveDefinition> all() {
        return Stream.concat(Stream.of(machineWide), byKey.values().stream())
                .flatMap(topology -> topology.all().stream())
                .toList();
    }

    /** About how much heap the key's clews, barriers and own definitions take. */
    long footprintOn(@Nullable String key) {
        Topology own = byKey.get(key);
        return inForceOn(key).stream()
                        .mapToLong(active -> active.footprintOn(key))
                        .sum()
                + (own == null ? 0 : own.knots.footprint() + own.binds.footprint());
    }
}
