package dev.bowline.membrane.internal;

import static java.util.Objects.requireNonNullElse;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import com.networknt.schema.SchemaException;
import dev.bowline.core.json.Json;
import dev.bowline.membrane.internal.schema.CompiledSchema;
import java.util.Optional;

/** Checks values against JSON Schemas, in time that is linear in the value. Nothing is fetched. Thread-safe. */
public final class Schemas {
    private static final int CACHED_MAX = 1000;

    private static final LoadingCache<Json, CompiledSchema> BY_CONTENT = Caffeine.newBuilder()
            .maximumSize(CACHED_MAX)
            .executor(Runnable::run)
            .build(CompiledSchema::new);

    /** The same object comes again and again, and to find it by its content would read all of it each time. */
    private static final LoadingCache<Json, CompiledSchema> BY_IDENTITY = Caffeine.newBuilder()
            .weakKeys()
            .weakValues()
            .maximumSize(CACHED_MAX)
            .executor(Runnable::run)
            .build(BY_CONTENT::get);

    private Schemas() {}

    /** How the value, which goes by this name, breaks the schema, or why it cannot be checked against it. */
    public static Optional<String> violation(Json schema, String name, Json value) {
        try {
            return BY_IDENTITY.get(schema).violation(name, value);
        } catch (SchemaException e) {
            // The compiler refuses such a schema, but a journal or a definition that was emitted may hold one.
            Throwable cause = requireNonNullElse(e.getCause(), e);
            return Optional.of(name + " cannot be checked against its schema: " + cause.getMessage());
        }
    }
}
