package dev.bowline.core.internal.definition;

import static java.util.Objects.requireNonNullElse;

import dev.bowline.core.Fact;
import dev.bowline.core.internal.Decimals;
import dev.bowline.core.internal.FactTypes;
import dev.bowline.core.internal.Fields;
import dev.bowline.core.internal.Limits;
import dev.bowline.core.internal.expression.Expression;
import dev.bowline.core.internal.expression.ExpressionException;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonNumber;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.json.JsonString;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What an operator bind asks for, and how the result is published.
 *
 * @param declared the fields that each of its requests repeats
 * @param unfold null if the result is written as a fact
 * @param key chooses the key of the answer
 */
public record Service(
        JsonObject declared,
        Work work,
        @Nullable Unfold unfold,
        @Nullable Expression key,
        Map<String, Expression> carry) {

    static Service parse(Fields service) {
        // So that no stray field of the service can stand in for a request's own.
        JsonObject declared = service.object().without("bindId").without("uid");
        if (Work.FIELDS.stream().filter(declared::has).count() != 1) {
            throw new IllegalArgumentException("a service needs exactly one of " + Work.FIELDS);
        }
        Fields emit = service.child("emit");
        Unfold unfold = emit.optional("unfold", Unfold::parse);
        if (unfold == null) {
            emit.writable("writes");
        }
        Fields carried = requireNonNullElse(emit.optional("carry", Fields::of), new Fields(JsonObject.EMPTY));
        Map<String, Expression> carry = new LinkedHashMap<>();
        carried.object().names().forEach(name -> carry.put(name, Expression.compile(carried.text(name))));
        return new Service(declared, Work.of(declared), unfold, emit.expression("key"), carry);
    }

    boolean publishesAcrossKeys() {
        return key != null || (unfold != null && unfold.closeService().publishesAcrossKeys());
    }

    /**
     * The request for this scope. {@code key} and {@code carry} are evaluated now, so that a mistake in them is found
     * before the effect and cannot lose its result.
     */
    public Fact request(String bindId, String uid, JsonObject scope) {
        JsonObject.Builder data = JsonObject.builder().put("bindId", bindId).put("uid", uid);
        data.put("scope", scope).putAll(declared);
        if (key != null) {
            data.put("answerKey", chooseKey(key, scope));
        }
        if (!carry.isEmpty()) {
            JsonObject.Builder carried = JsonObject.builder();
            carry.forEach((name, expression) -> carried.put(name, expression.evaluate(scope)));
            data.put("carried", carried.build());
        }
        return new Fact(FactTypes.SERVICE_REQUEST, data.build());
    }

    /** The key that a bind's {@code key} expression chooses. Equal numbers choose the same. */
    public static String chooseKey(Expression key, JsonObject variables) {
        Json chosen = key.evaluate(variables);
        if (!(chosen instanceof JsonString) && !(chosen instanceof JsonNumber)) {
            throw new ExpressionException("the key `" + key + "` is " + chosen.describe() + ", not a string or number");
        }
        String text = chosen instanceof JsonString string ? string.value() : Decimals.plain(chosen.asDecimal());
        if (text.length() > Limits.KEY_LENGTH_MAX) {
            throw new ExpressionException("the key `" + key + "` has over " + Limits.KEY_LENGTH_MAX + " characters");
        }
        return text;
    }
}
