package dev.bowline.core.internal.definition;

import dev.bowline.core.Emission;
import dev.bowline.core.internal.Fields;
import dev.bowline.core.internal.expression.Expression;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonObject;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The deed of a bind with no service: a fact, within the wave.
 *
 * @param key chooses the fact's key
 * @param data makes the fact's data
 */
public record Write(String writes, @Nullable Expression key, Function<Scope, JsonObject> data) implements Deed {
    /** With {@code slots} and no {@code data}, the fact holds the scope as it is. */
    static Write parse(Fields write, String knot, boolean slots) {
        Map<String, Expression> fields = write.expressions("data");
        JsonArray triggeredBy = JsonArray.of(knot);
        Function<Scope, JsonObject> data;
        if (fields != null) {
            data = scope -> scope.evaluate(fields);
        } else if (slots) {
            data = Scope::entries;
        } else {
            data = scope -> JsonObject.of("triggeredBy", triggeredBy, "understanding", scope.entries());
        }
        Map<String, Expression> carry = write.expressions("carry");
        return new Write(
                write.writable("writes"),
                write.expression("key"),
                carry == null ? data : scope -> data.apply(scope).with("carried", scope.evaluate(carry)));
    }

    public Emission fact(Scope scope) {
        return Emission.fact(key == null ? scope.key() : scope.chooseKey(key), writes, data.apply(scope));
    }

    @Override
    public boolean publishesAcrossKeys() {
        return key != null;
    }
}
