package dev.bowline.core.internal.agent;

import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.json.JsonString;
import java.util.List;

/** The messages of a conversation, as clews and requests hold them. */
final class Messages {

    /** The most characters of a tool's result that the model is given. */
    static final int RESULT_LENGTH_MAX = 32_000;

    private static final int SHORT_LENGTH_MAX = 500;

    private static final String MODEL = "model";

    private Messages() {}

    static Json user(String text) {
        return JsonObject.of("role", "user", "text", text);
    }

    /** What the model said in an {@code inference.response} with this data. */
    static Json model(JsonObject response) {
        return JsonObject.builder()
                .put("role", MODEL)
                .put("text", response.has("calls") ? Agent.textOf(response, "text") : asText(response.path("answer")))
                .putIfPresent("calls", response.get("calls"))
                .putIfPresent("echo", response.get("echo"))
                .build();
    }

    static boolean isOfModel(Json message) {
        return Agent.textOf(message, "role").equals(MODEL);
    }

    /** The calls in a message of the model's, or in its response. */
    static List<Json> callsIn(Json message) {
        return message.path("calls") instanceof JsonArray calls ? calls.items() : List.of();
    }

    static Json result(Json call, String text, boolean isError) {
        return JsonObject.builder()
                .put("role", "tool")
                .put("id", call.path("id"))
                .put("name", call.path("name"))
                .put("text", text)
                .putIfPresent("error", isError ? true : null)
                .build();
    }

    /** A tool's result as the model reads it. One that is too long is cut, and says so. */
    static String bounded(Json result) {
        return cut(asText(result), RESULT_LENGTH_MAX);
    }

    /** The message with no more than the start of its text. */
    static Json shortened(Json message) {
        return message.asObject().with("text", cut(Agent.textOf(message, "text"), SHORT_LENGTH_MAX));
    }

    private static String cut(String text, int length) {
        if (text.length() <= length) {
            return text;
        }
        int end = length - (Character.isHighSurrogate(text.charAt(length - 1)) ? 1 : 0);
        return text.substring(0, end) + "\n[Cut here, of " + text.length() + " characters.]";
    }

    /** Providers refuse a blank message, so a blank string keeps its quotes. */
    private static String asText(Json value) {
        return value instanceof JsonString string && !string.value().isBlank() ? string.value() : value.toString();
    }
}
