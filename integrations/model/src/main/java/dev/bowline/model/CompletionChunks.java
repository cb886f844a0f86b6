package dev.bowline.model;

import static dev.bowline.model.Completions.text;

import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonNull;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.json.JsonString;
import dev.bowline.membrane.internal.http.EventReader;
import dev.bowline.membrane.internal.http.HttpReply;
import dev.bowline.membrane.internal.http.ServerError;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** Joins the chunks of a streamed chat completion into the completion that {@link Completions} reads. */
final class CompletionChunks implements EventReader {
    /** The {@code object} of a completion that was put together here. */
    private static final Json JOINED = Json.of("chat.completion.chunks");

    /** The fields whose text comes in pieces. Of any other, the first value stands. */
    private static final Set<String> IN_PIECES = Set.of(
            "text", "thinking", "refusal", "reasoning", "reasoning_content", "summary", "signature", "arguments");

    /** An object that comes in pieces. */
    private static final class Draft {
        private final Map<String, StringBuilder> texts = new LinkedHashMap<>();
        private final Map<String, Json> others = new LinkedHashMap<>();

        void add(String name, Json value, Consumer<String> kept) {
            if (value instanceof JsonString piece && IN_PIECES.contains(name)) {
                kept.accept(texts.containsKey(name) ? piece.value() : name + ':' + piece.value());
                texts.computeIfAbsent(name, first -> new StringBuilder()).append(piece.value());
            } else if (!value.isNull() && !value.equals(Json.of("")) && others.putIfAbsent(name, value) == null) {
                kept.accept(name + ':' + value);
            }
        }

        Json get(String name) {
            StringBuilder text = texts.get(name);
            return text == null ? others.getOrDefault(name, JsonNull.NULL) : Json.of(text.toString());
        }

        JsonObject toJson() {
            JsonObject.Builder fields = JsonObject.builder();
            others.forEach(fields::put);
            texts.forEach((name, text) -> fields.put(name, text.toString()));
            return fields.build();
        }
    }

    private final Consumer<String> onText;
    private final Draft message = new Draft();
    private final List<Draft> details = new ArrayList<>();
    private final List<Draft> calls = new ArrayList<>();
    private final Map<Json, Draft> callsByIndex = new HashMap<>();
    private Json finishReason = JsonNull.NULL;
    private Json usage = JsonNull.NULL;
    private Json error = JsonNull.NULL;
    private boolean hasBegun;

    CompletionChunks(Consumer<String> onText) {
        this.onText = onText;
    }

    /** Whether this is a stream in which the model had begun to write, so that the server took the request. */
    static boolean hadBegun(Json body) {
        return body.path("object").equals(JOINED) && !Completions.choice(body).isNull();
    }

    /** Whether this is a stream that ended before the model did. */
    static boolean brokeOff(Json body) {
        return body.path("object").equals(JOINED)
                && Completions.choice(body).path("finish_reason").isNull();
    }

    @Override
    public boolean read(String data, Consumer<String> kept) {
        if (!(HttpReply.parse(data).orElse(JsonNull.NULL) instanceof JsonObject chunk)) {
            // That is "[DONE]", or else a chunk was lost, and nothing after it may pass for the rest.
            return false;
        }
        Json choice = Completions.choice(chunk);
        if (chunk.path("usage") instanceof JsonObject tokens) {
            usage = tokens;
        }
        ServerError.in(chunk).or(() -> ServerError.in(choice)).ifPresent(found -> error = Json.parse(found.toString()));
        if (!error.isNull()) {
            return false;
        } else if (!text(choice.path("finish_reason")).isEmpty()) {
            finishReason = choice.path("finish_reason");
        }
        hasBegun |= !choice.isNull();
        add(choice.path("delta"), kept);
        return true;
    }

    private void add(Json delta, Consumer<String> kept) {
        String text = text(delta.path("content"));
        message.add("text", Json.of(text), kept);
        message.add("thinking", Json.of(Completions.thoughts(delta)), kept);
        message.add("refusal", Json.of(Completions.refusal(delta)), kept);
        for (String name : List.of("reasoning_content", "reasoning", "extra_content")) {
            message.add(name, delta.path(name), kept);
        }
        if (delta.path("reasoning_details") instanceof JsonArray pieces) {
            pieces.stream().filter(JsonObject.class::isInstance).forEach(piece -> addDetail(piece.asObject(), kept));
        }
        Completions.calls(delta).forEach(piece -> addCall(piece, kept));
        onText.accept(text);
    }

    /** OpenRouter sends a block of reasoning in pieces of one type and index, and an encrypted block whole. */
    private void addDetail(JsonObject piece, Consumer<String> kept) {
        Draft last = details.isEmpty() ? null : details.get(details.size() - 1);
        if (last == null
                || piece.has("data")
                || !last.get("type").equals(piece.path("type"))
                || !last.get("index").equals(piece.path("index"))) {
            last = start(details, kept);
        }
        for (int i = 0; i < piece.size(); i++) {
            last.add(piece.name(i), piece.value(i), kept);
        }
    }

    private void addCall(Json piece, Consumer<String> kept) {
        Json index = piece.path("index");
        Json name = piece.path("function").path("name");
        String arguments = Completions.arguments(piece);
        Draft call = index.isNull() && !calls.isEmpty() ? calls.get(calls.size() - 1) : callsByIndex.get(index);
        if (call == null && (text(piece.path("id")) + text(name) + arguments).isEmpty()) {
            return;
        } else if (call == null || startsAnother(piece, call)) {
            call = start(calls, kept);
            call.add("index", index, kept);
            callsByIndex.put(index, call);
        }
        call.add("id", piece.path("id"), kept);
        call.add("name", name, kept);
        call.add("arguments", Json.of(arguments), kept);
        call.add("extra_content", piece.path("extra_content"), kept);
    }

    /** Gemini gives its calls no index, others give all the same, and some give no id or repeat the name in each piece. */
    private static boolean startsAnother(Json piece, Draft call) {
        Json name = piece.path("function").path("name");
        if (text(name).isEmpty() || call.get("name").isNull()) {
            return false;
        } else if (!name.equals(call.get("name"))) {
            return true;
        } else if (!text(piece.path("id")).isEmpty() && !piece.path("id").equals(call.get("id"))) {
            return true;
        }
        return call.get("id").isNull()
                && Completions.arguments(piece).startsWith("{")
                && HttpReply.parse(text(call.get("arguments"))).isPresent();
    }

    private static Draft start(List<Draft> drafts, Consumer<String> kept) {
        Draft draft = new Draft();
        drafts.add(draft);
        // A draft takes about as much heap as eight values.
        kept.accept("{,,,,,,,");
        return draft;
    }

    @Override
    public String body() {
        JsonObject fields = message.toJson();
        JsonObject whole = fields.without("text").without("thinking").toBuilder()
                .put(
                        "content",
                        JsonArray.of(
                                JsonObject.of("type", "thinking", "text", fields.path("thinking")),
                                fields.path("text")))
                .put(
                        "tool_calls",
                        calls.stream()
                                .map(Draft::toJson)
                                .map(CompletionChunks::call)
                                .toList())
                .putIfPresent(
                        "reasoning_details",
                        details.isEmpty()
                                ? null
                                : details.stream().map(Draft::toJson).toList())
                .build();
        return JsonObject.of("object", JOINED, "error", error)
                .with("usage", usage)
                .with(
                        "choices",
                        hasBegun
                                ? JsonArray.of(JsonObject.of("message", whole, "finish_reason", finishReason))
                                : JsonArray.EMPTY)
                .toString();
    }

    private static JsonObject call(JsonObject flat) {
        return flat.without("arguments")
                .with("function", JsonObject.of("name", flat.path("name"), "arguments", flat.path("arguments")));
    }
}
