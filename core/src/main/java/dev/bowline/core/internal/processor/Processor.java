package dev.bowline.core.internal.processor;

import dev.bowline.core.Emission;
import dev.bowline.core.Fact;
import dev.bowline.core.Kind;
import dev.bowline.core.Strategies;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.FactTypes;
import dev.bowline.core.internal.Row;
import dev.bowline.core.internal.Rows;
import dev.bowline.core.json.JsonObject;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Owns every knot and bind, and says what follows from each tuple. Its output depends only on the tuples that it was
 * given. Not thread-safe.
 */
public final class Processor {
    private final Strategies strategies;
    private final Topology machineWide = new Topology();
    private final List<Topology> machineWideAlone = List.of(machineWide);
    private final Map<String, Topology> lanes = new HashMap<>();
    private final Map<String, Long> requestCounts = new HashMap<>();
    private final Set<CorrelationId> openInferences = new HashSet<>();
    private final Set<@Nullable String> closedKeys = new HashSet<>();

    /** Keys closed in this wave. Their barriers still hear the readiness that is already on its way. */
    private final List<@Nullable String> closing = new ArrayList<>();

    public Processor(Strategies strategies) {
        this.strategies = strategies;
    }

    /** What follows from one generation of a wave, in order. When nothing does, the wave has ended. */
    public List<Derived> process(List<Tuple> generation) {
        List<Derived> derived = new ArrayList<>();
        for (Tuple tuple : generation) {
            process(tuple, (by, emission) -> derived.add(new Derived(emission, tuple.offset())));
        }
        if (derived.isEmpty()) {
            endWave();
        }
        return derived;
    }

    public void process(Tuple tuple, Effects effects) {
        switch (tuple.kind()) {
            case FACT -> wind(tuple, tuple.fact(), effects);
            case KNOT_READY -> announce(tuple, effects);
            case KNOT_DEFINED, DESCRIPTOR_DEFINED -> define(tuple.emission(), effects);
        }
    }

    /** Call when nothing that was derived is left to process. */
    public void endWave() {
        for (String key : closing) {
            lanes.remove(key);
            for (ActiveDefinition member : machineWide.binds.all()) {
                if (member instanceof OperatorBind bind) {
                    bind.forget(key);
                }
            }
        }
        closing.clear();
    }

    private void wind(Tuple tuple, Fact fact, Effects effects) {
        if (Halt.isFinal(fact)) {
            return;
        }
        followInference(tuple.key(), fact);
        if (closedKeys.contains(tuple.key())) {
            effects.skipped(tuple);
            return;
        }
        List<Topology> topologies = topologiesOn(tuple.key());
        boolean closes = false;
        for (Topology topology : topologies) {
            if (fact.type().equals(FactTypes.TIMER_FIRED)
                    && topology.knots.get(String.valueOf(fact.data().text("knotId"))) instanceof KnotCell<?> cell) {
                cell.expire(tuple, String.valueOf(fact.data().text("uid")), effects);
            }
            for (ActiveDefinition member : topology.knots.listeningTo(fact.type())) {
                if (member instanceof KnotCell<?> cell) {
                    cell.offer(tuple, fact, openInferences, effects);
                }
                closes |= member instanceof Closer;
            }
        }
        if (closes) {
            close(tuple.key(), topologies, effects);
        }
    }

    /** Keeps track of open inferences, which may outlive the clew that asked, so that no uid is open twice. */
    private void followInference(@Nullable String key, Fact fact) {
        switch (fact.type()) {
            case FactTypes.INFERENCE_RESPONSE, FactTypes.INFERENCE_FAILED ->
                openInferences.remove(
                        new CorrelationId(key, String.valueOf(fact.data().text("uid"))));
            case FactTypes.RETRY -> {
                if (fact.data().has("knotId")) {
                    openInferences.add(
                            new CorrelationId(key, String.valueOf(fact.data().text("uid"))));
                }
            }
            default -> {}
        }
    }

    private void close(@Nullable String key, List<Topology> topologies, Effects effects) {
        closedKeys.add(key);
        closing.add(key);
        for (Topology topology : topologies) {
            for (ActiveDefinition member : topology.knots.all()) {
                if (member instanceof KnotCell<?> cell) {
                    cell.forget(key, effects);
                }
            }
        }
    }

    private void announce(Tuple ready, Effects effects) {
        String knotId = String.valueOf(ready.payload().text("knotId"));
        for (Topology topology : topologiesOn(ready.key())) {
            for (ActiveDefinition member : topology.binds.listeningTo(knotId)) {
                boolean acted = ((Bind) member).hear(ready, knotId, requestCounts, effects);
                String sownBy = member.emittedBy();
                if (acted && sownBy != null && member.definition().key() != null) {
                    topology.drop(sownBy, effects);
                    forgetIfEmpty(ready.key());
                }
            }
        }
    }

    private void define(Emission definition, Effects effects) {
        String key = definition.key();
        if (key != null && closedKeys.contains(key)) {
            return;
        }
        String id = String.valueOf(definition.payload().text("id"));
        Topology topology = topologyFor(key);
        try {
            if (ActiveDefinition.isRemoval(definition)) {
                topology.remove(definition.kind(), id, effects);
            } else {
                topology.define(ActiveDefinition.of(definition, strategies), effects);
            }
        } catch (RuntimeException e) {
            // Definitions are checked on their way in. This one is from another host's log, or its strategy changed.
            topology.remove(definition.kind(), id, effects);
            boolean knot = definition.kind() == Kind.KNOT_DEFINED;
            JsonObject data = JsonObject.of(knot ? "knotId" : "bindId", id, "reason", ActiveDefinition.reasonFor(e));
            effects.emit(null, new Fact(knot ? FactTypes.KNOT_FAILED : FactTypes.BIND_REJECTED, data).on(key));
        }
        forgetIfEmpty(key);
    }

    private Topology topologyFor(@Nullable String key) {
        return key == null ? machineWide : lanes.computeIfAbsent(key, unused -> new Topology());
    }

    private List<Topology> topologiesOn(@Nullable String key) {
        Topology lane = lanes.get(key);
        return lane == null ? machineWideAlone : List.of(machineWide, lane);
    }

    private void forgetIfEmpty(@Nullable String key) {
        if (key != null && topologyFor(key).isEmpty()) {
            lanes.remove(key);
        }
    }

    /** What loading a programme with these definitions would append and lose. */
    public Load plan(List<Emission> programme, Set<String> redefined) {
        return Load.plan(machineWide, programme, redefined, strategies);
    }

    /** Every definition in force: the machine-wide ones, then those of each lane. */
    public List<ActiveDefinition> members() {
        return Stream.concat(Stream.of(machineWide), lanes.values().stream())
                .flatMap(topology -> topology.members().stream())
                .toList();
    }

    /** A copy of all state, taken between waves; nothing if some knot cannot save its clews. */
    public Optional<Rows> cut() {
        List<Rows> parts = new ArrayList<>(List.of(
                Rows.of(requestCounts, (bindId, count) -> Row.of("requests", bindId, count)),
                Rows.of(openInferences, open -> Row.of("inference", open.key(), open.uid())),
                Rows.of(closedKeys, key -> Row.of("closed", key))));
        for (ActiveDefinition member : members()) {
            Optional<Rows> state = member.cut();
            if (state.isEmpty()) {
                return Optional.empty();
            }
            Emission definition = member.definition();
            parts.add(sink -> sink.accept(
                    Row.of("member", definition.kind().wireName(), definition.key(), definition.payload())));
            parts.add(state.get());
        }
        return Optional.of(Rows.concat(parts));
    }

    /** Takes the rows of a {@link #cut}, in their order, into this processor, which must be new. */
    public Consumer<Row> restorer() {
        Deque<ActiveDefinition> restored = new ArrayDeque<>();
        return row -> {
            switch (row.tag()) {
                case "requests" -> requestCounts.put(row.text(1), row.number(2));
                case "inference" -> openInferences.add(new CorrelationId(row.textOrNull(1), row.text(2)));
                case "closed" -> closedKeys.add(row.textOrNull(1));
                case "member" -> {
                    Emission definition = new Emission(
                            Kind.named(row.text(1)),
                            row.textOrNull(2),
                            row.get(3).asObject());
                    restored.add(ActiveDefinition.of(definition, strategies));
                    topologyFor(definition.key()).define(restored.getLast(), (by, emission) -> {});
                }
                default -> restored.getLast().restore(row);
            }
        };
    }
}
