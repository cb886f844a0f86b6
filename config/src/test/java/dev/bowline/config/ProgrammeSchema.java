package dev.bowline.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.networknt.schema.InputFormat;
import com.networknt.schema.Schema;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonObject;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.UnaryOperator;

/** The JSON Schema of {@code pipeline.yaml} as the jar has it, and which part of it applies where in a programme. */
final class ProgrammeSchema {
    static final JsonObject JSON = load();

    private static final String TOP = "top";
    private static final JsonObject DEFINITIONS = JSON.path("definitions").asObject();
    private static final SchemaRegistry REGISTRY = SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_7);
    private static final Map<Json, Schema> COMPILED = new HashMap<>();

    /**
     * A value in a programme, and a schema that applies to it.
     *
     * @param name the definition that this schema is, or lies within
     * @param path as a diagnostic has it
     * @param replace gives the whole programme with another value here
     */
    record Place(String name, JsonObject schema, String path, Json value, UnaryOperator<Json> replace) {
        /** Whether it is a mapping with a fixed set of keys. */
        boolean isClosed() {
            return value instanceof JsonObject && ProgrammeSchema.isClosed(schema);
        }

        String pathTo(String key) {
            return path.isEmpty() ? key : path + "." + key;
        }

        private Place under(String definition, Json other) {
            return new Place(definition, other.asObject(), path, value, replace);
        }
    }

    private ProgrammeSchema() {}

    private static JsonObject load() {
        try (InputStream in = requireNonNull(Programme.class.getResourceAsStream("pipeline.schema.json"))) {
            return Json.parse(new String(in.readAllBytes(), UTF_8)).asObject();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static List<String> problemsWith(Json programme) {
        return problems(JSON, programme);
    }

    private static List<String> problems(Json schema, Json value) {
        return COMPILED
                .computeIfAbsent(schema, unused -> REGISTRY.getSchema(schema.toString(), InputFormat.JSON))
                .validate(value.toString(), InputFormat.JSON)
                .stream()
                .map(Object::toString)
                .toList();
    }

    /**
     * The properties of each mapping with a fixed set of keys, by its name. One that is {@code false} is a key that the
     * compiler knows there only to say why it is out of place.
     */
    static Map<String, JsonObject> mappings() {
        Map<String, JsonObject> mappings = new TreeMap<>();
        DEFINITIONS.with(TOP, JSON).forEach((name, schema) -> {
            if (isClosed(schema)) {
                mappings.put(name, schema.path("properties").asObject());
            }
        });
        return mappings;
    }

    /** The keys that may be written and that none of these programmes has, each as {@code mapping.key}. */
    static Set<String> keysUnusedBy(List<Json> programmes) {
        Set<String> keys = new TreeSet<>();
        mappings()
                .forEach((name, properties) -> properties.names().stream()
                        .filter(key -> properties.path(key) instanceof JsonObject)
                        .forEach(key -> keys.add(name + "." + key)));
        programmes.stream()
                .flatMap(programme -> placesIn(programme).stream())
                .filter(Place::isClosed)
                .forEach(place ->
                        place.value().asObject().names().forEach(key -> keys.remove(place.name() + "." + key)));
        return keys;
    }

    static Json resolve(Json schema) {
        return schema.asObject().has("$ref") ? DEFINITIONS.path(target(schema)) : schema;
    }

    private static String target(Json reference) {
        return reference.path("$ref").asString().substring("#/definitions/".length());
    }

    private static boolean isClosed(Json schema) {
        return schema.path("additionalProperties").equals(Json.of(false));
    }

    static List<Place> placesIn(Json programme) {
        List<Place> places = new ArrayList<>();
        visit(new Place(TOP, JSON, "", programme, UnaryOperator.identity()), places);
        return places;
    }

    private static void visit(Place place, List<Place> places) {
        JsonObject schema = place.schema();
        if (schema.has("$ref")) {
            visit(place.under(target(schema), resolve(schema)), places);
            return;
        }
        places.add(place);
        for (String keyword : List.of("allOf", "anyOf")) {
            if (schema.get(keyword) instanceof JsonArray parts) {
                parts.forEach(part -> visit(place.under(place.name(), part), places));
            }
        }
        if (schema.has("if")
                && schema.get(problems(schema.path("if"), place.value()).isEmpty() ? "then" : "else")
                        instanceof JsonObject branch) {
            visit(place.under(place.name(), branch), places);
        }
        if (place.value() instanceof JsonObject object) {
            object.forEach((key, field) -> {
                Json named = schema.path("properties").path(key);
                if ((named.isNull() ? schema.get("additionalProperties") : named) instanceof JsonObject part) {
                    UnaryOperator<Json> replace = other -> place.replace().apply(object.with(key, other));
                    visit(new Place(place.name(), part, place.pathTo(key), field, replace), places);
                }
            });
        } else if (place.value() instanceof JsonArray list && schema.get("items") instanceof JsonObject part) {
            for (int i = 0; i < list.size(); i++) {
                int index = i;
                UnaryOperator<Json> replace = other -> {
                    List<Json> items = new ArrayList<>(list.items());
                    items.set(index, other);
                    return place.replace().apply(JsonArray.copyOf(items));
                };
                visit(new Place(place.name(), part, place.path() + "[" + i + "]", list.get(i), replace), places);
            }
        }
    }
}
