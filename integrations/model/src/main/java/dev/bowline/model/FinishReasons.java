package dev.bowline.model;

import dev.bowline.core.Cause;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.json.JsonString;
import dev.bowline.membrane.Answer;
import dev.bowline.membrane.internal.http.Endpoint;
import java.time.Duration;
import java.util.Locale;
import java.util.Optional;

/** Decides from the reason why a model stopped whether its reply is complete. */
final class FinishReasons {
    static final Answer BROKE_OFF =
            Answer.retryable(Cause.ERROR, "the model's stream ended with no finish reason", Duration.ZERO);

    private FinishReasons() {}

    /**
     * The failure that a completion's choice stands for, if any. A server that has no such field cannot say, and is
     * believed. One that leaves it empty, as Ollama does when it gives up, says that the model did not finish.
     */
    static Optional<Answer> failure(Json choice, boolean hasCalls) {
        if (choice.path("finish_reason") instanceof JsonString reason) {
            return failure(reason.value(), hasCalls);
        }
        return choice instanceof JsonObject fields && fields.has("finish_reason")
                ? failure(choice.path("finish_reason").toString(), hasCalls)
                : Optional.empty();
    }

    /** @param hasCalls whether the reply calls tools, and is to an agent */
    static Optional<Answer> failure(String reason, boolean hasCalls) {
        // Gemini adds a detail: "content_filter: RECITATION".
        return switch (reason.split(":", 2)[0].toLowerCase(Locale.ROOT)) {
            // Beside OpenAI's word, those of Together, TGI, and gateways that pass on Anthropic's or Cohere's.
            case "stop", "eos", "eos_token", "stop_sequence", "end_turn", "complete" -> Optional.empty();
            case "length", "model_length", "max_tokens", "model_context_window_exceeded" ->
                Optional.of(Answer.failed(Cause.LIMIT, "the model's reply was cut off at its token limit"));
            case "content_filter", "refusal", "safety", "recitation", "prohibited_content", "blocklist", "spii" ->
                Optional.of(Failures.REFUSED);
            case "tool_calls", "function_call", "tool_use", "tool_execution" ->
                hasCalls
                        ? Optional.empty()
                        : Optional.of(Reply.unusable("the model called a tool, but named none that it was offered"));
            default ->
                Optional.of(Answer.retryable(
                        Cause.ERROR,
                        "the model did not finish: its finish reason is \"" + Endpoint.excerpt(reason) + "\"",
                        Duration.ZERO));
        };
    }
}
