package dev.bowline.core.internal.definition;

import dev.bowline.core.internal.Decimals;
import dev.bowline.core.internal.Limits;
import dev.bowline.core.internal.expression.Expression;
import dev.bowline.core.internal.expression.ExpressionException;
import dev.bowline.core.internal.expression.Variables;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonNumber;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.json.JsonString;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a bind has gathered on one key, as its expressions see it.
 *
 * @param empty what each empty slot reads as, where the scope is a knot's slots
 */
public record Scope(@Nullable String key, JsonObject entries, JsonObject empty) {
    /** That of a request with this data. */
    public static Scope ofRequest(@Nullable String key, JsonObject data) {
        return new Scope(key, objectIn(data.path("scope")), objectIn(data.path("empty")));
    }

    private static JsonObject objectIn(Json value) {
        return value instanceof JsonObject object ? object : JsonObject.EMPTY;
    }

    public Json evaluate(Expression expression) {
        return expression.evaluate(variables());
    }

    JsonObject evaluate(Map<String, Expression> expressions) {
        JsonObject.Builder values = JsonObject.builder();
        expressions.forEach((name, expression) -> values.put(name, evaluate(expression)));
        return values.build();
    }

    Variables variables() {
        return Variables.of(entries, empty, key);
    }

    /** The key that a bind's {@code key} expression chooses. Equal numbers choose the same. */
    public String chooseKey(Expression expression) {
        Json chosen = evaluate(expression);
        if (!(chosen instanceof JsonString) && !(chosen instanceof JsonNumber)) {
            throw new ExpressionException(
                    "the key `" + expression + "` is " + chosen.describe() + ", not a string or number");
        }
        String text = chosen instanceof JsonString string ? string.value() : Decimals.plain(chosen.asDecimal());
        if (text.length() > Limits.KEY_LENGTH_MAX) {
            throw new ExpressionException(
                    "the key `" + expression + "` has over " + Limits.KEY_LENGTH_MAX + " characters");
        }
        return text;
    }
}
