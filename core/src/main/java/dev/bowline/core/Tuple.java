package dev.bowline.core;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonException;
import dev.bowline.core.json.JsonObject;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One entry of the log.
 *
 * @param offset dense from 0
 * @param key what it is about, such as one order; null for the machine as a whole
 */
public record Tuple(long offset, Kind kind, @Nullable String key, JsonObject payload) {
    /** Reads the form that {@link #toJson} writes. Fields that it does not know are ignored. */
    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    public static Tuple fromJson(Json json) {
        JsonObject fields = json.asObject();
        for (String name : List.of("offset", "kind", "payload")) {
            if (!fields.has(name)) {
                throw new JsonException("a tuple needs \"" + name + "\"");
            }
        }
        return new Tuple(
                fields.path("offset").asLong(),
                Kind.named(fields.path("kind").asString()),
                fields.path("key").isNull() ? null : fields.path("key").asString(),
                fields.path("payload").asObject());
    }

    /** Its payload as a fact; only for {@link Kind#FACT}. */
    public Fact fact() {
        return Fact.in(kind, payload);
    }

    public boolean isFact(String factType) {
        return kind == Kind.FACT && factType.equals(payload.text("factType"));
    }

    public Emission emission() {
        return new Emission(kind, key, payload);
    }

    /** One line of a JSONL log. */
    @JsonValue
    public JsonObject toJson() {
        return JsonObject.builder()
                .put("offset", offset)
                .put("kind", kind.wireName())
                .put("key", key)
                .put("payload", payload)
                .build();
    }

    @Override
    public String toString() {
        return toJson().toString();
    }
}
