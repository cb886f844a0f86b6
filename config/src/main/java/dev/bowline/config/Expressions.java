package dev.bowline.config;

import dev.bowline.core.internal.expression.Expression;
import dev.bowline.core.internal.expression.ExpressionException;
import dev.bowline.core.json.JsonObject;
import org.jspecify.annotations.Nullable;

/** Checks that CEL compiles, and reads only the variables that it will be given. */
final class Expressions {
    private Expressions() {}

    /** The expression written there. */
    static @Nullable String read(Node place, DeclaredNames variables) {
        String source = place.text();
        if (source != null) {
            check(source, place, variables);
        }
        return source;
    }

    /** A mapping of names to expressions. */
    static JsonObject readAll(Node place, DeclaredNames variables) {
        JsonObject.Builder expressions = JsonObject.builder();
        place.fields().forEach((name, expression) -> expressions.put(name, read(expression, variables)));
        return expressions.build();
    }

    static void check(String source, Node place, DeclaredNames variables) {
        try {
            Expression.compile(source).names().forEach(name -> variables.check(name, place));
        } catch (ExpressionException e) {
            place.error(
                    "not a valid expression: " + String.valueOf(e.getMessage()).replaceAll("\\R", " "));
        }
    }
}
