package dev.bowline.model;

import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonObject;
import dev.bowline.membrane.Chat;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Writes prompts as the bodies of requests for chat completions.
 *
 * @param host the server's. An echo goes back only to the host that gave it, since providers refuse each other's fields
 * @param options the fields that every body has
 */
record CompletionRequests(String host, JsonObject options, Format format) {
    /** How a server is asked for a JSON object, beyond the words of the prompt. */
    enum Format {
        JSON_SCHEMA,
        JSON_OBJECT,
        TEXT
    }

    JsonObject body(Prompt prompt) {
        Stream<JsonObject> system = Stream.of(JsonObject.of("role", "system", "content", prompt.system()));
        JsonObject.Builder body = options.toBuilder()
                .put(
                        "messages",
                        JsonArray.copyOf(
                                Stream.concat(system, prompt.messages().stream().map(this::message))
                                        .toList()));
        if (!prompt.tools().isEmpty()) {
            body.put(
                    "tools",
                    prompt.tools().stream().map(CompletionRequests::tool).toList());
        }
        prompt.shape()
                .filter(shape -> format != Format.TEXT)
                .ifPresent(shape -> body.put("response_format", form(shape)));
        return body.build();
    }

    /** A completion's echo, marked as this server's. */
    JsonObject own(JsonObject echo) {
        return echo.isEmpty() ? echo : echo.with("host", host);
    }

    private JsonObject form(Json shape) {
        return format == Format.JSON_OBJECT
                ? JsonObject.of("type", "json_object")
                : JsonObject.of(
                        "type",
                        "json_schema",
                        "json_schema",
                        JsonObject.of("name", "result", "strict", false).with("schema", shape));
    }

    private static JsonObject tool(Chat.Tool tool) {
        JsonObject function = JsonObject.of("name", tool.name(), "description", tool.description());
        return JsonObject.of("type", "function", "function", function.with("parameters", tool.parameters()));
    }

    private JsonObject message(Chat.Message message) {
        if (message instanceof Chat.Model model) {
            return assistant(model);
        } else if (message instanceof Chat.Result result) {
            return JsonObject.of("role", "tool", "tool_call_id", result.id()).with("content", result.text());
        }
        return JsonObject.of("role", "user", "content", message.text());
    }

    private JsonObject assistant(Chat.Model model) {
        Json echo = model.echo().path("host").equals(Json.of(host)) ? model.echo() : JsonObject.EMPTY;
        JsonObject message = fields(echo.path("message"))
                .with("role", "assistant")
                .with("content", model.text().isEmpty() ? null : model.text());
        List<JsonObject> calls = IntStream.range(0, model.calls().size())
                .mapToObj(i -> call(
                        model.calls().get(i),
                        echo.path("calls") instanceof JsonArray each && i < each.size()
                                ? fields(each.get(i))
                                : JsonObject.EMPTY))
                .toList();
        return calls.isEmpty() ? message : message.with("tool_calls", JsonArray.copyOf(calls));
    }

    private static JsonObject call(Chat.Call call, JsonObject echo) {
        return echo.with("id", call.id())
                .with("type", "function")
                .with(
                        "function",
                        JsonObject.of(
                                "name", call.name(), "arguments", call.args().toString()));
    }

    private static JsonObject fields(Json value) {
        return value instanceof JsonObject object ? object : JsonObject.EMPTY;
    }
}
