package dev.bowline.membrane.internal;

import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.json.JsonString;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Checks what a model gives a tool. An argument that the tool does not know would be approved and then ignored, so it is refused. */
final class ToolArguments {

    /** With any of these, a schema may allow more than its own {@code properties}. */
    private static final List<String> WIDENING = List.of(
            "additionalProperties",
            "unevaluatedProperties",
            "patternProperties",
            "dependentSchemas",
            "allOf",
            "anyOf",
            "oneOf",
            "if",
            "$ref");

    private ToolArguments() {}

    static Optional<String> errorIn(Json args, Json parameters) {
        if (!(args instanceof JsonObject)) {
            return Optional.of(
                    "the arguments are not a JSON object: " + (args instanceof JsonString raw ? raw.value() : args));
        }
        return Schemas.violation(parameters, "args", args)
                .or(() -> unknownIn("args", args, parameters))
                .map(violation -> "the arguments do not fit: " + violation);
    }

    private static Optional<String> unknownIn(String place, Json value, Json schema) {
        if (value instanceof JsonArray items
                && schema.path("items") instanceof JsonObject each
                && schema.path("prefixItems").isNull()) {
            return IntStream.range(0, items.size())
                    .mapToObj(i -> unknownIn(place + "/" + i, items.get(i), each))
                    .flatMap(Optional::stream)
                    .findFirst();
        } else if (value instanceof JsonObject fields && schema.path("properties") instanceof JsonObject known) {
            boolean isClosed = WIDENING.stream().noneMatch(schema.asObject()::has);
            return fields.names().stream()
                    .map(name -> isClosed && !known.has(name) && !isRequired(name, schema)
                            ? Optional.of(place + " has no property \"" + name + "\". It has " + known.names())
                            : unknownIn(place + "/" + name, fields.path(name), known.path(name)))
                    .flatMap(Optional::stream)
                    .findFirst();
        }
        return Optional.empty();
    }

    private static boolean isRequired(String name, Json schema) {
        return schema.path("required") instanceof JsonArray names
                && names.items().contains(Json.of(name));
    }
}
