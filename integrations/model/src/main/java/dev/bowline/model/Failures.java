package dev.bowline.model;

import com.fasterxml.jackson.core.JacksonException;
import dev.bowline.core.Cause;
import dev.bowline.membrane.Answer;
import dev.bowline.membrane.internal.http.ExceptionChain;
import dev.bowline.membrane.internal.http.ServerError;
import dev.bowline.membrane.internal.http.Statuses;
import dev.langchain4j.exception.AuthenticationException;
import dev.langchain4j.exception.ContentFilteredException;
import dev.langchain4j.exception.HttpException;
import dev.langchain4j.exception.InvalidRequestException;
import dev.langchain4j.exception.NonRetriableException;
import dev.langchain4j.exception.TimeoutException;
import java.time.Duration;
import java.util.Optional;

/**
 * Classifies what a LangChain4j model throws. The host's own model has secrets that Bowline does not know and so cannot
 * cut out, which is why no exception's message becomes a reason.
 */
final class Failures {
    static final Answer REFUSED =
            Answer.failed(Cause.INVALID, "the model declined to answer, or its reply was filtered");

    static final String NO_COMPLETION = "the server's reply is not a chat completion";

    private Failures() {}

    static Answer filtered(String reason) {
        return Answer.failed(Cause.INVALID, "the prompt was filtered; " + reason);
    }

    static Answer classify(Throwable problem) {
        Optional<HttpException> http = ExceptionChain.find(problem, HttpException.class);
        String reason = "the model threw " + problem.getClass().getName()
                + http.map(status -> " (HTTP " + status.statusCode() + ")").orElse("");
        ServerError error = ServerError.of(http.map(Throwable::getMessage).orElse(""));
        if (error.isFiltered()) {
            return filtered(reason);
        } else if (problem instanceof AuthenticationException
                || (problem instanceof InvalidRequestException && error.rejectsCredential())) {
            return Answer.defect("the model's credential was rejected: " + reason);
        } else if (problem instanceof ContentFilteredException) {
            return REFUSED;
        } else if (http.isPresent()) {
            return Statuses.failure(
                    http.get().statusCode(), String.valueOf(http.get().getMessage()), Optional.empty(), reason);
        } else if (problem instanceof NonRetriableException) {
            return Answer.failed(Cause.ERROR, reason);
        } else if (ExceptionChain.find(problem, JacksonException.class).isPresent()) {
            return Reply.unusable(NO_COMPLETION);
        }
        return Answer.retryable(
                problem instanceof TimeoutException ? Cause.TIMEOUT : Cause.ERROR, reason, Duration.ZERO);
    }
}
