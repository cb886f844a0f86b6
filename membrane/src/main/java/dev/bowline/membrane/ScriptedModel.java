package dev.bowline.membrane;

import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.json.JsonString;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;

/** Plays an agent's model for the {@link StandIn}. A reply depends on the conversation alone, so a restart changes nothing. */
final class ScriptedModel {

    private ScriptedModel() {}

    /** The script is a list of replies for every turn, or a mapping to such lists from words that the user's message has. */
    static Answer reply(Json script, Request request, String notice) {
        List<Chat.Message> messages = request.chat().messages();
        int said = messages.size() - 1;
        while (!(messages.get(said) instanceof Chat.User)) {
            said--;
        }
        List<Chat.Message> since = messages.subList(said + 1, messages.size());
        Json reply = repliesTo(messages.get(said).text(), script).stream()
                .skip(since.stream().filter(Chat.Model.class::isInstance).count())
                .findFirst()
                .map(next -> next instanceof JsonString ? JsonObject.of("answer", next) : next)
                .orElseGet(() -> JsonObject.of("answer", placeholder(since, request.schema(), notice)));
        return isWellFormed(reply)
                ? Answer.result(reply)
                : Answer.defect(
                        "its script for " + request.asker() + " has the reply " + reply
                                + ", where it takes a string, {\"answer\": ...} or {\"calls\": [{\"name\": ..., \"args\": ...}]}");
    }

    private static boolean isWellFormed(Json reply) {
        return hasOnly(reply, "answer", "usage", "echo")
                || (hasOnly(reply, "calls", "text", "usage", "echo")
                        && reply.path("calls") instanceof JsonArray calls
                        && calls.stream().allMatch(call -> hasOnly(call, "name", "args", "id")));
    }

    /** Whether it is an object with the first of these fields, and with none but these. */
    private static boolean hasOnly(Json value, String... fields) {
        return value instanceof JsonObject object
                && object.has(fields[0])
                && List.of(fields).containsAll(object.names());
    }

    private static JsonArray repliesTo(String text, Json script) {
        Json replies = script instanceof JsonObject byWords && !isWellFormed(script)
                ? byWords.names().stream()
                        .filter(words -> text.toLowerCase(Locale.ROOT).contains(words.toLowerCase(Locale.ROOT)))
                        .findFirst()
                        .map(byWords::path)
                        .orElse(JsonArray.EMPTY)
                : script;
        return replies instanceof JsonArray list ? list : replies.isNull() ? JsonArray.EMPTY : JsonArray.of(replies);
    }

    /** It repeats what the turn's tools gave, so that a trial shows it. */
    private static Json placeholder(List<Chat.Message> since, Optional<Json> schema, String notice) {
        String text = notice
                + since.stream()
                        .map(message -> message instanceof Chat.Result result
                                ? "; " + result.name() + ": " + result.text()
                                : "")
                        .collect(Collectors.joining());
        return schema.map(shape -> new SampleValue(shape, text).value()).orElseGet(() -> Json.of(text));
    }
}
