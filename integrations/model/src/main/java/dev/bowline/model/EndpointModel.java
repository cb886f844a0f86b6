package dev.bowline.model;

import dev.bowline.core.Cause;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonNull;
import dev.bowline.core.json.JsonObject;
import dev.bowline.membrane.Answer;
import dev.bowline.membrane.ControllerContext;
import dev.bowline.membrane.internal.http.Cancellation;
import dev.bowline.membrane.internal.http.ClassifiedFailure;
import dev.bowline.membrane.internal.http.Endpoint;
import dev.bowline.membrane.internal.http.HttpReply;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Function;

/**
 * A model behind an OpenAI-style endpoint. A call holds no thread. LangChain4j's client for these is not used, because it
 * drops {@code Retry-After}, parts of tools' schemas and the signatures that providers want back, and keeps every event of a stream.
 */
final class EndpointModel implements Model {
    private final Endpoint endpoint;
    private final CompletionRequests requests;
    private final boolean streams;

    /** Mistral refuses to be asked for a stream's usage, and gives it unasked. */
    private volatile boolean knowsStreamOptions = true;

    EndpointModel(Endpoint endpoint, CompletionRequests requests, boolean streams) {
        this.endpoint = endpoint;
        this.requests = requests;
        this.streams = streams;
    }

    @Override
    public Optional<String> name() {
        return Optional.ofNullable(requests.options().text("model"));
    }

    @Override
    public void start(ControllerContext context) {
        endpoint.traceWith(context.tracing());
    }

    @Override
    public CompletableFuture<Answer> ask(Exchange exchange) {
        boolean isStream = streams && exchange.isChat();
        boolean asksUsage = isStream && knowsStreamOptions;
        JsonObject body = requests.body(exchange.prompt()).toBuilder()
                .put("stream", isStream)
                .putIfPresent("stream_options", asksUsage ? JsonObject.of("include_usage", true) : null)
                .build();
        CompletableFuture<Answer> answer = endpoint.post(
                body.toString(),
                Map.of(),
                new CompletionChunks(exchange::wrote),
                reply -> asksUsage && refusesStreamOptions(reply) ? withoutStreamOptions() : read(reply, exchange),
                abandoned -> abandoned.json().flatMap(Completions::usage).ifPresent(exchange::used));
        return Cancellation.handle(
                answer,
                Function.identity(),
                problem -> ClassifiedFailure.in(problem).orElseThrow(() -> new CompletionException(problem)));
    }

    /** An error that quotes the whole request has the word too. */
    private static boolean refusesStreamOptions(HttpReply reply) {
        return (reply.status() == 400 || reply.status() == 422)
                && reply.text().contains("stream_options")
                && !reply.text().contains("messages");
    }

    private Answer withoutStreamOptions() {
        knowsStreamOptions = false;
        return Answer.retryable(Cause.ERROR, "the server refuses stream_options, which is now left out", Duration.ZERO);
    }

    private Answer read(HttpReply reply, Exchange exchange) {
        Json body = reply.json().orElse(JsonNull.NULL);
        Completions.usage(body).ifPresent(exchange::used);
        // Providers want reasoning back only where there are tools.
        JsonObject echo = exchange.prompt().tools().isEmpty() ? JsonObject.EMPTY : requests.own(Completions.echo(body));
        return Completions.failure(reply, body, endpoint, exchange.isChat())
                .orElseGet(() -> exchange.answer(Completions.reply(body, echo)));
    }
}
