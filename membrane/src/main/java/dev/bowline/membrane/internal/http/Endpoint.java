package dev.bowline.membrane.internal.http;

import dev.bowline.core.Cause;
import dev.bowline.core.HeapShare;
import dev.bowline.membrane.Answer;
import dev.bowline.membrane.Stages;
import dev.bowline.membrane.Tracing;
import io.micrometer.observation.Observation;
import java.io.IOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpHeaders;
import java.net.http.HttpRequest;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A URL that takes JSON by POST. It sends once and sets no timeout, since the membrane owns both. The URL's path and
 * query may hold a secret, so no reason quotes them.
 */
public final class Endpoint {
    private static final int EXCERPT_MAX = 500;

    /** Made on first use. Some local model servers mishandle the upgrade to HTTP/2. */
    private static final class Shared {
        static final HttpClient CLIENT = HttpClient.newBuilder()
                .version(HttpClient.Version.HTTP_1_1)
                .followRedirects(HttpClient.Redirect.NEVER)
                .build();
        static final ReplyBudget BUDGET = new ReplyBudget(HeapShare.REPLIES.bytes());
    }

    private final URI url;
    private final Credential credential;
    private volatile Tracing tracing = Tracing.OFF;

    public Endpoint(URI url, Credential credential) {
        this.url = requireUsable(url);
        this.credential = credential;
    }

    /** From now on each post is a span, and carries its trace in its headers. */
    public void traceWith(Tracing machine) {
        tracing = machine;
    }

    static URI requireUsable(URI url) {
        if (url.getHost() == null || !String.valueOf(url.getScheme()).matches("(?i)https?") || url.getPort() > 65_535) {
            throw new IllegalArgumentException("the URL must start with http:// or https:// and a valid host and port");
        } else if (url.getUserInfo() != null) {
            throw new IllegalArgumentException("the URL must hold no user or password");
        }
        return url;
    }

    /**
     * What {@code read} makes of the reply. With no reply it fails with a {@link ClassifiedFailure}. Cancelling it hangs
     * up, and gives {@code abandoned} as much of a reply as had come.
     */
    public <T> CompletableFuture<T> post(
            String json, Map<String, String> headers, Function<HttpReply, T> read, Consumer<HttpReply> abandoned) {
        return post(json, headers, null, read, abandoned);
    }

    /** As the other {@code post}. If the server replies with a stream, the reply's text is what {@code events} makes of it. */
    // The stage that is dropped only repeats the result.
    @SuppressWarnings("FutureReturnValueIgnored")
    public <T> CompletableFuture<T> post(
            String json,
            Map<String, String> headers,
            @Nullable EventReader events,
            Function<HttpReply, T> read,
            Consumer<HttpReply> abandoned) {
        HttpRequest.Builder request = HttpRequest.newBuilder(url)
                .POST(HttpRequest.BodyPublishers.ofString(json))
                .header("Content-Type", "application/json")
                .header("Accept", "application/json, */*;q=0.5")
                .header("Accept-Encoding", "identity");
        headers.forEach(request::header);
        try {
            credential.header().ifPresent(header -> request.header("Authorization", header));
        } catch (ClassifiedFailure classified) {
            return CompletableFuture.failedFuture(classified);
        }
        Observation call = tracing.call("bowline.http", request::setHeader)
                .contextualName("POST")
                .lowCardinalityKeyValue("status", "0")
                .lowCardinalityKeyValue("server.address", url.getHost())
                .start();
        IncomingReply incoming = new IncomingReply(Shared.BUDGET, this, credential, events);
        CompletableFuture<T> result = Cancellation.handle(
                Shared.CLIENT.sendAsync(request.build(), incoming),
                response -> read.apply(incoming.soFar().orElseThrow()),
                problem -> read.apply(incoming.soFar().orElseGet(() -> noContent(problem))));
        result.whenComplete((value, problem) -> {
            incoming.release();
            if (result.isCancelled()) {
                incoming.soFar().ifPresent(abandoned);
            }
            call.lowCardinalityKeyValue("status", String.valueOf(incoming.status()))
                    .stop();
        });
        return result;
    }

    /** The JDK's client throws on a 204 that states a length, so its status shows only in what was thrown. */
    private HttpReply noContent(Throwable problem) {
        Throwable cause = Stages.causeOf(problem);
        boolean isNoContent = "unexpected content length header with 204 response".equals(cause.getMessage())
                || (cause instanceof NumberFormatException
                        && Stream.of(cause.getStackTrace())
                                .anyMatch(frame -> frame.getMethodName().equals("bodyIsPresent")));
        if (!isNoContent) {
            throw new ClassifiedFailure(transportFailure(cause));
        }
        return new HttpReply(204, HttpHeaders.of(Map.of(), (name, value) -> true), "", null);
    }

    /** What a reply with a failing status means. */
    public Answer failure(HttpReply reply) {
        // A body that broke off may end in a part of the credential.
        return failure(reply, reply.status(), reply.loss() == null ? reply.text() : "");
    }

    /** What an error means that came under a status of success. */
    public Answer failure(HttpReply reply, ServerError error) {
        return error.rejectsCredential() ? rejected(reply) : failure(reply, error.status(), error.toString());
    }

    /** The defect of a rejected credential. The body is dropped: servers quote parts of the key that they reject. */
    public Answer rejected(HttpReply reply) {
        return credential.rejected(reply.status());
    }

    private Answer failure(HttpReply reply, int status, String body) {
        if (status == 401) {
            return rejected(reply);
        }
        String reason = "HTTP " + reply.status() + (body.isBlank() ? "" : ": " + quote(body));
        return Statuses.failure(status, body, RetryAfter.in(reply.headers(), Instant.now()), reason);
    }

    /** An excerpt of a server's text that is fit for a failure's reason. */
    public String quote(String text) {
        return excerpt(credential.cutFromError(text));
    }

    private Answer transportFailure(Throwable problem) {
        String server = url.getHost() + (url.getPort() < 0 ? "" : ":" + url.getPort());
        Throwable cause = ExceptionChain.find(problem, IOException.class)
                .map(Throwable.class::cast)
                .orElse(problem);
        String reason = cause instanceof ConnectException
                ? "cannot connect to " + server
                : "the exchange with " + server + " broke off: " + quote(cause.toString());
        return Answer.retryable(Cause.ERROR, reason, Duration.ZERO);
    }

    /** The start of a server's text, on one line. */
    public static String excerpt(String text) {
        boolean isLong = text.codePointCount(0, text.length()) > EXCERPT_MAX;
        String start = isLong ? text.substring(0, text.offsetByCodePoints(0, EXCERPT_MAX)) + "..." : text;
        return start.replaceAll("[\\s\\p{Cc}]+", " ").strip();
    }
}
