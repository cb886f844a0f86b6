package dev.bowline.core.internal;

import dev.bowline.core.Fact;
import org.jspecify.annotations.Nullable;

/** What joins a request or timer to its answer: the key and the uid. */
public record CorrelationId(@Nullable String key, String uid) {
    public static CorrelationId in(@Nullable String key, Fact fact) {
        return new CorrelationId(key, String.valueOf(fact.data().text("uid")));
    }
}
