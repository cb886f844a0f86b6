package dev.bowline.model;

import static java.util.Objects.requireNonNullElse;

import dev.bowline.core.Cause;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonNumber;
import dev.bowline.core.json.JsonString;
import dev.bowline.membrane.Answer;
import dev.bowline.membrane.Request;
import dev.bowline.membrane.internal.http.Endpoint;
import dev.langchain4j.model.chat.response.ChatResponse;
import dev.langchain4j.model.output.FinishReason;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Turns a model's reply into a controller's answer. */
final class Reply {
    private static final String THINK = "<think>";

    /** Some chat templates write the opening tag themselves. A line break cannot be within a JSON string. */
    private static final Pattern THOUGHT = Pattern.compile("(?s)<think>(.*?)</think>|(.*?)\n</think>");

    private Reply() {}

    static Answer read(ChatResponse response, Request request) {
        if (response.finishReason() == FinishReason.LENGTH) {
            return Answer.failed(Cause.LIMIT, "the model's reply was cut off at its token limit");
        } else if (response.finishReason() == FinishReason.CONTENT_FILTER) {
            return Failures.REFUSED;
        }
        String text = requireNonNullElse(response.aiMessage().text(), "").strip();
        String reasoning = requireNonNullElse(response.aiMessage().thinking(), "");
        Matcher thought = THOUGHT.matcher(text);
        if (thought.lookingAt()) {
            reasoning += "\n" + requireNonNullElse(thought.group(1), thought.group(2));
            text = text.substring(thought.end()).strip();
        }
        if (text.isEmpty() || text.startsWith(THINK)) {
            return unusable("the model gave no answer");
        }
        Answer answer = answer(text, request);
        return answer instanceof Answer.Result result && !reasoning.isBlank()
                ? result.withReasoning(reasoning.strip())
                : answer;
    }

    private static Answer answer(String text, Request request) {
        Optional<Json> schema = Prompt.schemaFor(request);
        if (schema.isEmpty()) {
            return Answer.result(text);
        }
        Json type = schema.get().path("type");
        if (type.equals(Json.of("string"))) {
            return Answer.result(
                    JsonInText.whole(text).filter(JsonString.class::isInstance).orElse(Json.of(text)));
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
    private static Answer unusable(String reason) {
        return Answer.retryable(Cause.INVALID, reason, Duration.ZERO);
    }
}
