package dev.bowline.config;

import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.json.JsonString;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** What a JSON Schema says about one place in a value, looking through references and alternatives. */
final class SchemaShape {
    private final JsonSchema root;
    private final List<JsonObject> parts;

    private SchemaShape(JsonSchema root, List<Json> schemas) {
        this.root = root;
        this.parts = root.expand(schemas);
    }

    static SchemaShape of(JsonSchema schema) {
        return new SchemaShape(schema, List.of(schema.json()));
    }

    /** The names of the properties that it describes or requires. */
    Set<String> properties() {
        Set<String> names = new LinkedHashSet<>();
        for (JsonObject part : parts) {
            if (part.get("properties") instanceof JsonObject properties) {
                names.addAll(properties.names());
            }
            if (part.get("required") instanceof JsonArray required) {
                required.stream().filter(JsonString.class::isInstance).forEach(name -> names.add(name.asString()));
            }
        }
        return names;
    }

    /** Whether it says that there may be properties beyond those that it names. */
    boolean takesOtherProperties() {
        return parts.stream()
                .flatMap(part -> Stream.of("additionalProperties", "unevaluatedProperties", "patternProperties")
                        .map(part::path))
                .anyMatch(others -> !others.isNull() && !others.equals(Json.of(false)));
    }

    SchemaShape property(String name) {
        return new SchemaShape(
                root,
                parts.stream().map(part -> part.path("properties").path(name)).toList());
    }

    SchemaShape items() {
        return new SchemaShape(
                root, parts.stream().map(part -> part.path("items")).toList());
    }

    /** False only if it names types, and "array" is not among them. */
    boolean mayBeList() {
        List<Json> types = parts.stream()
                .map(part -> part.path("type"))
                .filter(type -> !type.isNull())
                .flatMap(type -> (type instanceof JsonArray several ? several : JsonArray.of(type)).stream())
                .toList();
        return types.isEmpty() || types.contains(Json.of("array"));
    }
}
