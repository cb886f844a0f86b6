package dev.bowline.core.internal.log;

import dev.bowline.core.json.JsonObject;
import org.jspecify.annotations.Nullable;

/** What the ledger must know of the clews behind knots' requests. */
@FunctionalInterface
public interface AskingKnots {

    /** What a controller needs for a knot's request beside its data; null if the knot has no more use for an answer. */
    @Nullable
    JsonObject resumeOf(OpenRequest request);
}
