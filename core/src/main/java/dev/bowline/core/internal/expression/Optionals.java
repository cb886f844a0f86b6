package dev.bowline.core.internal.expression;

import dev.bowline.core.json.JsonNull;
import dev.cel.common.values.CelByteString;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** CEL's optional extension. */
final class Optionals {
    static final List<Function> ALL = List.of(
            Function.global("_?._", call -> lookUp(call.get(0), call.get(1), call.budget()), 2),
            Function.global("_[?_]", call -> lookUp(call.get(0), call.get(1), call.budget()), 2),
            Function.global("optional.of", call -> of(call.get(0), call.budget()), 1),
            Function.global("optional.none", call -> Optional.empty(), 0),
            Function.global(
                    "optional.ofNonZeroValue",
                    call -> of(call.get(0), call.budget()).filter(value -> !isZero(value)),
                    1),
            Function.global("optional.unwrap", call -> unwrap(call.list(0), call.budget()), 1),
            Function.member("hasValue", call -> cast(call.get(0)).isPresent(), 1),
            Function.member(
                    "value",
                    call -> cast(call.get(0)).orElseThrow(() -> new EvaluationFailure("an optional has no value")),
                    1),
            Function.member("or", call -> cast(call.get(0)).or(() -> cast(call.get(1))), 2),
            Function.member("orValue", call -> cast(call.get(0)).orElseGet(() -> call.get(1)), 2),
            Function.member("first", call -> lookUp(call.list(0), 0L, call.budget()), 1),
            Function.member("last", call -> last(call.list(0), call.budget()), 1));

    private static final Set<Object> ZEROS =
            Set.of(0L, "", false, JsonNull.NULL, CelByteString.EMPTY, Duration.ZERO, Instant.EPOCH);

    private Optionals() {}

    @SuppressWarnings("unchecked")
    static Optional<Object> cast(Object value) {
        if (value instanceof Optional<?> optional) {
            return (Optional<Object>) optional;
        }
        throw EvaluationFailure.expected("an optional, as a.?b gives,", value);
    }

    /** The field or item, if it is there. Null has none, so that an empty slot may be asked. */
    static Optional<Object> lookUp(Object container, Object index, Budget budget) {
        if (container instanceof Optional<?> optional) {
            return optional.flatMap(inner -> lookUp(inner, index, budget));
        } else if (container instanceof Map<?, ?> map) {
            Object field = Operators.find(map, index, budget);
            return field == null ? Optional.empty() : of(field, budget);
        } else if (container instanceof List<?> items) {
            long position = Operators.position(index, budget);
            return position < 0 || position >= items.size() ? Optional.empty() : of(items.get((int) position), budget);
        } else if (container instanceof JsonNull) {
            return Optional.empty();
        }
        throw EvaluationFailure.expected("an object or a list", container);
    }

    private static Optional<Object> of(Object value, Budget budget) {
        budget.allocate(Values.ITEM_BYTES);
        return Optional.of(value);
    }

    private static Object last(List<?> items, Budget budget) {
        return lookUp(items, items.size() - 1L, budget);
    }

    private static Object unwrap(List<?> optionals, Budget budget) {
        budget.allocateList(optionals.size());
        return optionals.stream().flatMap(item -> cast(item).stream()).toList();
    }

    private static boolean isZero(Object value) {
        return value instanceof BigDecimal decimal
                ? decimal.signum() == 0
                : List.of().equals(value)
                        || Map.of().equals(value)
                        || ZEROS.stream().anyMatch(zero -> zero.equals(value));
    }
}
