package dev.bowline.core.internal.expression;

import dev.bowline.core.internal.ArrayAsList;
import dev.bowline.core.internal.Decimals;
import dev.bowline.core.internal.ObjectAsMap;
import dev.bowline.core.internal.Window;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonBoolean;
import dev.bowline.core.json.JsonNull;
import dev.bowline.core.json.JsonNumber;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.json.JsonString;
import dev.cel.common.values.CelByteString;
import dev.cel.common.values.NullValue;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The values of an evaluation. A number is a {@code Long} or a {@code BigDecimal}; the rest are {@code String}, {@code Boolean},
 * {@link JsonNull}, {@code List}, {@code Map}, {@code Instant}, {@code Duration}, {@code Optional}, and CEL's bytes and types. JSON lists and
 * objects are seen through views, with no copying.
 */
final class Values {
    /** A place in a list, with the box or view that it holds. */
    static final long ITEM_BYTES = 32;

    private Values() {}

    /** The value of a {@link Json}, or of a slot's list of them, which becomes an array without being copied. */
    static Object of(Object json) {
        if (json instanceof JsonNumber number) {
            return number.isLong() ? (Object) number.asLong() : number.asDecimal();
        } else if (json instanceof JsonString string) {
            return string.value();
        } else if (json instanceof JsonObject object) {
            return new ObjectView(object);
        } else if (json instanceof JsonArray array) {
            return new ListView(array);
        } else if (json instanceof JsonBoolean truth) {
            return truth.asBoolean();
        }
        return json instanceof List<?> items ? new ListView(JsonArray.copyOf(items)) : JsonNull.NULL;
    }

    /** The value of what one of CEL's functions gave. */
    static Object fromLibrary(Object result) {
        if (result instanceof Double real) {
            if (!Double.isFinite(real)) {
                throw new EvaluationFailure(real + " is not a JSON number");
            }
            return BigDecimal.valueOf(real);
        } else if (result instanceof Number unsigned && !(result instanceof Long)) {
            return of(JsonNumber.of(new BigDecimal(unsigned.toString())));
        }
        return result;
    }

    /** The scalar as CEL's functions take it. Equal numbers become the same. */
    static Object toLibrary(Object value, Budget budget) {
        if (value instanceof BigDecimal) {
            Object number = key(value, budget);
            return number instanceof BigDecimal decimal ? (Object) decimal.doubleValue() : number;
        }
        return value instanceof JsonNull ? NullValue.NULL_VALUE : value;
    }

    /** The value as a map's key or a list's index. Equal numbers become the same. */
    static Object key(Object value, Budget budget) {
        if (value instanceof String text) {
            budget.read(text.length());
        } else if (value instanceof BigDecimal decimal) {
            budget.spend(2 + 2 * digits(decimal));
            return Decimals.canonical(decimal);
        } else if (value instanceof CelByteString bytes) {
            budget.read(bytes.size());
        } else if (isContainer(value)) {
            throw new EvaluationFailure(describe(value) + " cannot be a key or an index");
        }
        return value;
    }

    static boolean isContainer(Object value) {
        return value instanceof List || value instanceof Map || value instanceof Optional;
    }

    /** About how many it takes to write the number with no exponent. */
    static long digits(BigDecimal number) {
        return Math.max(number.precision() - Math.min(0L, number.scale()), number.scale());
    }

    /** Of a string or bytes; 0 for anything else. */
    static long length(Object value) {
        return value instanceof String text ? text.length() : value instanceof CelByteString bytes ? bytes.size() : 0;
    }

    /** An expression's result. */
    static Json toJson(Object value, Budget budget) {
        if (value instanceof Boolean truth) {
            return JsonBoolean.of(truth);
        } else if (value instanceof ObjectView view) {
            return view.object;
        } else if (value instanceof ListView view) {
            return view.array;
        } else if (value instanceof List<?> items) {
            budget.allocate(64);
            return JsonArray.copyOf(
                    items.stream().map(item -> part(item, budget)).toList());
        } else if (value instanceof Map<?, ?> map) {
            return toObject(map, budget);
        } else if (value instanceof Long whole) {
            return JsonNumber.of(whole.longValue());
        } else if (value instanceof BigDecimal decimal) {
            return JsonNumber.of(decimal);
        } else if (value instanceof String || value instanceof Instant || value instanceof Duration) {
            return new JsonString(value.toString());
        } else if (value instanceof JsonNull) {
            return JsonNull.NULL;
        } else if (value instanceof Optional<?> optional) {
            return optional.isPresent() ? toJson(optional.get(), budget) : JsonNull.NULL;
        }
        throw new EvaluationFailure("bytes and types have no JSON form");
    }

    private static JsonObject toObject(Map<?, ?> map, Budget budget) {
        budget.allocate(48);
        JsonObject.Builder object = JsonObject.builder();
        map.forEach((key, field) -> {
            Json scalar = toJson(key, budget);
            String name = scalar instanceof JsonString text
                    ? text.value()
                    : scalar instanceof JsonNumber ? Decimals.plain(scalar.asDecimal()) : scalar.toString();
            budget.spend(name.length() / 8);
            int before = object.size();
            if (object.put(name, part(field, budget)).size() == before) {
                throw new EvaluationFailure("two keys of a map are both written \"" + name + "\"");
            }
        });
        return object.build();
    }

    /** A part may be shared by many places in the result. Whoever reads the result meets it in each, so each pays. */
    private static Json part(Object value, Budget budget) {
        budget.allocate(ITEM_BYTES);
        Json json = toJson(value, budget);
        boolean isPaidFor = (value instanceof List || value instanceof Map)
                && !(value instanceof ListView || value instanceof ObjectView);
        budget.spend(1 + (isPaidFor ? 0 : json.weight() / 8));
        return json;
    }

    /** The sum of a list that keeps its own. */
    static @Nullable BigDecimal knownSum(Object list) {
        return list instanceof ListView view && view.array.items() instanceof Window window ? window.sum() : null;
    }

    static String describe(Object value) {
        if (value instanceof Number) {
            return "a number";
        } else if (value instanceof String) {
            return "a string";
        } else if (value instanceof Boolean) {
            return "a boolean";
        } else if (value instanceof List || value instanceof Map) {
            return value instanceof List ? "a list" : "an object";
        } else if (value instanceof Instant || value instanceof Duration) {
            return value instanceof Instant ? "a timestamp" : "a duration";
        } else if (value instanceof Optional) {
            return "an optional";
        }
        return value instanceof JsonNull || value instanceof NullValue
                ? "null"
                : value instanceof CelByteString ? "bytes" : "a type";
    }

    private static final class ListView extends ArrayAsList<Object> {
        ListView(JsonArray array) {
            super(array, Values::of);
        }
    }

    private static final class ObjectView extends ObjectAsMap<Object> {
        ObjectView(JsonObject object) {
            super(object, Values::of);
        }
    }
}
