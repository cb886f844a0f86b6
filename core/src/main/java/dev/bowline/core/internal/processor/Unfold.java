package dev.bowline.core.internal.processor;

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

/** Turns a service's result into the knots, the closing bind and the head facts that its {@code unfold} describes. */
public final class Unfold {
    private static final Pattern PLACEHOLDER = Pattern.compile("\\{(index|(?:item|scope)(?:\\.[^.{}\\s]+)*)}");

    private Unfold() {}

    /**
     * The submission that answers a request.
     *
     * @throws IllegalArgumentException if the result cannot be unfolded, with the reason
     */
    public static List<Emission> sow(@Nullable String key, JsonObject request, Json result) {
        if (key == null) {
            throw new IllegalArgumentException("an unfold needs a key, and this request has none");
        }
        Fields unfold = new Fields(request).child("emit").child("unfold");
        String listName = unfold.text("for_each");
        if (!(result.path(listName) instanceof JsonArray items) || items.isEmpty()) {
            throw new IllegalArgumentException("the result's " + listName + " is not a list with at least one item");
        }
        Json uid = request.path("uid");
        Fields head = unfold.child("head");
        Fields close = unfold.child("close");
        List<Emission> definitions = new ArrayList<>();
        List<Json> demands = new ArrayList<>();
        List<Emission> heads = new ArrayList<>();
        for (Json item : items) {
            JsonObject values =
                    JsonObject.of("index", heads.size() + 1, "item", item).with("scope", request.path("scope"));
            JsonObject knot = fill(unfold.child("knot").object(), values).asObject();
            definitions.add(new Emission(Kind.KNOT_DEFINED, key, knot.with("emittedBy", uid)));
            demands.add(fill(close.child("demands_from_items").object(), values));
            JsonObject data = fill(requireNonNullElse(head.object().get("data"), JsonObject.EMPTY), values)
                    .asObject();
            heads.add(Emission.fact(
                    key,
                    head.writable("writes"),
                    data.toBuilder()
                            .putIfPresent("carried", request.get("carried"))
                            .put("emittedBy", uid)
                            .build()));
        }
        definitions.add(new Emission(
                Kind.DESCRIPTOR_DEFINED, key, closingBind(close, demands).with("emittedBy", uid)));
        for (Emission definition : definitions) {
            ActiveDefinition.problemWith(definition, Strategies.standard()).ifPresent(problem -> {
                throw new IllegalArgumentException(problem);
            });
        }
        return Stream.concat(definitions.stream(), heads.stream()).toList();
    }

    private static JsonObject closingBind(Fields close, List<Json> demands) {
        JsonObject operator = JsonObject.builder()
                .put("demands", JsonArray.copyOf(demands))
                .putIfPresent("gates", close.object().get("gates"))
                .put("service", close.child("service").object())
                .build();
        return JsonObject.of("id", close.text("id"), "operator", operator);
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
