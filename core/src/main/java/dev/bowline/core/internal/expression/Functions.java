package dev.bowline.core.internal.expression;

import dev.bowline.core.json.JsonNumber;
import dev.cel.common.CelFunctionDecl;
import dev.cel.common.CelOverloadDecl;
import dev.cel.common.types.CelType;
import dev.cel.common.types.SimpleType;
import dev.cel.runtime.CelFunctionBinding;
import dev.cel.runtime.CelFunctionOverload.Binary;
import dev.cel.runtime.CelFunctionOverload.Unary;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The operators that replace CEL's own, and a few functions on numbers. CEL keeps ints and doubles apart and has no
 * decimals; here every number is one exact type, so {@code 0.1 + 0.2 == 0.3} and {@code 7 / 2 == 3.5}.
 */
final class Functions {
    static final String PREFIX = "@bowline";

    private static final Map<String, Binary<Object, Object>> BINARY = Map.ofEntries(
            Map.entry("_+_", Functions::add),
            Map.entry("_-_", Functions::subtract),
            Map.entry("_*_", (a, b) -> exact(decimal(a).multiply(decimal(b)))),
            Map.entry("_/_", (a, b) -> exact(decimal(a).divide(divisor(b), MathContext.DECIMAL128))),
            Map.entry("_%_", (a, b) -> exact(decimal(a).remainder(divisor(b)))),
            Map.entry("_<_", (a, b) -> compare(a, b) < 0),
            Map.entry("_<=_", (a, b) -> compare(a, b) <= 0),
            Map.entry("_>_", (a, b) -> compare(a, b) > 0),
            Map.entry("_>=_", (a, b) -> compare(a, b) >= 0),
            Map.entry("_==_", Functions::same),
            Map.entry("_!=_", (a, b) -> !same(a, b)),
            Map.entry("@in", Functions::isIn),
            Map.entry("round", Functions::round));

    private static final Map<String, Unary<Object>> UNARY = Map.of(
            "-_", a -> exact(decimal(a).negate()),
            "abs", a -> exact(decimal(a).abs()),
            "sum", a -> items(a).stream().map(Functions::number).reduce(0L, Functions::add),
            "min", a -> items(a).stream().min(Functions::compare).orElseThrow(() -> nothingIn("min")),
            "max", a -> items(a).stream().max(Functions::compare).orElseThrow(() -> nothingIn("max")),
            "for_int", a -> a instanceof BigDecimal d ? exact(d.setScale(0, RoundingMode.DOWN)) : a,
            "for_double", a -> a instanceof BigDecimal d ? (Object) d.doubleValue() : a,
            "for_string", a -> a instanceof BigDecimal d ? d.toPlainString() : a);

    private Functions() {}

    static boolean replaces(String function) {
        return BINARY.containsKey(function) || UNARY.containsKey(function);
    }

    static List<CelFunctionDecl> declarations() {
        return Stream.concat(
                        UNARY.keySet().stream().map(name -> declare(name, SimpleType.DYN)),
                        BINARY.keySet().stream().map(name -> declare(name, SimpleType.DYN, SimpleType.DYN)))
                .toList();
    }

    private static CelFunctionDecl declare(String name, CelType... parameters) {
        return CelFunctionDecl.newFunctionDeclaration(
                PREFIX + name, CelOverloadDecl.newGlobalOverload(PREFIX + name, SimpleType.DYN, parameters));
    }

    static List<CelFunctionBinding> bindings() {
        List<CelFunctionBinding> bindings = new ArrayList<>();
        UNARY.forEach((name, f) -> bindings.add(CelFunctionBinding.from(PREFIX + name, Object.class, f)));
        BINARY.forEach(
                (name, f) -> bindings.add(CelFunctionBinding.from(PREFIX + name, Object.class, Object.class, f)));
        return bindings;
    }

    private static Object add(Object a, Object b) {
        if (a instanceof String left && b instanceof String right) {
            return left + right;
        } else if (a instanceof List<?> left && b instanceof List<?> right) {
            return Stream.concat(left.stream(), right.stream()).toList();
        } else if (a instanceof Instant time && b instanceof Duration span) {
            return time.plus(span);
        } else if (a instanceof Duration left && b instanceof Duration right) {
            return left.plus(right);
        } else if (a instanceof Number && b instanceof Number) {
            return exact(decimal(a).add(decimal(b)));
        }
        throw new ExpressionException("cannot add " + Values.describe(a) + " and " + Values.describe(b));
    }

    private static Object subtract(Object a, Object b) {
        if (a instanceof Instant later && b instanceof Instant earlier) {
            return Duration.between(earlier, later);
        }
        return b instanceof Duration span
                ? add(a, span.negated())
                : exact(decimal(a).subtract(decimal(b)));
    }

    private static int compare(Object a, Object b) {
        if (a instanceof Long left && b instanceof Long right) {
            return left.compareTo(right);
        } else if (a instanceof Number && b instanceof Number) {
            return decimal(a).compareTo(decimal(b));
        } else if (a instanceof String left && b instanceof String right) {
            return left.compareTo(right);
        } else if (a instanceof Instant left && b instanceof Instant right) {
            return left.compareTo(right);
        } else if (a instanceof Duration left && b instanceof Duration right) {
            return left.compareTo(right);
        }
        throw new ExpressionException("cannot compare " + Values.describe(a) + " with " + Values.describe(b));
    }

    private static boolean same(Object a, Object b) {
        if (a instanceof Number && b instanceof Number) {
            return compare(a, b) == 0;
        } else if ((a instanceof List && b instanceof List) || (a instanceof Map && b instanceof Map)) {
            return Values.toJson(a).equals(Values.toJson(b));
        }
        return a.equals(b);
    }

    private static boolean isIn(Object item, Object container) {
        return container instanceof Map<?, ?> map
                ? map.containsKey(item)
                : items(container).stream().anyMatch(other -> same(item, other));
    }

    private static Object round(Object value, Object places) {
        if (!(places instanceof Long scale) || scale < 0 || scale > 100) {
            throw new ExpressionException("round takes 0 to 100 decimal places");
        }
        return exact(decimal(value).setScale(scale.intValue(), RoundingMode.HALF_UP));
    }

    private static List<?> items(Object value) {
        if (value instanceof List<?> list) {
            return list;
        }
        throw new ExpressionException("expected a list but found " + Values.describe(value));
    }

    private static Object number(Object value) {
        return exact(decimal(value));
    }

    private static BigDecimal decimal(Object value) {
        if (value instanceof Number) {
            return Values.toJson(value).asDecimal();
        }
        throw new ExpressionException("expected a number but found " + Values.describe(value));
    }

    private static BigDecimal divisor(Object value) {
        BigDecimal divisor = decimal(value);
        if (divisor.signum() == 0) {
            throw new ExpressionException("division by zero");
        }
        return divisor;
    }

    private static Object exact(BigDecimal value) {
        return Values.toCel(JsonNumber.of(value.scale() < 0 ? value.setScale(0, RoundingMode.UNNECESSARY) : value));
    }

    private static ExpressionException nothingIn(String function) {
        return new ExpressionException(function + " of an empty list");
    }
}
