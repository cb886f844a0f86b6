package dev.bowline.core.internal.log;

import dev.bowline.core.Emission;
import dev.bowline.core.internal.FactTypes;
import dev.bowline.core.internal.processor.CorrelationId;
import dev.bowline.core.json.JsonObject;
import java.time.Instant;

/** A running deadline. */
public record Timer(CorrelationId handle, String knotId, Instant due) {
    Emission fired() {
        return Emission.fact(handle.key(), FactTypes.TIMER_FIRED, JsonObject.of("knotId", knotId, "uid", handle.uid()));
    }
}
