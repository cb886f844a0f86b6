package dev.bowline.core.internal.expression;

import dev.bowline.core.internal.Decimals;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.List;
import java.util.function.LongBinaryOperator;

/** CEL's math extension, on exact numbers. */
final class MathFunctions {
    static final List<Function> ALL = List.of(
            Function.global("math.@max", call -> extreme(call, "math.greatest", 1), 1, 2),
            Function.global("math.@min", call -> extreme(call, "math.least", -1), 1, 2),
            rounding("math.ceil", RoundingMode.CEILING),
            rounding("math.floor", RoundingMode.FLOOR),
            rounding("math.round", RoundingMode.HALF_UP),
            rounding("math.trunc", RoundingMode.DOWN),
            Function.global("math.abs", call -> Operators.exact(call.decimal(0).abs(), call.budget()), 1),
            Function.global("math.sign", call -> (long) call.decimal(0).signum(), 1),
            Function.global("math.sqrt", call -> root(call.decimal(0), call.budget()), 1),
            ofEveryNumber("math.isFinite", true),
            ofEveryNumber("math.isInf", false),
            ofEveryNumber("math.isNaN", false),
            Function.global("math.bitAnd", call -> call.whole(0) & call.whole(1), 2),
            Function.global("math.bitOr", call -> call.whole(0) | call.whole(1), 2),
            Function.global("math.bitXor", call -> call.whole(0) ^ call.whole(1), 2),
            Function.global("math.bitNot", call -> ~call.whole(0), 1),
            shift("math.bitShiftLeft", (bits, places) -> bits << places),
            shift("math.bitShiftRight", (bits, places) -> bits >>> places));

    private MathFunctions() {}

    /** The macro has made a list of three operands or more. */
    private static Object extreme(Arguments call, String name, int sign) {
        Object first = call.get(0);
        Object among = call.size() > 1 ? List.of(first, call.get(1)) : first instanceof Number ? List.of(first) : first;
        return Operators.extreme(among, name, sign, call.budget());
    }

    private static Function rounding(String name, RoundingMode mode) {
        return Function.global(name, call -> Operators.exact(call.decimal(0).setScale(0, mode), call.budget()), 1);
    }

    /** With as many digits as a quotient, or as an exact root could have if that is more. */
    private static Object root(BigDecimal number, Budget budget) {
        if (number.signum() < 0) {
            throw new EvaluationFailure("a negative number has no square root");
        }
        int digits = Math.max(MathContext.DECIMAL128.getPrecision(), number.precision() / 2 + 1);
        budget.spend(100 + (long) digits * digits / 4);
        return Operators.exact(Decimals.shortest(number.sqrt(new MathContext(digits, RoundingMode.HALF_EVEN))), budget);
    }

    /** JSON has no infinity and no NaN. */
    private static Function ofEveryNumber(String name, boolean answer) {
        return Function.global(
                name,
                call -> {
                    call.decimal(0);
                    return answer;
                },
                1);
    }

    private static Function shift(String name, LongBinaryOperator shift) {
        return Function.global(
                name,
                call -> {
                    long bits = call.whole(0);
                    long places = call.whole(1);
                    if (places < 0) {
                        throw new EvaluationFailure(name + " cannot shift by " + places + " places");
                    }
                    return places < Long.SIZE ? shift.applyAsLong(bits, places) : 0L;
                },
                2);
    }
}
