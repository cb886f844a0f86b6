package dev.bowline.membrane;

import com.typesafe.config.Config;
import dev.bowline.core.Cause;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonException;
import dev.bowline.core.json.JsonObject;
import dev.bowline.membrane.internal.http.Cancellation;
import dev.bowline.membrane.internal.http.ClassifiedFailure;
import dev.bowline.membrane.internal.http.Credential;
import dev.bowline.membrane.internal.http.Endpoint;
import dev.bowline.membrane.internal.http.EndpointSettings;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Answers the instructions whose {@code via} is its name by posting them to a URL. The body is the request's data with
 * its {@code key}, and the JSON of a 2xx reply is the result.
 *
 * <p>Every send of one request has the same body and {@code Idempotency-Key} header. By default a request is sent up to
 * four times, so a server with side effects must honour that header, or the controller must be set to at-most-once.
 */
public final class HttpController implements Controller {
    private static final Policy POLICY = Policy.DEFAULT
            .withTimeout(Duration.ofSeconds(30))
            .withInFlightMax(16)
            .withRetries(3);

    private final String name;
    private final Endpoint endpoint;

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
    public CompletionStage<Answer> discharge(Request request) {
        JsonObject body = JsonObject.builder()
                .put("key", request.key())
                .putAll(request.data())
                .build();
        return Cancellation.handle(
                endpoint.post(body.toString(), Map.of("Idempotency-Key", request.idempotencyKey())),
                HttpController::result,
                problem -> ClassifiedFailure.in(problem).orElseThrow(() -> new CompletionException(problem)));
    }

    private static Answer result(String reply) {
        try {
            return Answer.result(reply.isBlank() ? null : Json.parse(reply));
        } catch (JsonException e) {
            return Answer.retryable(Cause.INVALID, "the reply is not JSON: " + Endpoint.excerpt(reply), Duration.ZERO);
        }
    }
}
