package dev.bowline.membrane;

import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonBoolean;
import dev.bowline.core.json.JsonNull;
import dev.bowline.core.json.JsonNumber;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.json.JsonString;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Makes the stand-in's result: a small value that fits a JSON Schema. It cannot satisfy a {@code pattern}. */
final class SampleValue {
    /** Past this depth only what is required is made, so that a recursive schema ends. */
    private static final int OPTIONAL_DEPTH_MAX = 4;

    private static final int PARTS_MAX = 10_000;
    private static final int DEPTH_MAX = 50;

    private final Json root;
    private final String notice;
    private int parts;

    SampleValue(Json schema, String notice) {
        this.root = schema;
        this.notice = notice;
    }

    Json value() {
        return fit(root, 0, 0);
    }

    /** Values with another {@code variant} differ where the schema lets them, for lists of unique items. */
    private Json fit(Json declared, int depth, int variant) {
        JsonObject schema = flatten(declared, depth);
        if (schema.has("const")) {
            return schema.path("const");
        } else if (schema.get("enum") instanceof JsonArray choices && !choices.isEmpty()) {
            return choices.get(variant % choices.size());
        } else if (schema.has("pattern")
                && schema.get("examples") instanceof JsonArray examples
                && !examples.isEmpty()) {
            return examples.get(0);
        }
        return switch (typeOf(schema)) {
            case "object" -> object(schema, depth, variant);
            case "array" -> array(schema, depth);
            case "integer" -> number(schema, BigDecimal.ONE, variant);
            case "number" -> number(schema, new BigDecimal("0.001"), variant);
            case "boolean" -> JsonBoolean.of(variant % 2 == 1);
            case "null" -> JsonNull.NULL;
            default -> string(schema, variant);
        };
    }

    /** The schema with its reference, all of {@code allOf} and the first alternative merged in. */
    private JsonObject flatten(Json declared, int depth) {
        if (++parts > PARTS_MAX || depth > DEPTH_MAX) {
            throw new IllegalArgumentException("the stand-in cannot make a value this large; script an answer");
        }
        JsonObject schema = declared instanceof JsonObject object ? object : JsonObject.EMPTY;
        List<Json> others = new ArrayList<>(list(schema, "allOf"));
        Stream.of("oneOf", "anyOf")
                .forEach(name -> list(schema, name).stream().findFirst().ifPresent(others::add));
        if (schema.get("$ref") instanceof JsonString reference) {
            Json target = root;
            for (String step : reference.value().replaceFirst("^#/?", "").split("/", -1)) {
                target = step.isEmpty()
                        ? target
                        : target.path(step.replace("~1", "/").replace("~0", "~"));
            }
            others.add(target);
        }
        return others.stream().map(other -> flatten(other, depth + 1)).reduce(schema, SampleValue::merge);
    }

    private static JsonObject merge(JsonObject first, JsonObject second) {
        JsonObject.Builder merged = first.toBuilder();
        second.forEach((name, value) -> {
            Json before = first.get(name);
            if (before instanceof JsonObject left && value instanceof JsonObject right) {
                merged.put(name, merge(left, right));
            } else if (name.equals("required")) {
                merged.put(
                        name,
                        JsonArray.copyOf(Stream.concat(list(first, name).stream(), list(second, name).stream())
                                .toList()));
            } else if (before == null) {
                merged.put(name, value);
            }
        });
        return merged.build();
    }

    private static String typeOf(JsonObject schema) {
        Json type =
                schema.get("type") instanceof JsonArray types && !types.isEmpty() ? types.get(0) : schema.path("type");
        if (type instanceof JsonString name) {
            return name.value();
        } else if (schema.has("properties") || schema.has("required")) {
            return "object";
        }
        return schema.has("items") ? "array" : "string";
    }

    private JsonObject object(JsonObject schema, int depth, int variant) {
        Set<String> names = new LinkedHashSet<>();
        if (depth < OPTIONAL_DEPTH_MAX && schema.get("properties") instanceof JsonObject properties) {
            names.addAll(properties.names());
        }
        list(schema, "required").forEach(name -> names.add(name.asString()));
        JsonObject.Builder object = JsonObject.builder();
        names.forEach(name -> object.put(name, fit(schema.path("properties").path(name), depth + 1, variant)));
        return object.build();
    }

    private JsonArray array(JsonObject schema, int depth) {
        List<Json> leading = list(schema, "prefixItems");
        long wanted =
                Math.max(count(schema, "minItems", 0), depth < OPTIONAL_DEPTH_MAX ? Math.max(2, leading.size()) : 0);
        return JsonArray.copyOf(IntStream.range(0, (int) Math.min(wanted, count(schema, "maxItems", PARTS_MAX)))
                .mapToObj(i -> fit(i < leading.size() ? leading.get(i) : schema.path("items"), depth + 1, i))
                .toList());
    }

    /** The multiple of the step that is nearest to the variant and within the bounds. */
    private static JsonNumber number(JsonObject schema, BigDecimal finest, int variant) {
        BigDecimal step = schema.get("multipleOf") instanceof JsonNumber given ? given.asDecimal() : finest;
        BigDecimal steps = BigDecimal.valueOf(variant).divide(step, 0, RoundingMode.CEILING);
        if (schema.get("maximum") instanceof JsonNumber most) {
            steps = steps.min(most.asDecimal().divide(step, 0, RoundingMode.FLOOR));
        }
        if (schema.get("exclusiveMaximum") instanceof JsonNumber above) {
            steps = steps.min(
                    above.asDecimal().divide(step, 0, RoundingMode.CEILING).subtract(BigDecimal.ONE));
        }
        if (schema.get("minimum") instanceof JsonNumber least) {
            steps = steps.max(least.asDecimal().divide(step, 0, RoundingMode.CEILING));
        }
        if (schema.get("exclusiveMinimum") instanceof JsonNumber below) {
            steps = steps.max(
                    below.asDecimal().divide(step, 0, RoundingMode.FLOOR).add(BigDecimal.ONE));
        }
        return JsonNumber.of(
                new BigDecimal(steps.multiply(step).stripTrailingZeros().toPlainString()));
    }

    private Json string(JsonObject schema, int variant) {
        String text = variant == 0 ? notice : (variant + 1) + ". " + notice;
        String padded = text + ".".repeat((int) Math.max(0, count(schema, "minLength", 0) - text.length()));
        return Json.of(padded.substring(0, (int) Math.min(padded.length(), count(schema, "maxLength", PARTS_MAX))));
    }

    private static long count(JsonObject schema, String name, long otherwise) {
        return schema.get(name) instanceof JsonNumber number ? Math.min(number.asLong(), PARTS_MAX) : otherwise;
    }

    private static List<Json> list(JsonObject schema, String name) {
        return schema.get(name) instanceof JsonArray array ? array.items() : List.of();
    }
}
