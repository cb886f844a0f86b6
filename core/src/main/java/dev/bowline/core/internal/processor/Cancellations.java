package dev.bowline.core.internal.processor;

import dev.bowline.core.Cause;
import dev.bowline.core.DefinitionId;
import dev.bowline.core.Emission;
import dev.bowline.core.Fact;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.FactTypes;
import dev.bowline.core.internal.Halt;
import dev.bowline.core.internal.log.OpenRequest;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.reading.Entry;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Carries out {@code cancel_on}. A wave winds all its facts before what follows from them, so a request that an earlier fact leads
 * to may be made after the cancelling one. It is cancelled as soon as it is made.
 */
final class Cancellations {
    private record Target(DefinitionId bind, @Nullable String key) {}

    /**
     * @param root as {@link Effects#root}
     * @param derived where the tuples ended that had been derived by then
     */
    private record Cancellation(String factType, long root, long derived) {}

    private Map<Target, Cancellation> inWave = new HashMap<>();

    void cancel(DefinitionId bind, @Nullable String key, String factType, Effects effects) {
        Target target = new Target(bind, key);
        Cancellation earlier = inWave.get(target);
        long root = Math.max(effects.root(), earlier == null ? Entry.NONE : earlier.root());
        inWave.put(target, new Cancellation(factType, root, effects.nextOffset()));
        effects.openRequests(bind, key).forEach((uid, carried) -> fail(target, uid, carried, factType, effects));
    }

    /** Takes what a bind has just asked for on hearing this readiness. */
    void catchUp(DefinitionId bind, Tuple ready, List<Fact> asked, Effects effects) {
        Target target = new Target(bind, ready.key());
        Cancellation cancellation = inWave.isEmpty() ? null : inWave.get(target);
        if (cancellation != null && (ready.offset() < cancellation.derived() || effects.root() < cancellation.root())) {
            for (Fact fact : asked) {
                if (fact.type().equals(FactTypes.SERVICE_REQUEST)) {
                    fail(
                            target,
                            fact.data().path("uid").asString(),
                            fact.data().path("carried"),
                            cancellation.factType(),
                            effects);
                }
            }
        }
    }

    private static void fail(Target target, String uid, Json carried, String factType, Effects effects) {
        JsonObject correlation = JsonObject.of("bindId", target.bind().id(), "uid", uid);
        JsonObject data = failure(correlation, factType, carried);
        effects.emit(target.bind(), Entry.NONE, Emission.fact(target.key(), FactTypes.SERVICE_FAILED, data));
    }

    /** The data of the failure of a request that a tuple of this type cancels. */
    static JsonObject failure(JsonObject correlation, String by, Json carried) {
        return OpenRequest.failure(correlation, Cause.CANCELLED, "cancelled by " + by, carried)
                .with(Halt.CANCELLED_BY, by);
    }

    void endWave() {
        inWave = inWave.isEmpty() ? inWave : new HashMap<>();
    }
}
