package dev.bowline.core.internal.processor;

import dev.bowline.core.Kind;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The definitions in force for the whole machine, or on one lane alone. */
final class Topology {
    final Roster knots = new Roster();
    final Roster binds = new Roster();

    /** The unfold that last sowed here, for each bind id. */
    private final Map<String, String> sowings = new HashMap<>();

    Roster roster(Kind kind) {
        return kind == Kind.KNOT_DEFINED ? knots : binds;
    }

    List<ActiveDefinition> members() {
        return Stream.concat(knots.all().stream(), binds.all().stream()).toList();
    }

    boolean isEmpty() {
        return knots.all().isEmpty() && binds.all().isEmpty();
    }

    void define(ActiveDefinition member, Effects effects) {
        String uid = member.emittedBy();
        if (uid != null && member.definition().key() != null) {
            String earlier = sowings.put(uid.substring(0, Math.max(0, uid.lastIndexOf('#'))), uid);
            if (earlier != null && !earlier.equals(uid)) {
                drop(earlier, effects).forEach(effects::superseded);
            }
        }
        Roster roster = roster(member.definition().kind());
        ActiveDefinition replaced = roster.get(member.id());
        if (replaced != null) {
            replaced.retire(member, effects);
        }
        roster.put(member);
    }

    void remove(Kind kind, String id, Effects effects) {
        ActiveDefinition removed = roster(kind).get(id);
        if (removed != null) {
            roster(kind).remove(id);
            removed.retire(null, effects);
        }
    }

    /** Removes what one unfold sowed, and returns it. */
    List<ActiveDefinition> drop(String uid, Effects effects) {
        List<ActiveDefinition> sown = members().stream()
                .filter(member -> uid.equals(member.emittedBy()))
                .toList();
        sown.forEach(member -> remove(member.definition().kind(), member.id(), effects));
        return sown;
    }
}
