package dev.bowline.model;

import static java.util.Objects.requireNonNullElse;

import dev.bowline.core.Cause;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonNumber;
import dev.bowline.core.json.JsonString;
import dev.bowline.membrane.Answer;
import dev.bowline.membrane.Request;
import dev.bowline.membrane.internal.http.Endpoint;
import dev.bowline.membrane.internal.http.HttpReply;
import dev.langchain4j.model.chat.response.ChatResponse;
import dev.langchain4j.model.openai.OpenAiChatResponseMetadata;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Turns a model's reply into a controller's answer. */
final class Reply {
    private Reply() {}

    static Answer read(ChatResponse response, Request request) {
        Optional<Answer> unfinished = unfinished(response);
        if (unfinished.isPresent()) {
            return unfinished.get();
        }
        boolean wantsJson = Prompt.schemaFor(request)
                .filter(schema -> !schema.path("type").equals(Json.of("string")))
                .isPresent();
        Thought thought = Thought.in(requireNonNullElse(response.aiMessage().text(), ""), wantsJson);
        if (thought.answer().isEmpty()) {
            return unusable("the model gave no answer");
        }
        String reasoning = requireNonNullElse(response.aiMessage().thinking(), "") + "\n" + thought.reasoning();
        Answer answer = answer(thought.answer(), request);
        return answer instanceof Answer.Result result && !reasoning.isBlank()
                ? result.withReasoning(reasoning.strip())
                : answer;
    }

    /** LangChain4j's OpenAI model drops a finish reason that it does not know, but keeps the server's reply. */
    private static Optional<Answer> unfinished(ChatResponse response) {
        if (response.finishReason() != null) {
            return FinishReasons.failure(response.finishReason().name());
        } else if (response.metadata() instanceof OpenAiChatResponseMetadata openAi
                && openAi.rawHttpResponse() != null) {
            return HttpReply.parse(openAi.rawHttpResponse().body())
                    .map(Completions::choice)
                    .flatMap(FinishReasons::failure);
        }
        return Optional.empty();
    }

    private static Answer answer(String text, Request request) {
        Optional<Json> schema = Prompt.schemaFor(request);
        if (schema.isEmpty()) {
            return Answer.result(text);
        }
        Json type = schema.get().path("type");
        if (type.equals(Json.of("string"))) {
            return Answer.result(
                    HttpReply.parse(text).filter(JsonString.class::isInstance).orElse(Json.of(text)));
        }
        List<Json> found = JsonInText.find(text, type);
        if (found.size() != 1) {
            String count = found.isEmpty() ? "no JSON value" : "several JSON values";
            return unusable("the model's reply holds " + count + ": " + Endpoint.excerpt(text));
        }
        return request.isInference() ? inference(found.get(0)) : Answer.result(found.get(0));
    }

    private static Answer inference(Json value) {
        if (value.path("state") instanceof JsonString state
                && value.path("grade") instanceof JsonNumber grade
                && grade.asDouble() >= 0
                && grade.asDouble() <= 1) {
            return Answer.inference(state.value(), grade.asDouble());
        }
        return unusable("the model gave no state with a grade from 0 to 1: " + Endpoint.excerpt(value.toString()));
    }

    /** A model may well do better when asked again. */
    static Answer unusable(String reason) {
        return Answer.retryable(Cause.INVALID, reason, Duration.ZERO);
    }
}
