package dev.bowline.files;

import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads an object that a user wrote. A field that is missing, unknown or of the wrong type is named in the exception. */
public record JsonFields(JsonObject object) {
    public static JsonFields of(Json value, String... known) {
        for (String name : value.asObject().names()) {
            if (!List.of(known).contains(name)) {
                throw new IllegalArgumentException("unknown field \"" + name + "\"; there are " + List.of(known));
            }
        }
        return new JsonFields(value.asObject());
    }

    public <T> T required(String name, Function<Json, T> reader) {
        return optional(name, reader).orElseThrow(() -> new IllegalArgumentException(name + " is missing"));
    }

    public <T> Optional<T> optional(String name, Function<Json, T> reader) {
        try {
            return Optional.of(object.path(name))
                    .filter(value -> !value.isNull())
                    .map(reader);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(name + ": " + e.getMessage(), e);
        }
    }

    /** A key must be given even if it is null, so that a forgotten one does not pass for the key null. */
    public @Nullable String key() {
        if (!object.has("key")) {
            throw new IllegalArgumentException("key is missing; it is a string, or null");
        }
        return optional("key", Json::asString).orElse(null);
    }
}
