package dev.bowline.core.internal.step;

import dev.bowline.core.DefinitionId;
import dev.bowline.core.Emission;
import dev.bowline.core.Kind;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.FactTypes;
import dev.bowline.core.internal.Halt;
import dev.bowline.core.internal.Partition;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.json.JsonString;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** When a logged tuple counts as the one that replay gives. */
final class ReplayComparison {
    private static final Set<String> DERIVED_TYPES = Set.of(
            FactTypes.SERVICE_REQUEST,
            FactTypes.SERVICE_EACH,
            FactTypes.INFERENCE_REQUEST,
            FactTypes.BIND_REJECTED,
            FactTypes.KNOT_FAILED,
            FactTypes.KNOT_EXPIRED,
            FactTypes.TIMER_SET,
            FactTypes.TIMER_CANCELLED);

    private ReplayComparison() {}

    /** Whether it is of a sort that a processor writes. */
    static boolean looksDerived(Tuple tuple) {
        return tuple.kind() == Kind.KNOT_READY
                || (tuple.kind() == Kind.FACT
                        && (DERIVED_TYPES.contains(tuple.fact().type())
                                || Halt.isCancellation(tuple.emission())
                                || Partition.unwrap(tuple).fact().data().has("triggeredBy")));
    }

    /** The knot or bind that a derived tuple names. The fact of an emit bind names none. */
    static @Nullable DefinitionId makerNamedIn(Tuple tuple) {
        JsonObject fields = fieldsOf(Partition.unwrap(tuple).emission());
        if (fields.has("triggeredBy")) {
            return null;
        }
        return fields.get("bindId") instanceof JsonString bind
                ? DefinitionId.bind(bind.value())
                : DefinitionId.knot(String.valueOf(fields.text("knotId")));
    }

    /** Whether the tuple is the emission, but for fields that we do not know and the wording of a reason. */
    static boolean covers(Tuple tuple, Emission emission) {
        if (tuple.emission().equals(emission)) {
            return true;
        } else if (!sortOf(tuple.emission()).equals(sortOf(emission))) {
            return false;
        }
        JsonObject logged = fieldsOf(tuple.emission());
        JsonObject derived = fieldsOf(emission);
        return derived.names().stream()
                .allMatch(name -> name.equals("reason") || derived.path(name).equals(logged.get(name)));
    }

    /** Its kind, key, type and maker. */
    static List<Object> sortOf(Emission emission) {
        JsonObject fields = fieldsOf(emission);
        return Arrays.asList(
                emission.kind(),
                emission.key(),
                emission.payload().path("factType"),
                fields.path("knotId"),
                fields.path("bindId"));
    }

    static JsonObject fieldsOf(Emission emission) {
        return emission.kind() == Kind.FACT ? emission.fact().data() : emission.payload();
    }
}
