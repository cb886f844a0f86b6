package dev.bowline.core.internal.processor;

import dev.bowline.core.DefinitionId;
import dev.bowline.core.Emission;
import dev.bowline.core.Fact;
import dev.bowline.core.Kind;
import dev.bowline.core.Knot;
import dev.bowline.core.Strategies;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.CorrelationId;
import dev.bowline.core.internal.FactTypes;
import dev.bowline.core.internal.Halt;
import dev.bowline.core.internal.Partition;
import dev.bowline.core.internal.Row;
import dev.bowline.core.internal.Rows;
import dev.bowline.core.internal.definition.Definition;
import dev.bowline.core.internal.definition.Handover;
import dev.bowline.core.internal.log.AskingKnots;
import dev.bowline.core.internal.log.Ledger;
import dev.bowline.core.internal.log.OpenRequest;
import dev.bowline.core.internal.log.Timer;
import dev.bowline.core.internal.waiting.WaitIndex;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.reading.Entry;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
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
public final class Processor implements Bind.Surroundings, AskingKnots {
    private final Strategies strategies;
    private final WaitIndex waits;
    private final Topologies topologies;
    private final Map<String, Long> requestCounts = new HashMap<>();
    private final KnotRequests knotRequests = new KnotRequests(requestCounts);
    private final Marks closedKeys;
    private final Lapses lapses;
    private final Retests retests;
    private final ItemResults itemResults;

    private final Cancellations cancellations = new Cancellations();

    /** Keys closed in this wave. Their barriers still hear the readiness that is already on its way. */
    private final List<@Nullable String> closing = new ArrayList<>();

    /** Whether this wave is an erasure or a load. A knot that heard their deadlines end would hold the key again, or be ready. */
    private boolean cancelsUnheard;

    private Partition partition = Partition.WHOLE;

    public Processor(Strategies strategies, WaitIndex waits) {
        this.strategies = strategies;
        this.waits = waits;
        this.topologies = new Topologies(waits.stateSize());
        this.closedKeys = new Marks("closed", waits.stateSize());
        this.lapses = new Lapses(topologies.machineWide, closedKeys);
        this.retests = new Retests(topologies.machineWide, waits.stateSize());
        this.itemResults = new ItemResults(waits.stateSize(), this::partition);
    }

    public void process(Tuple tuple, Effects effects) {
        switch (tuple.kind()) {
            case FACT -> wind(tuple, tuple.fact(), effects);
            case KNOT_READY -> announce(tuple, effects);
            case KNOT_DEFINED, DESCRIPTOR_DEFINED -> define(tuple, effects);
        }
    }

    /** Call when nothing that was derived is left to process. It derives nothing more. */
    public void endWave(Effects effects) {
        for (String key : closing) {
            topologies.on(key).forEach(topology -> topology.binds.all().forEach(bind -> bind.forget(key, effects)));
            topologies.discard(key);
            effects.closed(key);
        }
        closing.clear();
        cancelsUnheard = false;
        cancellations.endWave();
    }

    private void wind(Tuple tuple, Fact fact, Effects effects) {
        if (takeOwnFact(tuple, fact, effects)) {
            return;
        }
        List<Topology> inForce = topologies.on(tuple.key());
        followRequests(tuple, fact, effects);
        for (Topology topology : inForce) {
            for (Bind bind : topology.binds.cancelledBy(fact.type())) {
                cancellations.cancel(bind.id(), tuple.key(), fact.type(), effects);
            }
        }
        if (closedKeys.contains(tuple.key())) {
            if (!FactTypes.isReserved(fact.type())) {
                effects.note(fact.type() + " came after the key was closed, and was not wound");
            }
            return;
        }
        boolean closes = false;
        for (Topology topology : inForce) {
            if (fact.type().equals(FactTypes.TIMER_FIRED)
                    && topology.knots.get(
                                    DefinitionId.knot(String.valueOf(fact.data().text("knotId"))))
                            instanceof KnotCell<?> cell) {
                cell.expire(tuple, effects);
            }
            for (ActiveDefinition active : topology.knots.listeningTo(fact.type())) {
                if (active instanceof KnotCell<?> cell) {
                    cell.offer(tuple, fact, effects);
                    if (cell.clews.remembersValues()) {
                        closedKeys.note(tuple.offset(), effects.time());
                    }
                }
                closes |= active instanceof Marker;
            }
        }
        if (closes) {
            closedKeys.add(tuple.key(), tuple.offset(), effects.time());
            dropAllOn(tuple.key(), fact.type(), effects);
        }
    }

    /** Carries out a fact that is the machine's own affair, and says whether it is one that no knot or bind may hear. */
    private boolean takeOwnFact(Tuple tuple, Fact fact, Effects effects) {
        String key = tuple.key();
        switch (fact.type()) {
            case FactTypes.WAVE_HALTED -> {
                if (!Halt.isFinal(fact)) {
                    return false;
                }
                knotsNamedIn(fact, key)
                        .forEach(cell -> cell.loseDeadline(key, fact.data().path(Timer.HALTED)));
            }
            case FactTypes.PARTITION -> {
                partition = Partition.in(fact.data()).orElse(partition);
                return false;
            }
            case FactTypes.LAPSED -> lapses.take(fact.data(), effects);
            case FactTypes.RETEST -> {
                String knotId = String.valueOf(fact.data().text("knotId"));
                retests.remove(knotId, key);
                if (topologies.machineWide.knots.get(DefinitionId.knot(knotId)) instanceof KnotCell<?> cell) {
                    cell.retest(tuple, effects);
                }
            }
            case FactTypes.SERVICE_FAILED, FactTypes.INFERENCE_FAILED -> {
                if (!fact.data().has(OpenRequest.FORGOTTEN)) {
                    return false;
                }
                knotRequests.closed(key, fact);
                itemResults.dropListOf(CorrelationId.in(key, fact));
            }
            case FactTypes.TIMER_CANCELLED -> {
                return cancelsUnheard;
            }
            case FactTypes.FORGOTTEN -> {
                cancelsUnheard = true;
                closedKeys.remove(key);
                dropAllOn(key, fact.type(), effects);
            }
            default -> {
                return false;
            }
        }
        return true;
    }

    private void dropAllOn(@Nullable String key, String by, Effects effects) {
        closing.add(key);
        for (Topology topology : topologies.on(key)) {
            for (ActiveDefinition knot : topology.knots.all()) {
                if (knot instanceof KnotCell<?> cell) {
                    cell.abandon(key, by, effects);
                }
                knot.forget(key, effects);
            }
        }
        if (!retests.isEmpty()) {
            retests.forget(key);
        }
    }

    private Stream<KnotCell<?>> knotsNamedIn(Fact fact, @Nullable String key) {
        return topologies.named(DefinitionId.knot(String.valueOf(fact.data().text("knotId"))), key).stream()
                .flatMap(active -> active instanceof KnotCell<?> cell ? Stream.of(cell) : Stream.empty());
    }

    /** Requests may outlive their key, so this comes before any question of whether it is closed. */
    private void followRequests(Tuple tuple, Fact fact, Effects effects) {
        String key = tuple.key();
        switch (fact.type()) {
            case FactTypes.SERVICE_EACH -> itemResults.begin(tuple, effects);
            case FactTypes.SERVICE_REQUEST -> itemResults.hear(key, fact, effects);
            case FactTypes.SERVICE_ANSWERED,
                    FactTypes.SERVICE_FAILED,
                    FactTypes.INFERENCE_RESPONSE,
                    FactTypes.INFERENCE_FAILED -> {
                if (FactTypes.isOfKnotsRequest(fact)) {
                    knotRequests.closed(key, fact);
                } else {
                    followAnswer(key, fact, effects);
                }
            }
            case FactTypes.RETRY -> {
                if (fact.data().has("knotId")) {
                    knotRequests.opened(key, fact);
                } else {
                    itemResults.hear(key, fact, effects);
                }
            }
            default -> {}
        }
    }

    private void followAnswer(@Nullable String key, Fact answer, Effects effects) {
        JsonObject ofItem = itemResults.hear(key, answer, effects);
        if (answer.type().equals(FactTypes.SERVICE_FAILED)) {
            topologies.named(DefinitionId.bind(String.valueOf(answer.data().text("bindId"))), key).stream()
                    .limit(1)
                    .forEach(bind -> ((Bind) bind).hearFailure(key, answer.data(), ofItem, effects));
        }
    }

    @Override
    public @Nullable JsonObject resumeOf(OpenRequest request) {
        KnotCell<?> cell = cellOf(request.asker(), request.key());
        return cell == null ? JsonObject.EMPTY : cell.resume(request.key(), request.uid());
    }

    private @Nullable KnotCell<?> cellOf(DefinitionId knot, @Nullable String key) {
        List<ActiveDefinition> named = topologies.named(knot, key);
        return !named.isEmpty() && named.get(0) instanceof KnotCell<?> cell ? cell : null;
    }

    private void announce(Tuple ready, Effects effects) {
        String knotId = String.valueOf(ready.payload().text("knotId"));
        for (Topology topology : topologies.on(ready.key())) {
            for (ActiveDefinition bind : topology.binds.listeningTo(knotId)) {
                if (((Bind) bind).hear(ready, knotId, effects)) {
                    endUnfold(bind, effects);
                }
                if (bind.definition().emittedBy() != null && !bind.equals(topology.binds.get(bind.id()))) {
                    // One that was sown with it has just ended both, so nothing would ever take its barrier off the
                    // list.
                    bind.forget(ready.key(), effects);
                }
            }
        }
    }

    /** When a sown bind has acted, all that was sown with it goes. */
    private void endUnfold(ActiveDefinition bind, Effects effects) {
        Definition definition = bind.definition();
        if (definition.emittedBy() != null && definition.key() != null) {
            topologies.of(definition.key()).drop(definition.emittedBy(), effects);
            topologies.forgetIfEmpty(definition.key());
        }
    }

    private void define(Tuple tuple, Effects effects) {
        Emission source = Handover.without(tuple.emission());
        Handover handover = Handover.in(tuple.emission()).orElse(null);
        String key = source.key();
        if (key != null && closedKeys.contains(key)) {
            return;
        }
        DefinitionId id = DefinitionId.definedBy(source);
        Topology topology = topologies.of(key);
        try {
            ActiveDefinition active = activate(Definition.parse(source)).orElse(null);
            if (active == null) {
                topology.remove(id, effects);
            } else if (handover == null) {
                topology.define(active, effects);
            } else {
                topology.succeed(active, handover, effects);
                passOn(handover, active);
            }
        } catch (RuntimeException e) {
            // Definitions are checked on their way in. This one is from another host's log, or its strategy changed.
            topology.remove(id, effects);
            JsonObject data =
                    JsonObject.of(id.namesKnot() ? "knotId" : "bindId", id.id(), "reason", Definition.reasonFor(e));
            String type = id.namesKnot() ? FactTypes.KNOT_FAILED : FactTypes.BIND_REJECTED;
            effects.emit(id, Entry.NONE, new Fact(type, data).on(key));
        }
        if (key == null) {
            cancelsUnheard = true;
            if (!id.namesKnot()) {
                topologies.noteBind(
                        id.id(), handover == null ? id.id() : handover.from().id());
            }
            lapses.defined(id, tuple.offset(), effects.time());
        }
        topologies.forgetIfEmpty(key);
    }

    /** Gives a definition what is kept here under the id of its predecessor. */
    private void passOn(Handover handover, ActiveDefinition active) {
        String from = handover.from().id();
        if (active instanceof KnotCell<?> cell) {
            retests.removeAll(from).forEach(key -> retests.add(active.name, key));
            if (handover.retests()) {
                cell.clews.keysToRetest().forEach(key -> retests.add(active.name, key));
            }
        } else if (active instanceof Bind && !from.equals(active.name)) {
            Optional.ofNullable(requestCounts.get(from))
                    .ifPresent(count -> requestCounts.merge(active.name, count, Math::max));
            itemResults.rename(from, active.name);
        }
    }

    /** Nothing for a removal. It throws whatever a knot's strategy throws. */
    private Optional<ActiveDefinition> activate(Definition definition) {
        if (definition.body() instanceof Definition.Listen listen) {
            Knot<?> knot =
                    strategies.named(listen.strategy()).create(definition.id().id(), listen.config());
            return Optional.of(new KnotCell<>(definition, listen, knot, waits, knotRequests));
        } else if (definition.body() instanceof Definition.Act act) {
            return Optional.of(new Bind(definition, act, waits, requestCounts, this));
        }
        return definition.body() instanceof Definition.Removal ? Optional.empty() : Optional.of(new Marker(definition));
    }

    /** Lets the log win over a replay that did not give this tuple as it is; see {@link ActiveDefinition#follow}. */
    public void follow(Tuple logged, DefinitionId by, boolean acted, Effects effects) {
        if (by.namesKnot() && FactTypes.isRequest(logged.payload().text("factType"))) {
            knotRequests.follow(by.id(), logged);
        } else if (logged.isFact(FactTypes.SERVICE_REQUEST) || logged.isFact(FactTypes.SERVICE_EACH)) {
            // Its bind may be gone, if it was sown.
            requestCounts.merge(by.id(), ActiveDefinition.numberIn(logged, '#').orElse(0), Math::max);
        }
        List<ActiveDefinition> named = topologies.named(by, logged.key());
        if (!named.isEmpty() && !(by.namesKnot() && isClosed(logged.key()))) {
            named.get(0).follow(logged, acted, effects);
            if (!acted && !by.namesKnot()) {
                endUnfold(named.get(0), effects);
            }
        }
    }

    /** What it takes to load these definitions. Those in {@code redefined} start afresh, and their state is no loss. */
    public Load plan(List<Emission> programme, Set<DefinitionId> redefined, Ledger ledger) {
        return new Load(topologies.machineWide, programme, redefined, this::activate, ledger, waits);
    }

    public Topologies topologies() {
        return topologies;
    }

    public Lapses lapses() {
        return lapses;
    }

    public Retests retests() {
        return retests;
    }

    /** Which of its machine's logs this is. */
    @Override
    public Partition partition() {
        return partition;
    }

    @Override
    public void asked(DefinitionId bind, Tuple ready, List<Fact> requests, Effects effects) {
        cancellations.catchUp(bind, ready, requests, effects);
    }

    @Override
    public JsonObject emptySlots(String knotId, @Nullable String key) {
        KnotCell<?> cell = cellOf(DefinitionId.knot(knotId), key);
        return cell == null ? JsonObject.EMPTY : cell.clews.emptySlots();
    }

    public boolean isClosed(@Nullable String key) {
        return closedKeys.contains(key);
    }

    /** About how much heap the key's clews, barriers, lists and own definitions take. */
    public long footprintOn(@Nullable String key) {
        return topologies.footprintOn(key) + itemResults.footprintOn(key);
    }

    /** The first that keeps a {@link #cut} from being taken. */
    public @Nullable DefinitionId knotWithoutCodec() {
        return topologies.all().stream()
                .filter(active -> active instanceof KnotCell<?> cell && !cell.hasCodec())
                .map(ActiveDefinition::id)
                .findFirst()
                .orElse(null);
    }

    /** A copy of all state, taken between waves; nothing if some knot cannot save its clews. */
    public Optional<Rows> cut() {
        List<Rows> parts = new ArrayList<>(List.of(
                Rows.of(requestCounts, (bindId, count) -> Row.of("requests", bindId, count)),
                knotRequests.cut(),
                Rows.of(topologies.renamedBinds, (former, current) -> Row.of("renamed", former, current)),
                closedKeys.cut(),
                retests.cut(),
                itemResults.cut()));
        if (partition.count() > 1) {
            parts.add(Rows.of(List.of(partition), own -> Row.of("partition", own.index(), own.count())));
        }
        for (ActiveDefinition active : topologies.all()) {
            Optional<Rows> state = active.cut();
            if (state.isEmpty()) {
                return Optional.empty();
            }
            Emission source = active.definition().source();
            parts.add(sink ->
                    sink.accept(Row.of("definition", source.kind().wireName(), source.key(), source.payload())));
            parts.add(state.get());
        }
        return Optional.of(Rows.concat(parts));
    }

    /**
     * Takes the rows of a {@link #cut}, in their order, into this processor, which must be new.
     *
     * @param lost is told of each definition whose strategy is missing, or cannot load its clews
     */
    public Consumer<Row> restorer(Consumer<DefinitionId> lost) {
        Deque<Consumer<Row>> current = new ArrayDeque<>();
        return row -> {
            switch (row.tag()) {
                case "requests" -> requestCounts.put(row.text(1), row.number(2));
                case "inference" -> knotRequests.restore(row);
                case "closed", "closedFor", "closedAt" -> closedKeys.restore(row);
                case "renamed" -> topologies.renamedBinds.put(row.text(1), row.text(2));
                case "retest" -> retests.restore(row);
                case "list", "item" -> itemResults.restore(row);
                case "partition" -> partition = new Partition((int) row.number(1), (int) row.number(2));
                case "definition" -> {
                    current.clear();
                    current.add(restorerOf(
                            new Emission(
                                    Kind.named(row.text(1)),
                                    row.textOrNull(2),
                                    row.get(3).asObject()),
                            lost));
                }
                default -> current.element().accept(row);
            }
        };
    }

    private Consumer<Row> restorerOf(Emission source, Consumer<DefinitionId> lost) {
        ActiveDefinition active;
        try {
            active = activate(Definition.parse(source)).orElseThrow();
        } catch (RuntimeException e) {
            lost.accept(DefinitionId.definedBy(source));
            return row -> {};
        }
        topologies.of(source.key()).restore(active);
        return row -> {
            try {
                active.restore(row);
            } catch (RuntimeException e) {
                lost.accept(active.id());
            }
        };
    }
}
