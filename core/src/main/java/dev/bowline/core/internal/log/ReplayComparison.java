package dev.bowline.core.internal.log;

import dev.bowline.core.Emission;
import dev.bowline.core.Kind;
import dev.bowline.core.Tuple;
import dev.bowline.core.json.JsonObject;
import java.util.Arrays;
import java.util.List;

/** When a logged tuple counts as the one that replay gives. */
final class ReplayComparison {
    private ReplayComparison() {}

    /** Whether the tuple is the emission, but for fields that we do not know and the wording of a reason. */
    static boolean covers(Tuple tuple, Emission emission) {
        if (!sortOf(tuple.emission()).equals(sortOf(emission))) {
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
