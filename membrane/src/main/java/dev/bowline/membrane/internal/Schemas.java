package dev.bowline.membrane.internal;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import com.networknt.schema.InputFormat;
import com.networknt.schema.Schema;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SchemaRegistryConfig;
import com.networknt.schema.SpecificationVersion;
import dev.bowline.core.json.Json;
import java.util.Locale;
import java.util.Optional;

/** Checks values against JSON Schemas. Nothing is fetched, whatever a schema refers to. Thread-safe. */
public final class Schemas {
    private static final int CACHED_MAX = 1000;
    private static final int ERRORS_SHOWN = 5;

    private static final SchemaRegistry REGISTRY = SchemaRegistry.withDefaultDialect(
            SpecificationVersion.DRAFT_2020_12,
            registry -> registry.schemaRegistryConfig(SchemaRegistryConfig.builder()
                            .locale(Locale.ENGLISH)
                            .build())
                    .schemaLoader(loader -> loader.fetchRemoteResources(false))
                    .nodeReader(reader -> reader.jsonMapper(JsonMapper.builder()
                            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
                            .build())));

    private static final LoadingCache<Json, Schema> COMPILED = Caffeine.newBuilder()
            .maximumSize(CACHED_MAX)
            .executor(Runnable::run)
            .build(json -> REGISTRY.getSchema(json.toString(), InputFormat.JSON));

    private Schemas() {}

    /** How the value, which goes by this name, breaks the schema, if it does. */
    public static Optional<String> violation(Json schema, String name, Json value) {
        return COMPILED.get(schema).validate(value.toString(), InputFormat.JSON).stream()
                .limit(ERRORS_SHOWN)
                .map(error -> name + error.getInstanceLocation() + ": " + error.getMessage())
                .reduce((first, next) -> first + "; " + next);
    }
}
