package dev.bowline.membrane.internal.http;

import dev.bowline.membrane.Answer;
import java.util.Optional;

/** An exception that carries a controller's failed answer through code that can only throw. */
public final class ClassifiedFailure extends RuntimeException {
    private final transient Answer answer;

    public ClassifiedFailure(Answer answer) {
        super(answer.toString(), null, false, false);
        this.answer = answer;
    }

    /** The answer in this exception or among its causes. */
    public static Optional<Answer> in(Throwable problem) {
        return ExceptionChain.find(problem, ClassifiedFailure.class).map(classified -> classified.answer);
    }
}
