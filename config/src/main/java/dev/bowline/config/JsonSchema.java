package dev.bowline.config;

import static dev.bowline.config.Spelling.quote;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonBoolean;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.json.JsonString;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A service's JSON Schema, known to be valid, to refer to nothing outside itself, and to be checkable in linear time. */
final class JsonSchema {
    static final int SUBSCHEMAS_MAX = 10_000;

    private static final List<String> REFERENCES = List.of("$ref", "$dynamicRef", "$recursiveRef");

    /** Keywords whose schemas describe the same value as the schema that holds them. */
    private static final List<String> IN_PLACE = List.of("allOf", "anyOf", "oneOf", "not", "if", "then", "else");

    /** As {@link #IN_PLACE}, with a schema under each of several names. */
    private static final List<String> IN_PLACE_BY_NAME = List.of("dependentSchemas", "dependencies");

    private static final List<String> NESTED = List.of(
            "items",
            "prefixItems",
            "additionalItems",
            "unevaluatedItems",
            "contains",
            "additionalProperties",
            "unevaluatedProperties",
            "propertyNames");
    private static final List<String> NAMED =
            List.of("properties", "patternProperties", "dependentSchemas", "dependencies", "$defs", "definitions");

    private final JsonObject root;
    private final List<Node> subschemas = new ArrayList<>();

    /** By the fragment that refers to each: a JSON pointer or an anchor. */
    private final Map<String, Json> targets = new HashMap<>();

    private JsonSchema(JsonObject root) {
        this.root = root;
    }

    /** The schema that is written at this place, or in the file that is named there. */
    static @Nullable JsonSchema read(Node place, ProgrammeFolder folder) {
        return read(place.value() instanceof JsonString ? place.holding(folder.embed(place)) : place);
    }

    /** The schema that stands there, or null if there is none or it has errors. */
    private static @Nullable JsonSchema read(Node place) {
        Json value = place.value();
        if (value == null) {
            return null;
        } else if (!(value instanceof JsonObject)) {
            place.error("a schema is a mapping, or the name of a file that holds one, not " + value.describe());
            return null;
        }
        int errorsBefore = place.diagnostics().errorCount();
        JsonSchema schema = new JsonSchema(value.asObject());
        schema.index(place, "");
        if (schema.subschemas.size() > SUBSCHEMAS_MAX) {
            place.error("a schema may have " + SUBSCHEMAS_MAX + " subschemas at most");
        } else {
            schema.subschemas.forEach(JsonSchema::checkPatterns);
        }
        if (place.diagnostics().errorCount() == errorsBefore && MetaSchemas.accept(place)) {
            schema.subschemas.forEach(subschema -> schema.check(subschema, subschema == place));
        }
        return place.diagnostics().errorCount() == errorsBefore ? schema : null;
    }

    /** Makes an error of each part that JSON Schema would pass over, for a schema on which a guard rests. */
    void refuseIdleParts() {
        for (Node schema : subschemas) {
            for (String keyword : schema.fields().keySet()) {
                if (!MetaSchemas.isKnown(keyword) && !keyword.startsWith("x-")) {
                    schema.errorAtKey(
                            keyword,
                            "JSON Schema has no " + quote(keyword)
                                    + ", so it would have no effect here; a key of your own starts with x-");
                }
            }
            if (schema.get("properties").isMapping()
                    && schema.get("required").value() instanceof JsonArray
                    && schema.has("type")) {
                Set<String> known = schema.get("properties").fields().keySet();
                for (Node required : schema.get("required").items()) {
                    if (required.value() instanceof JsonString name && !known.contains(name.value())) {
                        required.error(
                                "\"properties\" has no " + quote(name.value()) + Spelling.hint(name.value(), known));
                    }
                }
            }
        }
    }

    JsonObject json() {
        return root;
    }

    /** These schemas, with all that they refer to or combine. */
    List<JsonObject> expand(Collection<Json> schemas) {
        Set<Json> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        List<Json> found = new ArrayList<>(schemas);
        List<JsonObject> expanded = new ArrayList<>();
        for (int next = 0; next < found.size(); next++) {
            if (found.get(next) instanceof JsonObject schema && seen.add(schema)) {
                expanded.add(schema);
                for (String keyword : IN_PLACE) {
                    Json part = schema.path(keyword);
                    found.addAll(part instanceof JsonArray parts ? parts.items() : List.of(part));
                }
                for (String keyword : IN_PLACE_BY_NAME) {
                    if (schema.get(keyword) instanceof JsonObject parts) {
                        parts.forEach((name, part) -> found.add(part));
                    }
                }
                REFERENCES.forEach(keyword -> found.add(Json.of(target(schema.text(keyword)))));
            }
        }
        return expanded;
    }

    private void index(Node schema, String pointer) {
        Json value = schema.value();
        if (value instanceof JsonBoolean) {
            targets.put(pointer, value);
        } else if (value instanceof JsonArray) {
            List<Node> items = schema.items();
            for (int i = 0; i < items.size(); i++) {
                index(items.get(i), pointer + "/" + i);
            }
        } else if (value instanceof JsonObject object && subschemas.size() <= SUBSCHEMAS_MAX) {
            subschemas.add(schema);
            targets.put(pointer, object);
            schema.fields().forEach((keyword, part) -> {
                if (IN_PLACE.contains(keyword) || NESTED.contains(keyword)) {
                    index(part, pointer + "/" + keyword);
                } else if (NAMED.contains(keyword) && part.isMapping()) {
                    part.fields().forEach((name, each) -> index(each, pointer + "/" + keyword + "/" + escape(name)));
                } else if (keyword.matches("\\$anchor|\\$dynamicAnchor") && part.value() instanceof JsonString name) {
                    anchor(name.value(), object, part);
                }
            });
        }
    }

    // One schema may give the same name to both kinds of anchor.
    @SuppressWarnings("ReferenceEquality")
    private void anchor(String name, JsonObject schema, Node place) {
        Json earlier = targets.put(name, schema);
        if (earlier != null && earlier != schema) {
            place.error("another schema has the anchor " + quote(name));
        }
    }

    private static void checkPatterns(Node schema) {
        if (schema.get("pattern").value() instanceof JsonString pattern) {
            MetaSchemas.problemWith(pattern.value()).ifPresent(schema.get("pattern")::error);
        }
        Node byPattern = schema.get("patternProperties");
        if (byPattern.isMapping()) {
            for (String pattern : byPattern.fields().keySet()) {
                MetaSchemas.problemWith(pattern).ifPresent(problem -> byPattern.errorAtKey(pattern, problem));
            }
        }
    }

    private void check(Node schema, boolean isRoot) {
        for (String keyword : REFERENCES) {
            if (schema.get(keyword).value() instanceof JsonString reference) {
                checkReference(reference.value(), schema.get(keyword), schema);
            }
        }
        for (String keyword : schema.fields().keySet()) {
            if (!isRoot && (keyword.equals("$id") || keyword.equals("$schema"))) {
                schema.errorAtKey(keyword, quote(keyword) + " is supported only at the top of a schema");
            }
            MetaSchemas.misspelling(keyword)
                    .ifPresent(meant -> schema.get(keyword)
                            .warn("JSON Schema ignores " + quote(keyword) + "; did you mean " + quote(meant) + "?"));
        }
    }

    // The very object is sought, not an equal one.
    @SuppressWarnings("ReferenceEquality")
    private void checkReference(String reference, Node place, Node holder) {
        Json target = target(reference);
        if (!reference.startsWith("#")) {
            place.error(quote(reference) + " lies outside this schema; put it under $defs and refer to #/$defs/NAME");
        } else if (target == null) {
            List<String> known =
                    targets.keySet().stream().map(key -> "#" + key).sorted().toList();
            place.error(quote(reference) + " refers to no schema" + Spelling.suggestion(reference, known));
        } else if (expand(List.of(target)).stream().anyMatch(schema -> schema == holder.value())) {
            place.error(quote(reference) + " leads back here without a step into the value, so checking would not end");
        }
    }

    private @Nullable Json target(@Nullable String reference) {
        if (reference == null || !reference.startsWith("#")) {
            return null;
        }
        try {
            return targets.get(URLDecoder.decode(reference.substring(1).replace("+", "%2B"), UTF_8));
        } catch (IllegalArgumentException badEscape) {
            return null;
        }
    }

    private static String escape(String name) {
        return name.replace("~", "~0").replace("/", "~1");
    }
}
