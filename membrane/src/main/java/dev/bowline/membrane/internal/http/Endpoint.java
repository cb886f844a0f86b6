package dev.bowline.membrane.internal.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.bowline.core.Cause;
import dev.bowline.membrane.Answer;
import java.io.IOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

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
    }

    private final URI url;
    private final Credential credential;

    public Endpoint(URI url, Credential credential) {
        this.url = requireUsable(url);
        this.credential = credential;
    }

    static URI requireUsable(URI url) {
        if (url.getHost() == null || !String.valueOf(url.getScheme()).matches("(?i)https?") || url.getPort() > 65_535) {
            throw new IllegalArgumentException("the URL must start with http:// or https:// and a valid host and port");
        } else if (url.getUserInfo() != null) {
            throw new IllegalArgumentException("the URL must hold no user or password");
        }
        return url;
    }

    /** The text of a 2xx reply. Anything else fails with a {@link ClassifiedFailure}. Cancelling it hangs up. */
    public CompletableFuture<String> post(String json, Map<String, String> headers) {
        HttpRequest.Builder request = HttpRequest.newBuilder(url)
                .POST(HttpRequest.BodyPublishers.ofString(json))
                .header("Content-Type", "application/json")
                .header("Accept", "application/json");
        headers.forEach(request::header);
        try {
            credential.header().ifPresent(header -> request.header("Authorization", header));
        } catch (ClassifiedFailure classified) {
            return CompletableFuture.failedFuture(classified);
        }
        var exchange = Shared.CLIENT.sendAsync(request.build(), head -> new BoundedBody());
        return Cancellation.handle(exchange, this::text, problem -> {
            throw new ClassifiedFailure(ClassifiedFailure.in(problem).orElseGet(() -> transportFailure(problem)));
        });
    }

    private String text(HttpResponse<byte[]> response) {
        int status = response.statusCode();
        if (status == 401) {
            // Its body is dropped: servers quote parts of the key that they reject.
            throw new ClassifiedFailure(credential.rejected());
        } else if (status / 100 != 2) {
            String body = credential.cutFromError(new String(response.body(), UTF_8));
            String reason = "HTTP " + status + (body.isBlank() ? "" : ": " + excerpt(body));
            throw new ClassifiedFailure(
                    Statuses.failure(status, body, Statuses.retryAfter(response.headers(), Instant.now()), reason));
        }
        try {
            String text =
                    UTF_8.newDecoder().decode(ByteBuffer.wrap(response.body())).toString();
            return credential.cutFromResult(text.startsWith("\uFEFF") ? text.substring(1) : text);
        } catch (CharacterCodingException e) {
            throw new ClassifiedFailure(Answer.retryable(Cause.INVALID, "the reply is not UTF-8 text", Duration.ZERO));
        }
    }

    private Answer transportFailure(Throwable problem) {
        String server = url.getHost() + (url.getPort() < 0 ? "" : ":" + url.getPort());
        Throwable cause = ExceptionChain.find(problem, IOException.class)
                .map(Throwable.class::cast)
                .orElse(problem);
        String reason = cause instanceof ConnectException
                ? "cannot connect to " + server
                : "the exchange with " + server + " broke off: " + excerpt(credential.cutFromError(cause.toString()));
        return Answer.retryable(Cause.ERROR, reason, Duration.ZERO);
    }

    /** The start of a server's text, on one line. */
    public static String excerpt(String text) {
        boolean isLong = text.codePointCount(0, text.length()) > EXCERPT_MAX;
        String start = isLong ? text.substring(0, text.offsetByCodePoints(0, EXCERPT_MAX)) + "..." : text;
        return start.replaceAll("[\\s\\p{Cc}]+", " ").strip();
    }
}
