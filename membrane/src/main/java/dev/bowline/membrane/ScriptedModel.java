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
    static Json reply(Json script, Request request, String notice) {
        List<Chat.Message> messages = request.chat().messages();
        int said = messages.size() - 1;
        while (!(messages.get(said) instanceof Chat.User)) {
            said--;
        }
        List<Chat.Message> since = messages.subList(said + 1, messages.size());
        return repliesTo(messages.get(said).text(), script).stream()
                .skip(since.stream().filter(Chat.Model.class::isInstance).count())
                .findFirst()
                .map(reply -> reply instanceof JsonString ? JsonObject.of("answer", reply) : reply)
                .orElseGet(() -> JsonObject.of("answer", placeholder(since, request.schema(), notice)));
    }

    private static JsonArray repliesTo(String text, Json script) {
        Json replies = script instanceof JsonObject byWords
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
