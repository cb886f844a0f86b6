package dev.bowline.core.internal.processor;

import dev.bowline.core.DefinitionId;
import dev.bowline.core.internal.StateSize;
import dev.bowline.core.internal.definition.Handover;
import dev.bowline.core.internal.knot.BuiltInKnot;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The definitions in force for the whole machine, or on one key alone. */
final class Topology {
    final Roster knots;
    final Roster binds;

    /** The uid of the unfold that last sowed here, for each bind. */
    private final Set<String> sowings = new LinkedHashSet<>();

    /** Gives the id that a bind has now. */
    private final UnaryOperator<String> currentId;

    Topology(StateSize size, UnaryOperator<String> currentId) {
        this.currentId = currentId;
        this.knots = new Roster(size);
        this.binds = new Roster(size);
    }

    Roster rosterOf(DefinitionId id) {
        return id.namesKnot() ? knots : binds;
    }

    List<ActiveDefinition> all() {
        return Stream.concat(knots.all().stream(), binds.all().stream()).toList();
    }

    boolean isEmpty() {
        return knots.all().isEmpty() && binds.all().isEmpty();
    }

    void define(ActiveDefinition active, Effects effects) {
        String earlier = noteSowing(active);
        String uid = active.definition().emittedBy();
        if (earlier != null && !earlier.equals(uid)) {
            drop(earlier, effects)
                    .forEach(old -> effects.note(old.name + ", sown by " + earlier + ", is superseded by " + uid));
        }
        ActiveDefinition replaced = rosterOf(active.id()).put(active);
        if (replaced != null) {
            replaced.retire(active, effects);
        }
    }

    /** Puts it in the place of the one whose state a load has given it. */
    void succeed(ActiveDefinition active, Handover handover, Effects effects) {
        Roster roster = rosterOf(active.id());
        ActiveDefinition predecessor = roster.get(handover.from());
        if (predecessor == null) {
            define(active, effects);
            return;
        } else if (!handover.from().equals(active.id())) {
            remove(active.id(), effects);
            roster.replace(handover.from(), active);
        } else {
            roster.put(active);
        }
        if (!active.takeOver(predecessor, handover.keeps(), effects)) {
            predecessor.retire(active, effects);
        } else if (predecessor instanceof KnotCell<?> old
                && active instanceof KnotCell<?> cell
                && cell.knot instanceof BuiltInKnot<?> knot
                && !knot.emptySlots().isEmpty()) {
            Map<String, String> keeps = handover.keeps();
            // A barrier keeps a slot that has gone, for a deploy that is undone, until another takes its name.
            Function<String, Optional<String>> names = slot -> {
                boolean isChanged =
                        old.clews.emptySlots().has(slot) && knot.slots().heirOf(slot, keeps) != null;
                return isChanged || keeps.containsValue(slot)
                        ? Optional.ofNullable(keeps.get(slot))
                        : Optional.of(slot);
            };
            // A load defines knots first, so the binds still know this one by its old id.
            binds.listeningTo(old.name).forEach(bind -> ((Bind) bind).renameSlots(old.name, names, effects));
        }
    }

    /** Takes one back from a snapshot, in which no two have one id and none supersedes another. */
    void restore(ActiveDefinition active) {
        noteSowing(active);
        rosterOf(active.id()).put(active);
    }

    /** If an unfold sowed it, the uid of the same bind's unfold before that. */
    private @Nullable String noteSowing(ActiveDefinition active) {
        String uid = active.definition().emittedBy();
        if (uid == null || active.definition().key() == null) {
            return null;
        }
        String earlier = sowings.stream()
                .filter(other -> sowerOf(other).equals(sowerOf(uid)))
                .findFirst()
                .orElse(null);
        sowings.remove(earlier);
        sowings.add(uid);
        return earlier;
    }

    private String sowerOf(String uid) {
        return currentId.apply(uid.substring(0, Math.max(0, uid.lastIndexOf('#'))));
    }

    void remove(DefinitionId id, Effects effects) {
        ActiveDefinition removed = rosterOf(id).remove(id);
        if (removed != null) {
            removed.retire(null, effects);
        }
    }

    /** Call when it is dropped with its key, whose clews and barriers have gone. */
    void discard() {
        all().forEach(active -> rosterOf(active.id()).remove(active.id()));
    }

    /** Removes what one unfold sowed, and returns it. */
    List<ActiveDefinition> drop(String uid, Effects effects) {
        List<ActiveDefinition> sown = all().stream()
                .filter(active -> uid.equals(active.definition().emittedBy()))
                .toList();
        sown.forEach(active -> remove(active.id(), effects));
        return sown;
    }
}
