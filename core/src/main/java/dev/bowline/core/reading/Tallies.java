package dev.bowline.core.reading;

import dev.bowline.core.Emission;
import dev.bowline.core.Kind;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.FactTypes;
import dev.bowline.core.internal.knot.BuiltIns;
import dev.bowline.core.internal.processor.ActiveDefinition;
import dev.bowline.core.internal.processor.Bind;
import dev.bowline.core.internal.processor.OperatorBind;
import dev.bowline.core.json.JsonObject;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Counts what each knot and bind did. Sown definitions with one id are counted together. */
final class Tallies {
    private record Id(String id, boolean knot) {}

    private static final class Tally {
        long heard;
        long acted;
        long rejected;

        @Nullable
        String lastRejection;
    }

    private final Map<Id, Tally> tallies = new LinkedHashMap<>();

    /** Gives a definition its line, in definition order, even if it never does anything. */
    void defined(Tuple definition, boolean shown) {
        JsonObject payload = definition.payload();
        if (shown && !BuiltIns.CLOSES_ON.equals(payload.text("strategy"))) {
            tally(payload.text("id"), definition.kind() == Kind.KNOT_DEFINED);
        }
    }

    /** Counts what the log itself attributes. */
    void logged(Tuple tuple) {
        if (tuple.kind() == Kind.KNOT_READY) {
            tally(tuple.payload().text("knotId"), true).acted++;
        } else if (tuple.isFact(FactTypes.SERVICE_REQUEST)) {
            tally(tuple.fact().data().text("bindId"), false).acted++;
        } else if (tuple.isFact(FactTypes.BIND_REJECTED)) {
            Tally tally = tally(tuple.fact().data().text("bindId"), false);
            tally.rejected++;
            tally.lastRejection = tuple.fact().data().text("reason");
        }
    }

    /** Counts the facts of emit descriptors, which do not name their maker. */
    void emitted(ActiveDefinition by, Emission emission) {
        if (by instanceof Bind && !(by instanceof OperatorBind)) {
            Tally tally = tally(by.id(), false);
            tally.heard++;
            tally.acted += emission.fact().type().equals(FactTypes.BIND_REJECTED) ? 0 : 1;
        }
    }

    void heard(ActiveDefinition member) {
        tally(member.id(), !(member instanceof Bind)).heard++;
    }

    private Tally tally(@Nullable String id, boolean knot) {
        return tallies.computeIfAbsent(new Id(String.valueOf(id), knot), unused -> new Tally());
    }

    List<Reading.Activity> activity() {
        List<Reading.Activity> activity = new ArrayList<>();
        tallies.forEach((id, tally) -> activity.add(new Reading.Activity(
                id.id(), id.knot(), tally.heard, tally.acted, tally.rejected, tally.lastRejection)));
        return List.copyOf(activity);
    }
}
