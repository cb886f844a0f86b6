package dev.bowline.core.internal.expression;

import dev.bowline.core.json.JsonNumber;
import dev.cel.common.CelFunctionDecl;
import dev.cel.common.CelOverloadDecl;
import dev.cel.common.types.CelType;
import dev.cel.common.types.SimpleType;
import dev.cel.common.values.CelByteString;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The operators and functions that Bowline computes itself, each paying for its work. CEL keeps ints and doubles apart and
 * has no decimals; here every number is one exact type, so {@code 0.1 + 0.2 == 0.3} and {@code 7 / 2 == 3.5}.
 */
final class Operators {
    static final String PREFIX = "@bowline";

    interface Unary {
        Object apply(Object a, Budget budget);
    }

    interface Binary {
        Object apply(Object a, Object b, Budget budget);
    }

    static final Map<String, Binary> BINARY = Map.ofEntries(
            Map.entry("_+_", Operators::add),
            Map.entry("_-_", Operators::subtract),
            Map.entry("_*_", (a, b, budget) -> exact(decimal(a, budget).multiply(decimal(b, budget)), budget)),
            Map.entry("_/_", (a, b, budget) -> divide(a, b, budget, (x, y) -> x.divide(y, MathContext.DECIMAL128))),
            Map.entry("_%_", (a, b, budget) -> divide(a, b, budget, BigDecimal::remainder)),
            Map.entry("_<_", (a, b, budget) -> compare(a, b, budget) < 0),
            Map.entry("_<=_", (a, b, budget) -> compare(a, b, budget) <= 0),
            Map.entry("_>_", (a, b, budget) -> compare(a, b, budget) > 0),
            Map.entry("_>=_", (a, b, budget) -> compare(a, b, budget) >= 0),
            Map.entry("_==_", Operators::same),
            Map.entry("_!=_", (a, b, budget) -> !same(a, b, budget)),
            Map.entry("@in", Operators::isIn),
            Map.entry("_[_]", Operators::index),
            Map.entry("round", Operators::round),
            Map.entry("contains", Operators::contains),
            Map.entry("startsWith", (a, b, budget) -> text(a).startsWith(read(b, budget))),
            Map.entry("endsWith", (a, b, budget) -> text(a).endsWith(read(b, budget))));

    static final Map<String, Unary> UNARY = Map.of(
            "!_", (a, budget) -> !truth(a),
            "-_", (a, budget) -> exact(decimal(a, budget).negate(), budget),
            "abs", (a, budget) -> exact(decimal(a, budget).abs(), budget),
            "size", Operators::size,
            "sum", Operators::sum,
            "min", (a, budget) -> extreme(a, "min", -1, budget),
            "max", (a, budget) -> extreme(a, "max", 1, budget));

    /** Those whose types are left to CEL's declarations. */
    private static final Set<String> AS_DECLARED = Set.of("_[_]", "contains", "startsWith", "endsWith", "!_", "size");

    private Operators() {}

    /** Whether the type checker must be given Bowline's declaration of it, which takes anything. */
    static boolean replaces(String function) {
        return (BINARY.containsKey(function) || UNARY.containsKey(function)) && !AS_DECLARED.contains(function);
    }

    static List<CelFunctionDecl> declarations() {
        return Stream.concat(UNARY.keySet().stream(), BINARY.keySet().stream())
                .filter(Operators::replaces)
                .map(name -> CelFunctionDecl.newFunctionDeclaration(
                        PREFIX + name,
                        CelOverloadDecl.newGlobalOverload(
                                PREFIX + name,
                                SimpleType.DYN,
                                Collections.<CelType>nCopies(UNARY.containsKey(name) ? 1 : 2, SimpleType.DYN))))
                .toList();
    }

    private static Object add(Object a, Object b, Budget budget) {
        if (a instanceof Number && b instanceof Number) {
            return exact(decimal(a, budget).add(decimal(b, budget)), budget);
        } else if (a instanceof String left && b instanceof String right) {
            budget.allocateText((long) left.length() + right.length());
            return left + right;
        } else if (a instanceof List<?> left && b instanceof List<?> right) {
            long size = (long) left.size() + right.size();
            budget.spend(size);
            budget.allocate(48 + Values.ITEM_BYTES * size);
            return Stream.concat(left.stream(), right.stream()).toList();
        } else if (a instanceof CelByteString left && b instanceof CelByteString right) {
            budget.allocateText((long) left.size() + right.size());
            return left.concat(right);
        }
        try {
            if (a instanceof Instant time && b instanceof Duration span) {
                return time.plus(span);
            } else if (a instanceof Duration span && b instanceof Instant time) {
                return time.plus(span);
            } else if (a instanceof Duration left && b instanceof Duration right) {
                return left.plus(right);
            }
        } catch (ArithmeticException | DateTimeException e) {
            budget.spend(1000);
            throw new EvaluationFailure("a time is out of range");
        }
        throw new EvaluationFailure("cannot add " + Values.describe(a) + " and " + Values.describe(b));
    }

    private static Object subtract(Object a, Object b, Budget budget) {
        if (a instanceof Instant later && b instanceof Instant earlier) {
            return Duration.ofSeconds(
                    later.getEpochSecond() - earlier.getEpochSecond(), (long) later.getNano() - earlier.getNano());
        } else if (b instanceof Duration span && span.toSeconds() != Long.MIN_VALUE) {
            return add(a, span.negated(), budget);
        }
        return exact(decimal(a, budget).subtract(decimal(b, budget)), budget);
    }

    private static Object divide(Object a, Object b, Budget budget, BinaryOperator<BigDecimal> division) {
        BigDecimal dividend = decimal(a, budget);
        BigDecimal divisor = decimal(b, budget);
        if (divisor.signum() == 0) {
            throw new EvaluationFailure("division by zero");
        }
        long digits = Values.digits(dividend) + Values.digits(divisor);
        budget.spend(20 + digits * digits / 32);
        return exact(division.apply(dividend, divisor), budget);
    }

    private static Object round(Object value, Object places, Budget budget) {
        if (!(Values.key(places, budget) instanceof Long scale) || scale < 0 || scale > 100) {
            throw new EvaluationFailure("round takes 0 to 100 decimal places");
        }
        return exact(decimal(value, budget).setScale(scale.intValue(), RoundingMode.HALF_UP), budget);
    }

    private static Object sum(Object list, Budget budget) {
        BigDecimal known = Values.knownSum(list);
        if (known != null) {
            return exact(known, budget);
        }
        BigDecimal total = BigDecimal.ZERO;
        for (Object item : items(list)) {
            budget.spend(1 + Values.digits(total) / 8);
            total = total.add(decimal(item, budget));
        }
        return exact(total, budget);
    }

    static Object extreme(Object list, String name, int sign, Budget budget) {
        budget.spend(items(list).size());
        return items(list).stream()
                .map(Object.class::cast)
                .reduce((best, next) -> sign * Integer.signum(compare(next, best, budget)) > 0 ? next : best)
                .orElseThrow(() -> new EvaluationFailure(name + " of an empty list"));
    }

    static int compare(Object a, Object b, Budget budget) {
        if (a instanceof Long left && b instanceof Long right) {
            return left.compareTo(right);
        } else if (a instanceof Number && b instanceof Number) {
            return decimal(a, budget).compareTo(decimal(b, budget));
        } else if (a instanceof String left && b instanceof String right) {
            budget.read(Math.min(left.length(), right.length()));
            return left.compareTo(right);
        } else if (a instanceof Instant left && b instanceof Instant right) {
            return left.compareTo(right);
        } else if (a instanceof Duration left && b instanceof Duration right) {
            return left.compareTo(right);
        } else if (a instanceof Boolean left && b instanceof Boolean right) {
            return left.compareTo(right);
        } else if (a instanceof CelByteString left && b instanceof CelByteString right) {
            budget.read((long) left.size() + right.size());
            return Arrays.compareUnsigned(left.toByteArray(), right.toByteArray());
        }
        throw cannotCompare(a, b);
    }

    private static EvaluationFailure cannotCompare(Object a, Object b) {
        String hint = a instanceof Optional || b instanceof Optional ? "; use orValue or hasValue" : "";
        return new EvaluationFailure("cannot compare " + Values.describe(a) + " with " + Values.describe(b) + hint);
    }

    private static boolean same(Object a, Object b, Budget budget) {
        if (a instanceof Number && b instanceof Number) {
            return compare(a, b, budget) == 0;
        } else if (a instanceof Optional<?> left && b instanceof Optional<?> right) {
            return (left.isPresent() && right.isPresent()) ? same(left.get(), right.get(), budget) : left.equals(right);
        } else if (a instanceof Optional || b instanceof Optional) {
            throw cannotCompare(a, b);
        } else if (a instanceof String || a instanceof CelByteString) {
            budget.read(Math.min(Values.length(a), Values.length(b)));
        } else if (a instanceof List<?> left && b instanceof List<?> right) {
            boolean same = left.size() == right.size();
            for (int i = 0; same && i < left.size(); i++) {
                budget.spend(1);
                same = same(left.get(i), right.get(i), budget);
            }
            return same;
        } else if (a instanceof Map<?, ?> left && b instanceof Map<?, ?> right) {
            return left.size() == right.size() && includes(right, left, budget);
        }
        return a.equals(b);
    }

    private static boolean includes(Map<?, ?> whole, Map<?, ?> part, Budget budget) {
        for (Map.Entry<?, ?> field : part.entrySet()) {
            budget.spend(2);
            Object other = find(whole, field.getKey(), budget);
            if (other == null || !same(field.getValue(), other, budget)) {
                return false;
            }
        }
        return true;
    }

    static boolean isIn(Object item, Object container, Budget budget) {
        if (container instanceof Map<?, ?> map) {
            return !(item instanceof List || item instanceof Map) && find(map, item, budget) != null;
        }
        for (Object other : items(container)) {
            budget.spend(1);
            if (same(item, other, budget)) {
                return true;
            }
        }
        return false;
    }

    static Object index(Object container, Object index, Budget budget) {
        if (container instanceof Map<?, ?> map) {
            Object field = find(map, index, budget);
            if (field == null) {
                throw new EvaluationFailure("key '" + index + "' is not present in map.");
            }
            return field;
        } else if (container instanceof Optional) {
            return Optionals.lookUp(container, index, budget);
        }
        List<?> list = items(container);
        long position = position(index, budget);
        if (position < 0 || position >= list.size()) {
            throw new EvaluationFailure("Index out of bounds: " + position);
        }
        return list.get((int) position);
    }

    static long position(Object index, Budget budget) {
        if (Values.key(index, budget) instanceof Long position) {
            return position;
        }
        throw EvaluationFailure.expected("a whole number as an index", index);
    }

    /** A large object is searched by halves. */
    static @Nullable Object find(Map<?, ?> map, Object key, Budget budget) {
        if (map.size() > 16) {
            budget.spend((1 + Values.length(key) / 64) * (Integer.SIZE - Integer.numberOfLeadingZeros(map.size())) / 2);
        }
        return map.get(Values.key(key, budget));
    }

    private static Object size(Object value, Budget budget) {
        if (value instanceof String text) {
            budget.read(text.length());
            return (long) text.codePointCount(0, text.length());
        } else if (value instanceof CelByteString) {
            return Values.length(value);
        }
        return (long)
                (value instanceof Map<?, ?> map ? map.size() : items(value).size());
    }

    private static Object contains(Object whole, Object part, Budget budget) {
        budget.search(text(whole), text(part));
        return text(whole).contains(text(part));
    }

    static List<?> items(Object value) {
        if (value instanceof List<?> list) {
            return list;
        }
        throw EvaluationFailure.expected("a list", value);
    }

    static String text(Object value) {
        if (value instanceof String text) {
            return text;
        }
        throw EvaluationFailure.expected("a string", value);
    }

    private static String read(Object value, Budget budget) {
        budget.read(Values.length(value));
        return text(value);
    }

    private static boolean truth(Object value) {
        if (value instanceof Boolean truth) {
            return truth;
        }
        throw EvaluationFailure.expected("true or false", value);
    }

    static BigDecimal decimal(Object value, Budget budget) {
        if (value instanceof Long whole) {
            return BigDecimal.valueOf(whole);
        } else if (value instanceof BigDecimal decimal) {
            budget.spend(Values.digits(decimal) / 8);
            return decimal;
        }
        throw EvaluationFailure.expected("a number", value);
    }

    static Object exact(BigDecimal value, Budget budget) {
        BigDecimal plain = value.scale() < 0 ? value.setScale(0, RoundingMode.UNNECESSARY) : value;
        if (Values.digits(plain) > JsonNumber.DIGITS_MAX) {
            throw new EvaluationFailure("a number has more than " + JsonNumber.DIGITS_MAX + " digits");
        }
        JsonNumber number = JsonNumber.of(plain);
        budget.allocate(number.isLong() ? 0 : 40 + (plain.precision() < 19 ? 0 : 64 + plain.precision() / 2));
        return Values.of(number);
    }
}
