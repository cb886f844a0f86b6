package dev.bowline.model;

import static dev.bowline.model.Chunks.arguments;
import static dev.bowline.model.Chunks.call;
import static dev.bowline.model.Chunks.text;

import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import dev.bowline.membrane.internal.http.HttpReply;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;

/**
 * Plays the model of {@code support.yaml}, and refuses the histories that providers refuse. To "Find A1" it calls lookup and price
 * at once; to "Refund A1" it then calls refund too. Its answer repeats the turn's results.
 */
final class Clerk implements MockServer.Script {

    /** The last message of the user's, how often the model has replied to it, and the results since. */
    record Turn(String said, int replies, List<String> results) {
        static Turn in(Json body) {
            Turn turn = new Turn("", 0, new ArrayList<>());
            for (Json message : body.path("messages").asArray()) {
                switch (message.path("role").asString()) {
                    case "user" -> turn = new Turn(message.path("content").asString(), 0, new ArrayList<>());
                    case "assistant" -> turn = new Turn(turn.said, turn.replies + 1, turn.results);
                    case "tool" -> turn.results.add(message.path("content").asString());
                    default -> {}
                }
            }
            return turn;
        }
    }

    @Override
    public void reply(Json body, MockServer.Wire wire) {
        if (isWellFormed(body)) {
            wire.events(events(Turn.in(body))).end();
        } else {
            wire.whole(400, "{\"error\": {\"message\": \"The history is malformed\"}}", Map.of());
        }
    }

    /** Each reply reads 10 tokens and writes 2. */
    static List<Object> events(Turn turn) {
        String order = "\"" + turn.said.substring(turn.said.indexOf(' ') + 1) + "\"}";
        List<Object> events = new ArrayList<>();
        if (turn.replies == 0) {
            events.addAll(List.of(text("Look"), text("ing.")));
            events.addAll(List.of(call(0, "c1", "lookup", "{\"order\":"), arguments(0, order)));
            events.addAll(List.of(call(1, "c2", "price", "{\"order\":"), arguments(1, order)));
            events.add(Chunks.finish("tool_calls"));
        } else if (turn.replies == 1 && turn.said.startsWith("Refund")) {
            events.addAll(List.of(call(0, "c3", "refund", "{\"order\":" + order), Chunks.finish("tool_calls")));
        } else {
            events.add(text("Done:"));
            turn.results.forEach(result -> events.add(text(" [" + result + "]")));
            events.add(Chunks.finish("stop"));
        }
        events.addAll(List.of(Chunks.usage(10, 2), Chunks.DONE));
        return events;
    }

    /** Each call has an id of its own, a plain name and an object for its arguments, and is followed by its result. */
    private static boolean isWellFormed(Json body) {
        Queue<Json> unanswered = new ArrayDeque<>();
        for (Json message : body.path("messages").asArray()) {
            boolean isResult = message.path("role").asString().equals("tool");
            if (isResult ? !message.path("tool_call_id").equals(unanswered.poll()) : !unanswered.isEmpty()) {
                return false;
            }
            for (Json call : Completions.calls(message).toList()) {
                Json function = call.path("function");
                if (call.path("id").asString().isEmpty()
                        || unanswered.contains(call.path("id"))
                        || !function.path("name").asString().matches("[\\w-]{1,64}")
                        || !(HttpReply.parse(function.path("arguments").asString())
                                        .orElse(null)
                                instanceof JsonObject)) {
                    return false;
                }
                unanswered.add(call.path("id"));
            }
        }
        return unanswered.isEmpty();
    }
}
