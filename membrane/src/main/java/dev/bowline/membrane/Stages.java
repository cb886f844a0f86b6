package dev.bowline.membrane;

import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;

/** Finds out why a {@link java.util.concurrent.CompletionStage} failed. */
public final class Stages {
    private Stages() {}

    /** The exception itself, without the wrappers that stages and futures put around it. */
    public static Throwable causeOf(Throwable problem) {
        Throwable cause = problem;
        while ((cause instanceof CompletionException || cause instanceof ExecutionException)
                && cause.getCause() != null) {
            cause = cause.getCause();
        }
        return cause;
    }
}
