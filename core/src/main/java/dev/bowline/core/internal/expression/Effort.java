package dev.bowline.core.internal.expression;

/** Counts the steps of all the evaluations on one thread, so that work can be bounded however deep within it they are made. */
public final class Effort {
    private static final ThreadLocal<Effort> OF_THREAD = ThreadLocal.withInitial(Effort::new);

    private long steps;

    private Effort() {}

    public static Effort ofThisThread() {
        return OF_THREAD.get();
    }

    /** It only grows. */
    public long steps() {
        return steps;
    }

    void add(Budget spent) {
        steps += spent.steps();
    }
}
