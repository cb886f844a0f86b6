package dev.bowline.core.internal.processor;

import dev.bowline.core.internal.definition.Definition;
import dev.bowline.core.internal.definition.Handover;
import dev.bowline.core.internal.definition.Service;
import dev.bowline.core.internal.knot.BuiltInKnot;
import dev.bowline.core.internal.log.Ledger;
import dev.bowline.core.internal.waiting.Wait;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.reading.LoadPlan;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What becomes of the state of one definition in force under the one that takes its place, or under none. It changes nothing. */
final class Succession {
    /** As {@link Handover#keeps}. */
    Map<String, String> keeps = Map.of();

    /** Some take a pass over all the clews, which a load itself does not need. */
    private final Map<String, LongSupplier> counts = new LinkedHashMap<>();

    final List<LoadPlan.Loss> losses = new ArrayList<>();

    /** Whether the successor can take anything at all. */
    boolean handsOver;

    /** Whether a slot has another name or meaning, which barriers must follow. */
    boolean altersSlots;

    boolean dropsSimulations;

    private final ActiveDefinition old;
    private final @Nullable ActiveDefinition next;

    Succession(
            ActiveDefinition old, @Nullable ActiveDefinition next, Topology inForce, Pairing pairing, Ledger ledger) {
        this.old = old;
        this.next = next;
        if (old instanceof KnotCell<?> cell) {
            ofKnot(cell, inForce.binds.listeningTo(cell.name));
        } else if (old instanceof Bind bind) {
            ofBind(bind, pairing);
            ofGraph(bind, ledger);
            ofRequests(bind.act(), ledger);
        }
    }

    private <C> void ofKnot(KnotCell<C> cell, List<ActiveDefinition> listeners) {
        KnotCell<C> successor = next == null ? null : cell.alike(next).orElse(null);
        Collection<Wait<C>> clews = cell.clews.held().all();
        handsOver = successor != null;
        if (successor == null) {
            lose("holds facts for", clews.stream());
            return;
        } else if (cell.knot instanceof BuiltInKnot<C> knot && successor.knot instanceof BuiltInKnot<C> later) {
            keeps = knot.slots().keptBy(later.slots());
            for (String slot : knot.slots().names()) {
                boolean isRemoved = later.slots().heirOf(slot, keeps) == null;
                altersSlots |= !isRemoved && !slot.equals(keeps.get(slot));
                if (!keeps.containsKey(slot)) {
                    Stream<Wait<?>> inBarriers = listeners.stream()
                            .filter(bind ->
                                    !isRemoved && !cell.clews.emptySlots().isEmpty())
                            .flatMap(bind -> ((Bind) bind).barriersWith(cell.name, slot));
                    Stream<Wait<C>> inClews = clews.stream()
                            .filter(clew -> knot.filled(clew.value()).contains(slot)
                                    || (isRemoved && knot.seen(clew.value()).containsKey(slot)));
                    lose(
                            "holds facts in the " + (isRemoved ? "removed" : "changed") + " slot " + slot + " for",
                            some(Stream.concat(inClews, inBarriers)
                                    .map(held -> String.valueOf(held.key()))
                                    .distinct()));
                }
            }
        }
        keep(
                "clews",
                () -> clews.stream()
                        .filter(clew ->
                                !successor.clews.adopt(clew.value(), keeps).equals(successor.clews.empty))
                        .count());
        keep(
                "deadlines",
                () -> cell.deadlineCount()
                        - successor.emptiedDeadlinesOf(cell, keeps).size());
    }

    private void ofBind(Bind bind, Pairing pairing) {
        Collection<Wait<JsonObject>> barriers = bind.barriers().all();
        int marks = bind.spent().size();
        if (!(next instanceof Bind successor)) {
            lose("has a half-filled barrier on", barriers.stream());
            lose("remembers acting once on", new LoadPlan.Some(marks, List.of()));
            return;
        }
        handsOver = true;
        keeps = pairing.demandsKept(bind.act(), successor.act());
        lose(
                "has a half-filled barrier on",
                barriers.stream()
                        .filter(held -> successor.adopt(held.value(), keeps).size()
                                < held.value().size()));
        keep(
                "barriers",
                () -> barriers.stream()
                        .filter(held -> !successor.adopt(held.value(), keeps).isEmpty())
                        .count());
        keep("once marks", () -> marks);
    }

    private void ofGraph(Bind bind, Ledger ledger) {
        if (bind.act().deed() instanceof Service service && service.simulates()) {
            Set<@Nullable String> keys = ledger.simulationsOf(bind.id());
            if (next instanceof Bind successor
                    && successor.act().deed() instanceof Service later
                    && later.continues(service)) {
                keep("simulations", () -> keys.size());
            } else {
                dropsSimulations = true;
                lose(
                        "has the saved state of a graph" + (next == null ? "" : " that loses a feedback or delay")
                                + " on",
                        some(keys.stream().map(String::valueOf)));
            }
        }
    }

    /** Open requests outlive their bind, but what it does about them does not. */
    private void ofRequests(Definition.Act act, Ledger ledger) {
        if (next == null && (act.failsAs() != null || !act.cancelOn().isEmpty())) {
            lose(
                    "has open requests that need its " + (act.failsAs() == null ? "cancel_on" : "fails_as") + " on",
                    some(ledger.requestsOf(old.id()).stream()
                            .map(request -> String.valueOf(request.key()))
                            .distinct()));
        }
    }

    void keep(String sort, LongSupplier count) {
        counts.put(sort, count);
    }

    /** As {@link LoadPlan.Change#kept}. */
    Map<String, Long> kept() {
        Map<String, Long> kept = new LinkedHashMap<>();
        counts.forEach((sort, count) -> kept.put(sort, count.getAsLong()));
        kept.values().removeIf(count -> count == 0);
        return Collections.unmodifiableMap(kept);
    }

    private void lose(String what, Stream<? extends Wait<?>> held) {
        lose(what, some(held.map(wait -> String.valueOf(wait.key()))));
    }

    private void lose(String what, LoadPlan.Some keys) {
        if (keys.count() > 0) {
            losses.add(new LoadPlan.Loss(next == null ? old.id() : next.id(), what, keys));
        }
    }

    /** With the first few in the order of the alphabet. */
    static LoadPlan.Some some(Stream<String> names) {
        TreeSet<String> first = new TreeSet<>();
        long count = 0;
        for (Iterator<String> all = names.iterator(); all.hasNext(); count++) {
            if (first.add(all.next()) && first.size() > LoadPlan.EXAMPLES_MAX) {
                first.pollLast();
            }
        }
        return new LoadPlan.Some(count, List.copyOf(first));
    }
}
