package dev.bowline.membrane.internal.schema;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.DecimalNode;
import com.networknt.schema.ExecutionContext;
import com.networknt.schema.Schema;
import com.networknt.schema.SchemaContext;
import com.networknt.schema.SchemaLocation;
import com.networknt.schema.keyword.AbstractKeywordValidator;
import com.networknt.schema.keyword.Keyword;
import com.networknt.schema.keyword.KeywordValidator;
import com.networknt.schema.path.NodePath;
import dev.bowline.core.json.JsonArray;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.ToLongFunction;

/** One of the validator's keywords, made to pay its {@link Validation} for what it reads of the value. */
record MeteredKeyword(Keyword usual) implements Keyword {
    /** The validator computes these exactly only for decimals: it would round a large whole number. */
    private static final Set<String> ARITHMETIC =
            Set.of("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf");

    @Override
    public String getValue() {
        return usual.getValue();
    }

    @Override
    public KeywordValidator newValidator(
            SchemaLocation location, JsonNode setting, Schema parent, SchemaContext context) throws Exception {
        boolean isArithmetic = ARITHMETIC.contains(getValue());
        ToLongFunction<JsonNode> price = price(setting);
        Function<JsonNode, Iterable<JsonNode>> shown = isArithmetic ? node -> List.of(decimal(node)) : shown(setting);
        KeywordValidator validator =
                usual.newValidator(location, isArithmetic ? decimal(setting) : setting, parent, context);
        return new AbstractKeywordValidator(usual, setting, location) {
            @Override
            public void validate(ExecutionContext execution, JsonNode node, JsonNode root, NodePath place) {
                Validation validation = (Validation) execution;
                validation.spend(price.applyAsLong(node));
                for (JsonNode part : shown.apply(node)) {
                    validation.spend(1);
                    validation.at(place, () -> validator.validate(validation, part, root, place));
                }
            }
        };
    }

    /** What the validator is shown of a value. */
    private Function<JsonNode, Iterable<JsonNode>> shown(JsonNode setting) {
        if (getValue().equals("uniqueItems") && setting.booleanValue()) {
            // Its own search is quadratic for items with one hash code.
            return node -> Nodes.list(node).flatMap(Duplicates::firstIn).stream()
                    .map(twice -> Nodes.of(JsonArray.of(twice, twice)))
                    .toList();
        } else if (getValue().equals("propertyNames")) {
            // It would gather a message for every wrong name before it could be stopped.
            return Nodes::fieldByField;
        }
        return List::of;
    }

    private ToLongFunction<JsonNode> price(JsonNode setting) {
        return switch (getValue()) {
            case "pattern" -> node -> Nodes.length(node) / 2;
            case "minLength", "maxLength", "contentEncoding", "contentMediaType" -> node -> Nodes.length(node) / 16;
            case "enum", "uniqueItems" -> node -> Nodes.weight(node) / 8;
            case "const" -> node -> Math.min(Nodes.weight(node), Nodes.weight(setting)) / 8;
            case "properties", "required", "dependentRequired", "dependencies", "dependentSchemas" ->
                node -> node.isObject() ? (setting.size() + node.size()) / 8 : 0;
            case "patternProperties" -> node -> setting.size() * Nodes.namesLength(node) / 8;
            case "additionalProperties", "unevaluatedProperties", "propertyNames" ->
                node -> Nodes.namesLength(node) / 4;
            case "items", "additionalItems", "unevaluatedItems", "contains" -> node -> node.size() / 4;
            case "multipleOf" -> node -> node.isNumber() ? square(Nodes.digits(node) + Nodes.digits(setting)) / 256 : 0;
            default -> node -> node.isNumber() ? Nodes.digits(node) / 16 : 0;
        };
    }

    private static long square(long value) {
        return value * value;
    }

    private static JsonNode decimal(JsonNode node) {
        return node.isIntegralNumber() ? DecimalNode.valueOf(node.decimalValue()) : node;
    }
}
