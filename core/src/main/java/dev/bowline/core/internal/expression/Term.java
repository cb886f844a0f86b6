package dev.bowline.core.internal.expression;

/** A part of an expression, ready to run. Its value is one of those that {@link Values} lists. */
@FunctionalInterface
interface Term {
    /**
     * One evaluation.
     *
     * @param locals what the loops under way have bound
     */
    @SuppressWarnings("ArrayRecordComponent")
    record Frame(Variables variables, Object[] locals, Budget budget) {}

    /** Throws {@link EvaluationFailure} or {@link Budget.Spent}. */
    Object compute(Frame frame);

    default Object evaluate(Frame frame) {
        frame.budget().spend(1);
        return compute(frame);
    }

    /** Its value, or else its failure, which matters only if the value is used. */
    default Object attempt(Frame frame) {
        try {
            return evaluate(frame);
        } catch (EvaluationFailure failure) {
            frame.budget().spend(25);
            return failure;
        }
    }

    /** As {@link #attempt}, for a term that must be true or false. All that it built on the way is then garbage. */
    default Object test(Frame frame) {
        long before = frame.budget().allocated();
        Object outcome = attempt(frame);
        if (!(outcome instanceof Boolean) && !(outcome instanceof EvaluationFailure)) {
            throw EvaluationFailure.expected("true or false", outcome);
        }
        frame.budget().releaseTo(before);
        return outcome;
    }

    /** The value that was attempted. */
    static Object orThrow(Object outcome) {
        if (outcome instanceof EvaluationFailure failure) {
            throw failure;
        }
        return outcome;
    }
}
