package dev.bowline.files;

import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonBoolean;
import dev.bowline.core.json.JsonNull;
import dev.bowline.core.json.JsonNumber;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.json.JsonString;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What an input's schema says of one field. It guides the reading of a cell; the schema itself judges the result.
 *
 * @param types JSON Schema's names, with {@code number} for {@code integer} too; none if the schema does not say
 * @param formats {@code date} and {@code date-time}, if it has them
 * @param hasOtherText whether text with no format is one of its alternatives
 */
record FieldType(Set<String> types, Set<String> formats, boolean hasOtherText, boolean isRequired) {
    static FieldType of(Json schema, String field) {
        List<Json> objects = parts(Stream.of(schema), schema);
        List<Json> declared = objects.stream()
                .map(object -> object.path("properties").path(field))
                .filter(property -> !property.isNull())
                .toList();
        List<Json> parts = parts(
                declared.isEmpty() && schema.path("patternProperties").isNull()
                        ? objects.stream().map(object -> object.path("additionalProperties"))
                        : declared.stream(),
                schema);
        return new FieldType(
                parts.stream().flatMap(FieldType::typesOf).collect(Collectors.toSet()),
                Stream.of("date", "date-time")
                        .filter(format -> parts.stream()
                                .anyMatch(part -> format.equals(part.asObject().text("format"))))
                        .collect(Collectors.toSet()),
                parts(
                                parts.stream()
                                        .flatMap(part ->
                                                Stream.of("anyOf", "oneOf").flatMap(key -> items(part.path(key)))),
                                schema)
                        .stream()
                        .anyMatch(part ->
                                part.path("format").isNull() && typesOf(part).anyMatch("string"::equals)),
                items(schema.path("required")).anyMatch(Json.of(field)::equals));
    }

    /** The fields that the schema declares, in itself or in what it refers to. */
    static Stream<String> fields(Json schema) {
        return parts(Stream.of(schema), schema).stream()
                .flatMap(part -> part.path("properties") instanceof JsonObject fields
                        ? fields.names().stream()
                        : Stream.empty());
    }

    boolean isDate() {
        return !formats.isEmpty();
    }

    boolean allows(String type) {
        return types.isEmpty() || types.contains(type);
    }

    /** These schemas, and all that they refer to or are combined from. */
    private static List<Json> parts(Stream<Json> start, Json root) {
        Set<Json> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        List<Json> parts = new ArrayList<>();
        for (Deque<Json> open = new ArrayDeque<>(start.toList()); !open.isEmpty(); ) {
            if (open.remove() instanceof JsonObject part && seen.add(part)) {
                parts.add(part);
                Stream.of("allOf", "anyOf", "oneOf")
                        .flatMap(key -> items(part.path(key)))
                        .forEach(open::add);
                open.add(target(part.path("$ref"), root));
            }
        }
        return parts;
    }

    private static Json target(Json reference, Json root) {
        if (!(reference instanceof JsonString pointer) || !pointer.value().startsWith("#/")) {
            return JsonNull.NULL;
        }
        Json target = root;
        for (String step : pointer.value().substring(2).split("/", -1)) {
            target = target.path(step.replace("~1", "/").replace("~0", "~"));
        }
        return target;
    }

    private static Stream<String> typesOf(Json part) {
        Stream<String> named = items(part.path("type"))
                .filter(JsonString.class::isInstance)
                .map(type -> type.asString().replace("integer", "number"));
        Stream<String> listed = Stream.concat(items(part.path("enum")), items(part.path("const")))
                .map(value -> value instanceof JsonNumber
                        ? "number"
                        : value instanceof JsonBoolean ? "boolean" : value.isNull() ? "null" : "string");
        return Stream.concat(named, listed);
    }

    private static Stream<Json> items(Json value) {
        return value instanceof JsonArray list ? list.stream() : value.isNull() ? Stream.empty() : Stream.of(value);
    }
}
