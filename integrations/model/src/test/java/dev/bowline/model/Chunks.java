package dev.bowline.model;

import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import java.util.List;

/** The events of a streamed chat completion, in OpenAI's form. */
final class Chunks {
    static final String DONE = "[DONE]";

    private Chunks() {}

    static Json text(String piece) {
        return delta(JsonObject.of("content", piece));
    }

    /** A call's first piece. */
    static Json call(int index, String id, String name, String arguments) {
        return calls(toolCall(id, name, arguments).with("index", index));
    }

    /** A later piece of a call. */
    static Json arguments(int index, String piece) {
        return calls(JsonObject.of("index", index, "function", JsonObject.of("arguments", piece)));
    }

    static Json calls(Json pieces) {
        return delta(JsonObject.of("tool_calls", pieces instanceof JsonObject ? List.of(pieces) : pieces));
    }

    static JsonObject toolCall(String id, String name, Object arguments) {
        return JsonObject.of("id", id, "type", "function")
                .with("function", JsonObject.of("name", name, "arguments", arguments));
    }

    static Json delta(Json delta) {
        return chunk(List.of(JsonObject.of("index", 0, "delta", delta).with("finish_reason", null)));
    }

    static Json finish(String reason) {
        return chunk(
                List.of(JsonObject.of("index", 0, "delta", JsonObject.EMPTY).with("finish_reason", reason)));
    }

    static Json usage(int input, int output) {
        return chunk(List.of())
                .with(
                        "usage",
                        JsonObject.of("prompt_tokens", input, "completion_tokens", output)
                                .with("total_tokens", input + output));
    }

    private static JsonObject chunk(List<Json> choices) {
        return JsonObject.of("id", "chatcmpl-1", "object", "chat.completion.chunk")
                .with("model", "small")
                .with("choices", choices)
                .with("usage", null);
    }
}
