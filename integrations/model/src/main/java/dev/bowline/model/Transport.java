package dev.bowline.model;

import dev.bowline.membrane.Stages;
import dev.bowline.membrane.internal.http.Endpoint;
import dev.langchain4j.http.client.HttpClient;
import dev.langchain4j.http.client.HttpClientBuilder;
import dev.langchain4j.http.client.HttpRequest;
import dev.langchain4j.http.client.SuccessfulHttpResponse;
import dev.langchain4j.http.client.sse.ServerSentEventListener;
import dev.langchain4j.http.client.sse.ServerSentEventParser;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/**
 * Sends LangChain4j's requests through an {@link Endpoint}. Its own client drops the headers of a failure, and with them
 * {@code Retry-After}; this way it also never holds the key. Its timeouts are ignored, because the membrane has one.
 */
final class Transport implements HttpClient, HttpClientBuilder {
    private final Endpoint endpoint;

    Transport(Endpoint endpoint) {
        this.endpoint = endpoint;
    }

    @Override
    public SuccessfulHttpResponse execute(HttpRequest request) {
        CompletableFuture<String> reply = endpoint.post(
                request.body(), Map.of(), received -> Completions.plain(received, endpoint), abandoned -> {});
        try {
            return SuccessfulHttpResponse.builder()
                    .statusCode(200)
                    .body(reply.get())
                    .build();
        } catch (ExecutionException e) {
            throw new CompletionException(Stages.causeOf(e));
        } catch (InterruptedException e) {
            reply.cancel(true);
            Thread.currentThread().interrupt();
            throw new CancellationException("the answer is no longer wanted");
        }
    }

    @Override
    public void execute(HttpRequest request, ServerSentEventParser parser, ServerSentEventListener listener) {
        throw new UnsupportedOperationException("replies are not streamed");
    }

    @Override
    public HttpClient build() {
        return this;
    }

    @Override
    public @Nullable Duration connectTimeout() {
        return null;
    }

    @Override
    public HttpClientBuilder connectTimeout(Duration ignored) {
        return this;
    }

    @Override
    public @Nullable Duration readTimeout() {
        return null;
    }

    @Override
    public HttpClientBuilder readTimeout(Duration ignored) {
        return this;
    }
}
