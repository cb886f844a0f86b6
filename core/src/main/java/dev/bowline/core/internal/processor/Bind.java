package dev.bowline.core.internal.processor;

import dev.bowline.core.Emission;
import dev.bowline.core.Fact;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.FactTypes;
import dev.bowline.core.internal.Limits;
import dev.bowline.core.internal.Reasons;
import dev.bowline.core.internal.expression.Expression;
import dev.bowline.core.internal.expression.ExpressionException;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonNumber;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.json.JsonString;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A doer: it hears of readiness, and writes a fact or asks for a service. */
public abstract sealed class Bind extends ActiveDefinition permits EmitBind, OperatorBind {
    Bind(Emission definition) {
        super(definition);
    }

    /**
     * Hears one readiness of a knot that it names.
     *
     * @param requestCounts how many requests each bind id has made
     * @return whether it acted
     */
    abstract boolean hear(Tuple ready, String knotId, Map<String, Long> requestCounts, Effects effects);

    final void reject(@Nullable String key, String reason, Effects effects) {
        JsonObject data = JsonObject.of("bindId", id(), "reason", Reasons.of(reason));
        effects.emit(this, new Fact(FactTypes.BIND_REJECTED, data).on(key));
    }

    /** The lane that a {@code key} expression chooses. */
    static String lane(Expression key, JsonObject variables) {
        Json chosen = key.evaluate(variables);
        if (!(chosen instanceof JsonString) && !(chosen instanceof JsonNumber)) {
            throw new ExpressionException("the key `" + key + "` is " + chosen.describe() + ", not a string or number");
        }
        String lane = chosen instanceof JsonString text ? text.value() : chosen.toString();
        if (lane.length() > Limits.KEY_LENGTH_MAX) {
            throw new ExpressionException("the key `" + key + "` has over " + Limits.KEY_LENGTH_MAX + " characters");
        }
        return lane;
    }

    /** "2 keys (a, b)", for messages. */
    static String keys(Set<@Nullable String> keys) {
        String some = keys.stream().limit(3).map(String::valueOf).sorted().collect(Collectors.joining(", "));
        return keys.size() + (keys.size() == 1 ? " key (" : " keys (") + some + (keys.size() > 3 ? ", …)" : ")");
    }
}
