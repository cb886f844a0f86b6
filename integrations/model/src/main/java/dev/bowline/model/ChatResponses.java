package dev.bowline.model;

import static java.util.Objects.requireNonNullElse;

import dev.bowline.core.json.JsonObject;
import dev.bowline.membrane.Answer;
import dev.bowline.membrane.Chat;
import dev.bowline.membrane.internal.http.HttpReply;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.model.chat.response.ChatResponse;
import dev.langchain4j.model.openai.OpenAiChatResponseMetadata;
import dev.langchain4j.model.output.TokenUsage;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads LangChain4j's responses. */
final class ChatResponses {
    private ChatResponses() {}

    static Answer read(ChatResponse response, Exchange exchange, boolean wasStreamed) {
        TokenUsage usage = response.tokenUsage();
        if (usage != null) {
            exchange.used(Exchange.Usage.of(
                    requireNonNullElse(usage.inputTokenCount(), 0),
                    requireNonNullElse(usage.outputTokenCount(), 0),
                    requireNonNullElse(usage.totalTokenCount(), 0)));
        }
        AiMessage message = response.aiMessage();
        List<Chat.Call> calls = message.toolExecutionRequests().stream()
                .map(call -> Reply.call(text(call.id()), text(call.name()), text(call.arguments())))
                .toList();
        // Providers want reasoning back only where there are tools.
        JsonObject echo = exchange.prompt().tools().isEmpty() ? JsonObject.EMPTY : echo(message);
        return unfinished(response, exchange.isChat() && !calls.isEmpty(), wasStreamed)
                .orElseGet(
                        () -> exchange.answer(new Reply(text(message.text()), text(message.thinking()), calls, echo)));
    }

    /** LangChain4j's OpenAI models drop a finish reason that they do not know, but keep the server's reply. */
    private static Optional<Answer> unfinished(ChatResponse response, boolean hasCalls, boolean wasStreamed) {
        OpenAiChatResponseMetadata openAi = response.metadata() instanceof OpenAiChatResponseMetadata own ? own : null;
        if (response.finishReason() != null) {
            return FinishReasons.failure(response.finishReason().name(), hasCalls);
        } else if (wasStreamed) {
            return Optional.ofNullable(openAi).map(OpenAiChatResponseMetadata::rawServerSentEvents).stream()
                    .flatMap(List::stream)
                    .flatMap(event -> HttpReply.parse(event.data()).stream())
                    .map(chunk -> Completions.text(Completions.choice(chunk).path("finish_reason")))
                    .filter(reason -> !reason.isEmpty())
                    .findFirst()
                    .map(reason -> FinishReasons.failure(reason, hasCalls))
                    .orElse(Optional.of(FinishReasons.BROKE_OFF));
        }
        return Optional.ofNullable(openAi)
                .map(OpenAiChatResponseMetadata::rawHttpResponse)
                .flatMap(raw -> HttpReply.parse(raw.body()))
                .flatMap(body -> FinishReasons.failure(Completions.choice(body), hasCalls));
    }

    private static JsonObject echo(AiMessage message) {
        JsonObject.Builder attributes = JsonObject.builder();
        message.attributes().forEach((name, value) -> attributes.putIfPresent(name, isPlain(value) ? value : null));
        return JsonObject.builder()
                .putIfPresent("thinking", message.thinking())
                .putIfPresent("attributes", attributes.size() == 0 ? null : attributes.build())
                .build();
    }

    /** Whether it would come back from JSON as the type that it has. Signatures do; images do not. */
    private static boolean isPlain(@Nullable Object value) {
        if (value instanceof List<?> items) {
            return items.stream().allMatch(ChatResponses::isPlain);
        } else if (value instanceof Map<?, ?> fields) {
            return fields.entrySet().stream()
                    .allMatch(field -> field.getKey() instanceof String && isPlain(field.getValue()));
        }
        return value instanceof String || value instanceof Boolean;
    }

    private static String text(@Nullable String text) {
        return requireNonNullElse(text, "");
    }
}
