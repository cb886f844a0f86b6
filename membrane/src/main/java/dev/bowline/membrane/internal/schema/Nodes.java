package dev.bowline.membrane.internal.schema;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.BigIntegerNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.DecimalNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.LongNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.bowline.core.internal.ArrayAsList;
import dev.bowline.core.internal.Decimals;
import dev.bowline.core.internal.ObjectAsMap;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonNumber;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.json.JsonString;
import java.math.BigDecimal;
import java.util.Map;
import java.util.Optional;

/** Shows JSON values to the validator as Jackson's nodes, with no copying. Equal numbers become equal nodes. */
final class Nodes {
    private Nodes() {}

    static JsonNode of(Json value) {
        if (value instanceof JsonString text) {
            return TextNode.valueOf(text.value());
        } else if (value instanceof JsonObject object) {
            return new ObjectView(object);
        } else if (value instanceof JsonArray array) {
            return new ListView(array);
        } else if (value instanceof JsonNumber number) {
            return number.isLong() ? LongNode.valueOf(number.asLong()) : number(Decimals.canonical(number.asDecimal()));
        }
        return value.isNull() ? NullNode.getInstance() : BooleanNode.valueOf(value.asBoolean());
    }

    private static JsonNode number(Number canonical) {
        if (canonical instanceof BigDecimal decimal) {
            return decimal.scale() > 0 ? DecimalNode.valueOf(decimal) : BigIntegerNode.valueOf(decimal.toBigInteger());
        }
        return LongNode.valueOf(canonical.longValue());
    }

    static Optional<JsonArray> list(JsonNode node) {
        return node instanceof ListView view ? Optional.of(view.array) : Optional.empty();
    }

    /** An object for each field of this one. */
    static Iterable<JsonNode> fieldByField(JsonNode node) {
        return () -> node.properties().stream()
                .<JsonNode>map(field -> new ObjectNode(JsonNodeFactory.instance, Map.ofEntries(field)))
                .iterator();
    }

    /** As {@link Json#weight}, but 0 for a scalar that is not text. */
    static long weight(JsonNode node) {
        return node instanceof ObjectView view
                ? view.object.weight()
                : node instanceof ListView view ? view.array.weight() : length(node);
    }

    static long length(JsonNode node) {
        return node.isTextual() ? node.textValue().length() : 0;
    }

    /** Of all an object's names, with their punctuation. */
    static long namesLength(JsonNode node) {
        long length = 0;
        for (int i = 0; node instanceof ObjectView view && i < view.object.size(); i++) {
            length += view.object.name(i).length() + 4;
        }
        return length;
    }

    /** About how many a number has, if it does not fit a long. */
    static long digits(JsonNode node) {
        return node.isBigDecimal() || node.isBigInteger()
                ? Math.max(node.decimalValue().precision(), node.decimalValue().scale())
                : 0;
    }

    // Here and below, the unchecked override is in Jackson's class.
    @SuppressWarnings("unchecked")
    private static final class ObjectView extends ObjectNode {
        private final JsonObject object;

        ObjectView(JsonObject object) {
            super(JsonNodeFactory.instance, new ObjectAsMap<>(object, Nodes::of));
            this.object = object;
        }
    }

    @SuppressWarnings("unchecked")
    private static final class ListView extends ArrayNode {
        private final JsonArray array;

        ListView(JsonArray array) {
            super(JsonNodeFactory.instance, new ArrayAsList<>(array, Nodes::of));
            this.array = array;
        }
    }
}
