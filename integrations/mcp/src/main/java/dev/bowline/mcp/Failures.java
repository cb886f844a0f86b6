package dev.bowline.mcp;

import static java.util.Objects.requireNonNull;

import dev.bowline.core.Cause;
import dev.bowline.core.json.JsonException;
import dev.bowline.membrane.Answer;
import dev.bowline.membrane.internal.http.ClassifiedFailure;
import dev.bowline.membrane.internal.http.Endpoint;
import dev.bowline.membrane.internal.http.RetryAfter;
import dev.bowline.membrane.internal.http.Statuses;
import io.modelcontextprotocol.modern.McpException;
import io.modelcontextprotocol.modern.client.McpInvalidResultException;
import io.modelcontextprotocol.modern.client.McpResponseLostException;
import io.modelcontextprotocol.modern.client.transport.McpHttpStatusException;
import io.modelcontextprotocol.spec.McpTransportException;
import java.net.ConnectException;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.concurrent.TimeoutException;

/** Says what an exception means for a request. A model reads the reason, so it is told when a tool may have run. */
final class Failures {
    private Failures() {}

    /** @param isCall whether a call of a tool failed, and not a listing or the attempt to connect */
    static Answer of(Throwable problem, ServerSettings server, boolean isCall) {
        return ClassifiedFailure.in(problem).orElseGet(() -> classify(problem, server, isCall));
    }

    private static Answer classify(Throwable problem, ServerSettings server, boolean isCall) {
        if (problem instanceof Link.Gone) {
            return classify(requireNonNull(problem.getCause()), server, false);
        }
        String subject = "the MCP server " + server.name();
        String doubt = isCall ? "; the tool may have run" : "";
        Throwable cause = problem instanceof McpResponseLostException && problem.getCause() != null
                ? problem.getCause()
                : problem;
        String said =
                quote(Objects.toString(cause.getMessage(), cause.getClass().getSimpleName()), server);
        if (cause instanceof McpHttpStatusException http) {
            // Its own message has the URL, which may hold a secret.
            int status = http.statusCode();
            String reason = subject + " answered HTTP " + status
                    + (http.body().isBlank() ? "" : ": " + quote(http.body(), server))
                    + (status >= 500 ? doubt : "");
            return Statuses.failure(status, "", RetryAfter.in(http.headers(), Instant.now()), reason);
        } else if (cause instanceof McpException refusal) {
            String reason = subject + " answered with error " + refusal.error().code() + ": " + said;
            return isCall ? Answer.failed(Cause.ERROR, reason) : retryable(Cause.ERROR, reason);
        } else if (cause instanceof McpInvalidResultException || cause instanceof JsonException) {
            return retryable(Cause.INVALID, subject + " gave an unusable result: " + said + doubt);
        } else if (cause instanceof McpTransportException) {
            // The SDK's decoders throw it for nothing else.
            return Answer.failed(Cause.LIMIT, subject + " sent over " + Codec.MESSAGE_MAX + " bytes at once" + doubt);
        } else if (cause instanceof TimeoutException) {
            return retryable(Cause.TIMEOUT, subject + " gave no answer in time" + doubt);
        } else if (cause instanceof ConnectException) {
            return retryable(Cause.ERROR, "cannot connect to " + subject);
        } else if (problem instanceof IllegalArgumentException) {
            // The client refuses to send it, as when the tool is no longer listed.
            return Answer.failed(Cause.ERROR, subject + " was not asked: " + said);
        }
        return retryable(Cause.ERROR, "the exchange with " + subject + " broke off: " + said + doubt);
    }

    private static String quote(String text, ServerSettings server) {
        return Endpoint.excerpt(server.codec().cutFromError(text));
    }

    private static Answer retryable(Cause cause, String reason) {
        return Answer.retryable(cause, reason, Duration.ZERO);
    }
}
