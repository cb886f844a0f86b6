package dev.bowline.membrane;

import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.function.BiFunction;
import org.apache.pekko.actor.typed.ActorRef;
import org.jspecify.annotations.Nullable;

/** Passes on the outcome of a {@link CompletionStage}, and finds out why one failed. */
public final class Stages {
    private Stages() {}

    /**
     * As Pekko's {@code pipeToSelf}, which wraps the outcome so that it is logged as a dead letter if the actor has stopped. Here
     * the message itself says whether it is. The function runs on any thread.
     */
    public static <T, M> void pipe(
            CompletionStage<T> stage, ActorRef<M> actor, BiFunction<@Nullable T, @Nullable Throwable, M> message) {
        var unused = stage.whenComplete(
                (value, problem) -> actor.tell(message.apply(value, problem == null ? null : causeOf(problem))));
    }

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
