package dev.bowline.core.internal.binding;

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
import dev.bowline.core.internal.ObjectAsMap;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonNumber;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.json.JsonString;
import java.math.BigDecimal;

/** Shows a value as Jackson's nodes, with no copying, so that a part which a type does not take costs nothing. */
final class TreeView {
    private TreeView() {}

    static JsonNode of(Json value) {
        if (value instanceof JsonString text) {
            return TextNode.valueOf(text.value());
        } else if (value instanceof JsonObject object) {
            return new ObjectNode(JsonNodeFactory.instance, new ObjectAsMap<>(object, TreeView::of));
        } else if (value instanceof JsonArray array) {
            return new ArrayNode(JsonNodeFactory.instance, new ArrayAsList<>(array, TreeView::of));
        } else if (value instanceof JsonNumber number) {
            return number.isLong() ? LongNode.valueOf(number.asLong()) : decimal(number.asDecimal());
        }
        return value.isNull() ? NullNode.getInstance() : BooleanNode.valueOf(value.asBoolean());
    }

    private static JsonNode decimal(BigDecimal number) {
        return number.scale() == 0 ? BigIntegerNode.valueOf(number.unscaledValue()) : DecimalNode.valueOf(number);
    }
}
