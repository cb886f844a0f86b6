package dev.bowline.core.internal.expression;

import java.math.BigDecimal;
import java.util.List;

/** The operands of one call, of which the first is what stands before the dot. Each is evaluated whenever it is asked for. */
record Arguments(List<Term> terms, Term.Frame frame) {
    int size() {
        return terms.size();
    }

    Budget budget() {
        return frame.budget();
    }

    Object get(int index) {
        return terms.get(index).evaluate(frame);
    }

    List<?> list(int index) {
        return Operators.items(get(index));
    }

    BigDecimal decimal(int index) {
        return Operators.decimal(get(index), budget());
    }

    long whole(int index) {
        Object value = get(index);
        if (!(value instanceof Number)) {
            throw EvaluationFailure.expected("a whole number", value);
        } else if (Values.key(value, budget()) instanceof Long whole) {
            return whole;
        }
        throw new EvaluationFailure("expected a whole number that fits 64 bits but found " + value);
    }
}
