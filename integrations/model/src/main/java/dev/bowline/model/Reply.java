package dev.bowline.model;

import dev.bowline.core.Cause;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonNumber;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.json.JsonString;
import dev.bowline.membrane.Answer;
import dev.bowline.membrane.Chat;
import dev.bowline.membrane.Request;
import dev.bowline.membrane.internal.http.Endpoint;
import dev.bowline.membrane.internal.http.HttpReply;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * What a model said in a reply that it finished, and the controller's answer that this comes to.
 *
 * @param echo what the provider wants back with this message; empty if nothing
 */
record Reply(String text, String reasoning, List<Chat.Call> calls, JsonObject echo) {

    /** A call whose arguments are as the model wrote them. Those that are no JSON object stay text. */
    static Chat.Call call(String id, String name, String arguments) {
        Json args = arguments.isBlank() || arguments.strip().equals("null")
                ? JsonObject.EMPTY
                : HttpReply.parse(arguments)
                        .filter(JsonObject.class::isInstance)
                        .orElse(Json.of(arguments));
        return new Chat.Call(id, name, args);
    }

    Thought thought(Request request) {
        boolean wantsJson = Prompt.schemaFor(request)
                .filter(schema -> !schema.path("type").equals(Json.of("string")))
                .isPresent();
        return Thought.in(text, wantsJson);
    }

    Answer answer(Request request) {
        Thought thought = thought(request);
        Answer answer = request.isChat() && !calls.isEmpty()
                ? Answer.result(JsonObject.builder()
                        .put("calls", calls.stream().map(Chat.Call::toJson).toList())
                        .putIfPresent("text", thought.answer().isEmpty() ? null : thought.answer())
                        .build())
                : answer(thought.answer(), request);
        if (!(answer instanceof Answer.Result result)) {
            return answer;
        }
        Json value = result.value();
        if (request.isChat()) {
            JsonObject said = calls.isEmpty() ? JsonObject.of("answer", value) : value.asObject();
            value = echo.isEmpty() ? said : said.with("echo", echo);
        }
        String thoughts = (reasoning + "\n" + thought.reasoning()).strip();
        return new Answer.Result(value, thoughts.isEmpty() ? null : thoughts);
    }

    private static Answer answer(String text, Request request) {
        Optional<Json> schema = Prompt.schemaFor(request);
        if (text.isEmpty()) {
            return unusable("the model gave no answer");
        } else if (schema.isEmpty()) {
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
        return Prompt.isGrading(request) ? inference(found.get(0)) : Answer.result(found.get(0));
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
