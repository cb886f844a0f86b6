package dev.bowline.membrane;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.typesafe.config.Config;
import dev.bowline.core.Cause;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.json.JsonString;
import dev.bowline.membrane.internal.http.Cancellation;
import dev.bowline.membrane.internal.http.ClassifiedFailure;
import dev.bowline.membrane.internal.http.Credential;
import dev.bowline.membrane.internal.http.Endpoint;
import dev.bowline.membrane.internal.http.EndpointSettings;
import dev.bowline.membrane.internal.http.HttpReply;
import dev.bowline.membrane.internal.http.RetryAfter;
import dev.bowline.membrane.internal.http.Statuses;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Answers the instructions whose {@code via} is its name by posting them to a URL. The body is the request's data with
 * its {@code key}. A 2xx or 303 says that the work is done, so it is never sent again, and its JSON or text is the result.
 *
 * <p>Every send of one request has the same body and {@code Idempotency-Key} header. By default a request is sent up to
 * eight times, so a server with side effects must honour that header, or the controller must be set to at-most-once.
 */
public final class HttpController implements Controller {
    private static final Policy POLICY = Policy.DEFAULT
            .withTimeout(Duration.ofSeconds(30))
            .withInFlightMax(16)
            .withRetries(Statuses.RETRIES)
            .withRetryInvalid(false);

    private static final int ABANDONED_MAX = 1000;
    private static final int ABANDONED_FOOTPRINT_MAX = 4096;

    private final String name;
    private final Endpoint endpoint;

    /** By idempotency key, the answers of sends that timed out after a status of success. A retry gets that answer. */
    private final Cache<String, Answer> abandoned =
            CacheBuilder.newBuilder().maximumSize(ABANDONED_MAX).build();

    private HttpController(String name, Endpoint endpoint) {
        this.name = EndpointSettings.requireViaName(name);
        this.endpoint = endpoint;
    }

    /**
     * A controller that sends no credential.
     *
     * @throws IllegalArgumentException if the name is blank or {@code caller}, or the URL is not plain HTTP or HTTPS
     */
    public static HttpController of(String name, URI url) {
        return new HttpController(name, new Endpoint(url, Credential.NONE));
    }

    /**
     * One controller for each entry {@code http.<name> { url, token-env }} of the {@code bowline} section.
     *
     * @throws com.typesafe.config.ConfigException if an entry is wrong
     */
    public static List<Controller> fromSettings(Config bowline) {
        return fromSettings(bowline, System::getenv);
    }

    static List<Controller> fromSettings(Config bowline, Function<String, @Nullable String> environment) {
        return EndpointSettings.in(bowline, "http", List.of("url", "token-env")).stream()
                .<Controller>map(entry -> new HttpController(
                        entry.name(), new Endpoint(entry.url(), entry.credential("token-env", environment))))
                .toList();
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public boolean claims(Request request) {
        return request.via().filter(name::equals).isPresent();
    }

    @Override
    public Policy policy() {
        return POLICY;
    }

    @Override
    public void start(ControllerContext context) {
        endpoint.traceWith(context.tracing());
    }

    @Override
    public CompletionStage<Answer> discharge(Request request) {
        String idempotencyKey = request.idempotencyKey();
        Answer known = abandoned.asMap().remove(idempotencyKey);
        if (known != null) {
            return CompletableFuture.completedFuture(known);
        }
        JsonObject body = JsonObject.builder()
                .put("key", request.key())
                .putAll(request.data())
                .build();
        CompletableFuture<Answer> answer = endpoint.post(
                body.toString(),
                Map.of("Idempotency-Key", idempotencyKey),
                reply -> isDone(reply) ? result(reply, request) : failure(reply),
                reply -> remember(reply, request));
        return Cancellation.handle(
                answer,
                Function.identity(),
                problem -> ClassifiedFailure.in(problem).orElseThrow(() -> new CompletionException(problem)));
    }

    private void remember(HttpReply reply, Request request) {
        if (isDone(reply)) {
            Answer answer = result(reply, request);
            boolean isLarge =
                    answer instanceof Answer.Result result && result.value().footprint() > ABANDONED_FOOTPRINT_MAX;
            abandoned.put(
                    request.idempotencyKey(),
                    isLarge ? lost(reply, Answer.failed(Cause.INVALID, "the reply never ended")) : answer);
        }
    }

    private static Answer lost(HttpReply reply, Answer.Failed loss) {
        return Answer.failed(
                loss.cause(), "the service did the work (HTTP " + reply.status() + "), but " + loss.reason());
    }

    private static boolean isDone(HttpReply reply) {
        return reply.status() / 100 == 2 || reply.status() == 303;
    }

    /** Many servers call their JSON plain text, so only a schema that wants a string keeps such a body from being parsed. */
    private static Answer result(HttpReply reply, Request request) {
        boolean wantsText = request.schema()
                        .orElse(JsonObject.EMPTY)
                        .path("type")
                        .equals(Json.of("string"))
                && !reply.headers().firstValue("Content-Type").orElse("").matches("(?i).*json.*");
        Optional<Json> json = reply.json().filter(value -> !wantsText || value instanceof JsonString);
        Answer.Failed loss = reply.loss();
        if (json.isPresent()) {
            return Answer.result(json.get());
        } else if (loss != null) {
            return lost(reply, loss);
        }
        return Answer.result(reply.text().isBlank() ? null : reply.text());
    }

    private Answer failure(HttpReply reply) {
        Answer answer = endpoint.failure(reply);
        if (reply.status() == 409 && answer instanceof Answer.Failed conflict) {
            // The policy gives up on a wait that is too long.
            Duration wait = RetryAfter.in(reply.headers(), Instant.now()).orElse(Duration.ZERO);
            return Answer.retryable(
                    Cause.ERROR, "an earlier send may still be in progress; " + conflict.reason(), wait);
        }
        return answer;
    }
}
