package dev.bowline.core;

import static java.util.Objects.requireNonNull;

import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import org.jspecify.annotations.Nullable;

/**
 * A tuple that has no offset yet.
 *
 * @param key what it is about, such as one order; null for the machine as a whole
 */
public record Emission(Kind kind, @Nullable String key, JsonObject payload) {
    public Emission {
        requireNonNull(kind, "kind");
        requireNonNull(payload, "payload");
        // Refuses half a surrogate pair here, rather than when the journal is written.
        Json.of(key);
    }

    /** A fact whose data is a record, map or {@link JsonObject}. */
    public static Emission fact(@Nullable String key, String factType, Object data) {
        return Fact.of(factType, data).on(key);
    }

    /** Its payload as a fact; only for {@link Kind#FACT}. */
    public Fact fact() {
        return Fact.in(kind, payload);
    }

    public Tuple at(long offset) {
        return new Tuple(offset, kind, key, payload);
    }
}
