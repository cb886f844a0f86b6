package dev.bowline.membrane.internal;

import static java.util.Objects.requireNonNullElse;

import dev.bowline.core.internal.Reasons;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonNumber;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.json.JsonString;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Checks the reply of an agent's model, and marks each tool call that must not be made with the reason. */
final class ChatReplies {

    private static final int CALLS_MAX = 64;

    private ChatReplies() {}

    /**
     * The fields of its {@code inference.response}.
     *
     * @param resume has the tools that the model was offered
     * @throws IllegalArgumentException if it is unusable as a whole
     */
    static JsonObject fieldsOf(Json reply, JsonObject request, JsonObject resume) {
        JsonObject.Builder fields = JsonObject.builder();
        if (reply.path("calls") instanceof JsonArray calls && !calls.isEmpty()) {
            fields.put("calls", checked(calls, request, resume))
                    .putIfPresent(
                            "text",
                            reply.path("text") instanceof JsonString text
                                            && !text.value().isBlank()
                                    ? text
                                    : null);
        } else {
            fields.put("answer", answerIn(reply, request));
        }
        return fields.put("usage", JsonObject.of("input", tokens(reply, "input"), "output", tokens(reply, "output")))
                .putIfPresent("echo", reply.asObject().get("echo"))
                .build();
    }

    private static Json answerIn(Json reply, JsonObject request) {
        Json answer = reply.path("answer");
        if (answer.isNull()) {
            throw new IllegalArgumentException("the reply of an agent's model needs an answer or calls");
        } else if (request.has("schema")) {
            Schemas.violation(request.path("schema"), "answer", answer).ifPresent(violation -> {
                throw new IllegalArgumentException("the answer does not fit its schema: " + violation);
            });
        } else if (!(answer instanceof JsonString text) || text.value().isBlank()) {
            throw new IllegalArgumentException("the answer of an agent with no schema must be text that is not blank");
        }
        return answer;
    }

    private static long tokens(Json reply, String sort) {
        return reply.path("usage").path(sort) instanceof JsonNumber count && count.isLong()
                ? Math.max(0, Math.min(count.asLong(), Integer.MAX_VALUE))
                : 0;
    }

    private static JsonArray checked(JsonArray calls, JsonObject request, JsonObject resume) {
        if (calls.size() > CALLS_MAX) {
            throw new IllegalArgumentException(
                    "the reply has " + calls.size() + " tool calls, over the limit of " + CALLS_MAX);
        }
        Map<String, Json> parameters = new LinkedHashMap<>();
        resume.path("tools")
                .asArray()
                .forEach(tool -> parameters.put(tool.path("name").asString(), tool.path("parameters")));
        String uid = request.path("uid").asString();
        Set<String> ids = new HashSet<>();
        List<Json> checked = new ArrayList<>();
        for (Json item : calls) {
            JsonObject call = item.asObject();
            String id = requireNonNullElse(call.text("id"), "");
            for (int n = checked.size() + 1; id.isBlank() || !ids.add(id); n++) {
                id = "call_" + uid.substring(uid.lastIndexOf('#') + 1) + "_" + n;
            }
            String name = requireNonNullElse(call.text("name"), "");
            Json args = call.path("args").isNull() ? JsonObject.EMPTY : call.path("args");
            checked.add(JsonObject.builder()
                    .put("id", id)
                    .put("name", name)
                    .put("args", args)
                    .putIfPresent(
                            "error",
                            errorIn(name, args, parameters).map(Reasons::of).orElse(null))
                    .build());
        }
        return JsonArray.copyOf(checked);
    }

    private static Optional<String> errorIn(String name, Json args, Map<String, Json> parameters) {
        Json schema = parameters.get(name);
        if (schema == null) {
            return Optional.of("there is no tool named \"" + name + "\". The tools are " + parameters.keySet());
        }
        return ToolArguments.errorIn(args, schema);
    }
}
