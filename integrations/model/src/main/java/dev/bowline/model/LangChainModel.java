package dev.bowline.model;

import static dev.langchain4j.model.chat.Capability.RESPONSE_FORMAT_JSON_SCHEMA;
import static java.util.Objects.requireNonNull;

import dev.bowline.membrane.Answer;
import dev.bowline.membrane.ControllerContext;
import dev.bowline.membrane.internal.http.Cancellation;
import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.model.chat.StreamingChatModel;
import dev.langchain4j.model.chat.request.ChatRequestParameters;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.FutureTask;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** The host's own model, which is called on the machine's blocking threads. */
final class LangChainModel implements Model {
    private final @Nullable ChatRequestParameters defaults;

    /** Completes the answer, at once or later. It may block. */
    private final BiConsumer<Exchange, CompletableFuture<Answer>> call;

    private volatile @Nullable Executor blocking;

    private LangChainModel(
            @Nullable ChatRequestParameters defaults, BiConsumer<Exchange, CompletableFuture<Answer>> call) {
        this.defaults = defaults;
        this.call = call;
    }

    static Model of(ChatModel model) {
        boolean takesSchema = model.supportedCapabilities().contains(RESPONSE_FORMAT_JSON_SCHEMA);
        return new LangChainModel(
                model.defaultRequestParameters(),
                (exchange, answer) -> answer.complete(ChatResponses.read(
                        model.chat(ChatRequests.of(exchange.prompt(), takesSchema)), exchange, false)));
    }

    static Model of(StreamingChatModel model) {
        boolean takesSchema = model.supportedCapabilities().contains(RESPONSE_FORMAT_JSON_SCHEMA);
        return new LangChainModel(
                model.defaultRequestParameters(),
                (exchange, answer) -> model.chat(
                        ChatRequests.of(exchange.prompt(), takesSchema), new StreamHandler(exchange, answer)));
    }

    @Override
    public Optional<String> name() {
        return Optional.ofNullable(defaults).map(ChatRequestParameters::modelName);
    }

    @Override
    public void start(ControllerContext context) {
        blocking = context.blocking();
    }

    @Override
    public CompletableFuture<Answer> ask(Exchange exchange) {
        CompletableFuture<Answer> answer = new CompletableFuture<>();
        FutureTask<Boolean> task = new FutureTask<>(
                () -> {
                    try {
                        call.accept(exchange, answer);
                    } catch (RuntimeException problem) {
                        answer.complete(Failures.classify(problem));
                    } catch (Throwable problem) {
                        answer.completeExceptionally(problem);
                    }
                },
                true);
        requireNonNull(blocking).execute(task);
        return Cancellation.cancelling(task, answer);
    }
}
