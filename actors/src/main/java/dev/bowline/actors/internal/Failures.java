package dev.bowline.actors.internal;

import static java.util.Objects.requireNonNullElse;

import dev.bowline.membrane.Stages;

/** Finds the exception that matters among the wrappers that stages and Pekko put around it. */
public final class Failures {
    private Failures() {}

    public static Throwable rootOf(Throwable problem) {
        Throwable cause = Stages.causeOf(problem);
        return cause.getCause() != null && cause.getClass().getName().startsWith("org.apache.pekko.")
                ? rootOf(cause.getCause())
                : cause;
    }

    public static String describe(Throwable problem) {
        return requireNonNullElse(problem.getMessage(), problem.toString());
    }
}
