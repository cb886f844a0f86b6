package dev.bowline.core.internal.expression;

/** A part of an expression has no value. The whole may still have one: {@code false && 1 / 0 > 1} is false. */
final class EvaluationFailure extends RuntimeException {
    /** A loop may meet one for each item, so it takes no stack trace. */
    EvaluationFailure(String message) {
        super(message, null, false, false);
    }

    static EvaluationFailure expected(String kind, Object found) {
        return new EvaluationFailure("expected " + kind + " but found " + Values.describe(found));
    }
}
