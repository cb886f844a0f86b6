package dev.bowline.core.internal.definition;

import static java.util.Objects.requireNonNullElse;

import dev.bowline.core.Emission;
import dev.bowline.core.Kind;
import dev.bowline.core.Strategies;
import dev.bowline.core.internal.Fields;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.json.JsonString;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Turns a service's result into a knot and a first fact for each item of a list, and a closing bind.
 *
 * @param knot with placeholders, as are {@code headData} and {@code demand}
 * @param gates those of the closing bind, as they were written
 */
public record Unfold(
        String forEach,
        JsonObject knot,
        String headWrites,
        Json headData,
        String closeId,
        JsonObject demand,
        @Nullable Json gates,
        Service closeService) {
    private static final Pattern PLACEHOLDER = Pattern.compile("\\{(index|(?:item|scope)(?:\\.[^.{}\\s]+)*)}");

    static Unfold parse(Json json) {
        Fields unfold = Fields.of(json);
        Fields head = unfold.child("head");
        Fields close = unfold.child("close");
        return new Unfold(
                unfold.text("for_each"),
                unfold.child("knot").object(),
                head.writable("writes"),
                requireNonNullElse(head.object().get("data"), JsonObject.EMPTY),
                close.text("id"),
                close.child("demands_from_items").object(),
                close.object().get("gates"),
                Service.parse(close.child("service"), false));
    }

    /**
     * The submission that answers a request.
     *
     * @throws IllegalArgumentException if the result cannot be unfolded, with the reason
     */
    public static List<Emission> sow(@Nullable String key, JsonObject request, Json result) {
        if (key == null) {
            throw new IllegalArgumentException("an unfold needs a key, and this request has none");
        }
        return new Fields(request)
                .child("emit")
                .required("unfold", Unfold::parse)
                .sowOn(key, request, result);
    }

    private List<Emission> sowOn(String key, JsonObject request, Json result) {
        if (!(result.path(forEach) instanceof JsonArray items) || items.isEmpty()) {
            throw new IllegalArgumentException("the result's " + forEach + " is not a list with at least one item");
        }
        Json uid = request.path("uid");
        List<Emission> definitions = new ArrayList<>();
        List<Json> demands = new ArrayList<>();
        List<Emission> heads = new ArrayList<>();
        for (Json item : items) {
            JsonObject values =
                    JsonObject.of("index", heads.size() + 1, "item", item).with("scope", request.path("scope"));
            definitions.add(new Emission(
                    Kind.KNOT_DEFINED, key, fill(knot, values).asObject().with("emittedBy", uid)));
            demands.add(fill(demand, values));
            JsonObject data = fill(headData, values).asObject();
            heads.add(Emission.fact(
                    key,
                    headWrites,
                    data.toBuilder()
                            .putIfPresent("carried", request.get("carried"))
                            .put("emittedBy", uid)
                            .build()));
        }
        definitions.add(
                new Emission(Kind.DESCRIPTOR_DEFINED, key, closingBind(demands).with("emittedBy", uid)));
        for (Emission definition : definitions) {
            Definition.problemWith(definition, Strategies.standard()).ifPresent(problem -> {
                throw new IllegalArgumentException(problem);
            });
        }
        return Stream.concat(definitions.stream(), heads.stream()).toList();
    }

    private JsonObject closingBind(List<Json> demands) {
        JsonObject operator = JsonObject.builder()
                .put("demands", JsonArray.copyOf(demands))
                .putIfPresent("gates", gates)
                .put("service", closeService.declared())
                .build();
        return JsonObject.of("id", closeId, "operator", operator);
    }

    /** Fills the template's placeholders. What is put in is never searched for placeholders again. */
    private static Json fill(Json template, JsonObject values) {
        if (template instanceof JsonObject object) {
            JsonObject.Builder filled = JsonObject.builder();
            object.forEach((name, field) -> filled.put(name, fill(field, values)));
            return filled.build();
        } else if (template instanceof JsonArray array) {
            return JsonArray.copyOf(
                    array.stream().map(item -> fill(item, values)).toList());
        } else if (!(template instanceof JsonString)) {
            return template;
        }
        Matcher placeholders = PLACEHOLDER.matcher(template.asString());
        if (placeholders.matches()) {
            return resolve(placeholders.group(1), values);
        }
        return new JsonString(placeholders.replaceAll(placeholder -> {
            Json value = resolve(placeholder.group(1), values);
            return Matcher.quoteReplacement(value instanceof JsonString text ? text.value() : value.toString());
        }));
    }

    private static Json resolve(String path, JsonObject values) {
        Json value = values;
        for (String name : path.split("\\.", -1)) {
            value = value instanceof JsonObject object ? object.get(name) : null;
            if (value == null) {
                throw new IllegalArgumentException(
                        "{" + path + "} resolves to nothing for item " + values.path("index"));
            }
        }
        return value;
    }
}
