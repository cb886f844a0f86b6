package dev.bowline.config;

import static dev.bowline.config.Spelling.quote;

import dev.bowline.core.internal.expression.Expression;
import dev.bowline.core.internal.expression.ExpressionException;
import dev.bowline.core.internal.expression.Variables;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonBoolean;
import dev.bowline.core.json.JsonNumber;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.json.JsonString;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Checks that CEL compiles, and reads only the variables that it will be given. */
final class Expressions {
    private static final Pattern WORDS = Pattern.compile("\\p{L}[\\p{L}\\p{N}_ -]{0,60}");

    private Expressions() {}

    /** The expression written there. */
    static @Nullable String read(Node place, DeclaredNames variables) {
        return read(place, variables, "");
    }

    /** An expression that must hold, for which YAML's true and false stand for themselves. */
    static @Nullable String readTest(Node place, DeclaredNames variables) {
        return read(place.value() instanceof JsonBoolean ? asText(place) : place, variables);
    }

    /** An expression of any type, for which YAML's numbers and booleans stand for themselves. */
    static @Nullable String readValue(Node place, DeclaredNames variables) {
        Json value = place.value();
        if (value instanceof JsonNumber || value instanceof JsonBoolean) {
            return read(asText(place), variables);
        }
        boolean mayMeanText =
                value instanceof JsonString text && WORDS.matcher(text.value()).matches();
        String advice = mayMeanText ? " (for the text itself, write " + quote("'" + place.text() + "'") + ")" : "";
        return read(place, variables, advice);
    }

    /** A mapping of names to expressions; null if there is none. */
    static @Nullable JsonObject readAll(Node place, DeclaredNames variables) {
        JsonObject.Builder expressions = JsonObject.builder();
        place.fields().forEach((name, expression) -> expressions.put(name, readValue(expression, variables)));
        return place.isPresent() ? expressions.build() : null;
    }

    private static Node asText(Node place) {
        return place.holding(Json.of(String.valueOf(place.value())));
    }

    private static @Nullable String read(Node place, DeclaredNames variables, String advice) {
        if (place.value() instanceof JsonArray) {
            place.error("expected an expression but found a list; put it in quotes");
            return null;
        }
        String source = place.text();
        if (source == null) {
            return null;
        }
        try {
            Expression.check(source).names().stream()
                    .filter(name -> !name.equals(Variables.KEY))
                    .forEach(name -> variables.check(name, place, advice));
        } catch (ExpressionException e) {
            place.error(
                    "not a valid expression: " + String.valueOf(e.getMessage()).replaceAll("\\R", " ") + advice);
        }
        return source;
    }
}
