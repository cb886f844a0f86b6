package dev.bowline.core.internal.processor;

import dev.bowline.core.DefinitionId;
import dev.bowline.core.Emission;
import dev.bowline.core.internal.definition.Definition;
import dev.bowline.core.internal.definition.Handover;
import dev.bowline.core.internal.knot.BuiltInKnot;
import dev.bowline.core.internal.log.Ledger;
import dev.bowline.core.internal.log.LoadOptions;
import dev.bowline.core.internal.log.OpenRequest;
import dev.bowline.core.internal.waiting.WaitIndex;
import dev.bowline.core.reading.LoadPlan;
import dev.bowline.core.reading.Waiting;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What it takes to bring the machine-wide definitions in line with a programme, keeping all the state that can be kept. */
public final class Load {
    /**
     * A definition of the programme, or a removal.
     *
     * @param old the one whose place it takes, unless it starts afresh
     * @param next itself as it would run, if it has a predecessor and is no removal
     */
    private record Step(
            Definition definition,
            LoadPlan.Action action,
            @Nullable ActiveDefinition old,
            @Nullable ActiveDefinition next) {}

    private final Map<DefinitionId, Step> steps = new LinkedHashMap<>();
    private final Topology inForce;
    private final Pairing pairing;
    private final Ledger ledger;
    private final WaitIndex waits;

    Load(
            Topology inForce,
            List<Emission> programme,
            Set<DefinitionId> redefined,
            Function<Definition, Optional<ActiveDefinition>> activate,
            Ledger ledger,
            WaitIndex waits) {
        this.inForce = inForce;
        this.ledger = ledger;
        this.waits = waits;
        Map<DefinitionId, Definition> wanted = byId(programme.stream().map(this::parse));
        this.pairing = new Pairing(
                byId(inForce.all().stream()
                        .filter(active -> !(active.id().namesKnot() && redefined.contains(active.id())))
                        .map(ActiveDefinition::definition)),
                wanted);
        wanted.forEach((id, definition) -> {
            DefinitionId was = pairing.earlier(id);
            ActiveDefinition old = was == null ? null : active(was);
            if (old == null) {
                steps.put(id, new Step(definition, LoadPlan.Action.ADDED, null, null));
            } else if (old.definition().source().equals(definition.source()) && !redefined.contains(id)) {
                steps.put(id, new Step(definition, LoadPlan.Action.UNCHANGED, old, old));
            } else {
                steps.put(
                        id,
                        new Step(
                                definition,
                                LoadPlan.Action.CHANGED,
                                old,
                                activate.apply(definition).orElse(null)));
            }
        });
        Stream.concat(
                        redefined.stream().sorted(Comparator.comparing(DefinitionId::name)),
                        inForce.all().stream().map(ActiveDefinition::id))
                .filter(pairing::isRemoved)
                .forEachOrdered(id -> steps.putIfAbsent(
                        id,
                        new Step(
                                Definition.parse(Definition.removalOf(id)),
                                LoadPlan.Action.REMOVED,
                                id.namesKnot() && redefined.contains(id) ? null : active(id),
                                null)));
    }

    private Definition parse(Emission source) {
        ActiveDefinition current = active(DefinitionId.definedBy(source));
        return current != null && current.definition().source().equals(source)
                ? current.definition()
                : Definition.parse(source);
    }

    private static Map<DefinitionId, Definition> byId(Stream<Definition> definitions) {
        Map<DefinitionId, Definition> byId = new LinkedHashMap<>();
        definitions.forEachOrdered(definition -> byId.put(definition.id(), definition));
        return byId;
    }

    private @Nullable ActiveDefinition active(DefinitionId id) {
        return inForce.rosterOf(id).get(id);
    }

    /** The definitions to append: those that differ or are retested, then removals. Each loss that is not allowed is reported. */
    public List<Emission> emissions(LoadOptions options, Consumer<LoadPlan.Loss> refused) {
        List<Emission> emissions = new ArrayList<>();
        for (Step step : steps.values()) {
            DefinitionId id = step.definition().id();
            Emission source = step.definition().source();
            ActiveDefinition old = step.old();
            boolean retests = options.retested().contains(id.id())
                    && old instanceof KnotCell<?> cell
                    && !cell.clews.held().all().isEmpty();
            if (old == null) {
                emissions.add(source);
            } else if (step.action() != LoadPlan.Action.UNCHANGED || retests) {
                Succession succession = new Succession(old, step.next(), inForce, pairing, ledger);
                if (!options.dropsAny()
                        && !options.dropsOf().contains(id.id())
                        && !options.dropsOf().contains(old.name)) {
                    succession.losses.forEach(refused);
                }
                emissions.add(
                        needsHandover(old, step.next(), succession)
                                ? new Handover(old.id(), succession.keeps, retests, succession.dropsSimulations)
                                        .on(source)
                                : source);
                if (!succession.handsOver && !old.id().equals(id)) {
                    emissions.add(Definition.removalOf(old.id()));
                }
            }
        }
        return emissions;
    }

    /** Whether it would make any difference. */
    private static boolean needsHandover(ActiveDefinition old, @Nullable ActiveDefinition next, Succession succession) {
        boolean isRenamed = next != null && !next.id().equals(old.id());
        boolean holdsAny = old instanceof KnotCell<?> cell
                ? !cell.clews.held().all().isEmpty() || cell.deadlineCount() > 0
                : old instanceof Bind bind && !bind.barriers().all().isEmpty();
        return succession.dropsSimulations
                || (succession.handsOver && (isRenamed || holdsAny || succession.altersSlots));
    }

    /** What it would do at this time. It tests every clew. */
    public LoadPlan describe(Instant now, boolean lacksState) {
        return new LoadPlan(
                steps.values().stream()
                        .map(step -> describe(step, now))
                        .filter(change -> change.action() != LoadPlan.Action.UNCHANGED
                                || change.readyOnRetest()
                                                + change.dueOnRetest()
                                                + change.oldScope().count()
                                        > 0)
                        .toList(),
                steps.values().stream().flatMap(this::unmatched).distinct().toList(),
                lacksState);
    }

    /** A bind in the short form has one {@code was} for itself and its knot, and either may be new. */
    private Stream<String> unmatched(Step step) {
        String id = step.definition().id().id();
        String was = step.definition().was();
        if (step.action() == LoadPlan.Action.ADDED
                && !was.equals(id)
                && Stream.of(id, was)
                        .allMatch(name ->
                                active(DefinitionId.knot(name)) == null && active(DefinitionId.bind(name)) == null)) {
            return Stream.of("`was: " + was + "` of " + id + " matches no knot or bind in force");
        } else if (step.old() instanceof KnotCell<?> cell
                && cell.knot instanceof BuiltInKnot<?> knot
                && step.next() instanceof KnotCell<?> next
                && next.knot instanceof BuiltInKnot<?> later) {
            return later.slots()
                    .wasUnknownTo(knot.slots())
                    .map(slot -> "`was: " + slot + "` matches no slot that knot " + id + " has now");
        }
        return Stream.empty();
    }

    private LoadPlan.Change describe(Step step, Instant now) {
        DefinitionId id = step.definition().id();
        ActiveDefinition old = step.old();
        if (old == null) {
            return new LoadPlan.Change(id, step.action(), null, Map.of(), List.of(), 0, 0, LoadPlan.Some.NONE);
        }
        Succession succession = new Succession(old, step.next(), inForce, pairing, ledger);
        succession.keep("open requests", () -> waits.count(Waiting.Kind.REQUEST, old.id()));
        RetestTrial trial = RetestTrial.of(old, step.next(), succession.keeps, ledger.timers(), now);
        boolean hasNewScope = old instanceof Bind bind
                && step.next() instanceof Bind next
                && !scopeOf(bind, this::active).equals(scopeOf(next, this::planned));
        Stream<String> oldScope = waits.oldestFirst(Waiting.Kind.REQUEST, old.name, -1)
                .map(listed -> (OpenRequest) listed.item().value())
                .filter(request -> hasNewScope && !request.isOfKnot())
                .map(request -> request.uid() + " on " + request.key());
        return new LoadPlan.Change(
                id,
                step.action(),
                old.id().equals(id) ? null : old.name,
                succession.kept(),
                List.copyOf(succession.losses),
                trial.ready(),
                trial.due(),
                Succession.some(oldScope));
    }

    private @Nullable ActiveDefinition planned(DefinitionId id) {
        Step step = steps.get(id);
        return step == null ? null : step.next();
    }

    /** The names in a bind's scope, each with the slots of its knot. */
    private static Map<String, Set<String>> scopeOf(
            Bind bind, Function<DefinitionId, @Nullable ActiveDefinition> knots) {
        Map<String, Set<String>> scope = new HashMap<>();
        for (Definition.Demand demand : bind.demands()) {
            scope.put(
                    demand.name(),
                    knots.apply(DefinitionId.knot(demand.knot())) instanceof KnotCell<?> cell
                            ? Set.copyOf(cell.clews.emptySlots().names())
                            : Set.of());
        }
        return scope;
    }
}
