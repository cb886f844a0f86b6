package dev.bowline.membrane;

import dev.bowline.core.internal.agent.Agent;
import dev.bowline.core.internal.binding.JavaBinding;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonException;
import dev.bowline.core.json.JsonObject;
import java.util.Collections;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A durable {@code service.request} or {@code inference.request}.
 *
 * @param offset where it is on the log
 * @param key the key that it belongs to
 * @param factType {@code service.request} or {@code inference.request}
 * @param data the fact's data, as it is on the log
 * @param idempotencyKey the same on every send of this request, and shared with no other request on any journal
 * @param attempt 1 for the first send, and one more for each resend
 * @param resume for a graph, the {@code tick} and {@code state} of the last durable result that this bind had on this
 *     key; for an agent's call of its model, what {@link #chat} reads; for a tool, its {@code parameters}; otherwise empty
 */
public record Request(
        long offset,
        @Nullable String key,
        String factType,
        JsonObject data,
        String idempotencyKey,
        int attempt,
        JsonObject resume) {

    public boolean isInference() {
        return factType.equals("inference.request");
    }

    /** Together with the key, what joins the answer to this request. */
    public String uid() {
        return data.path("uid").asString();
    }

    /** The id of the bind or knot that asked. */
    public String asker() {
        return data.path(isInference() || !data.has("bindId") ? "knotId" : "bindId")
                .asString();
    }

    /** Whether it is an agent's call of its model. Such a request is an inference too. */
    public boolean isChat() {
        return isInference() && Agent.isChat(data);
    }

    /** The instruction, tools and messages of a request that {@link #isChat}. */
    public Chat chat() {
        if (!resume.has("turn")) {
            throw new IllegalStateException(uid() + " belongs to no conversation");
        }
        return Chat.in(resume);
    }

    /** The name of the tool that an agent calls with this request, or asks approval for. */
    public Optional<String> tool() {
        return Optional.ofNullable(data.has("bindId") ? null : data.text("tool"));
    }

    /** The understandings that the bind gathered, by name; {@code args} for a tool; empty for inference. */
    public JsonObject scope() {
        return data.get("scope") instanceof JsonObject scope ? scope : JsonObject.EMPTY;
    }

    /**
     * The scope as a record or bean with a property for each name that it wants, or as another type. If the scope has one
     * name and the type lacks it, the type is that one understanding.
     *
     * @throws JsonException if it does not fit
     */
    public <T> T scope(Class<T> type) {
        JsonObject scope = scope();
        Set<String> wanted = Json.class.isAssignableFrom(type) ? Set.of() : JavaBinding.propertiesOf(type);
        if (tool().isPresent()
                && wanted.contains("args")
                && (wanted.size() > 1 || scope.path("args").asObject().has("args"))) {
            // One of the tool's own arguments has the name that the scope gives to them all.
            return scope.path("args").as(type);
        } else if (wanted.isEmpty() || scope.isEmpty() || !Collections.disjoint(wanted, scope.names())) {
            return scope.as(type);
        } else if (scope.size() == 1) {
            return scope.value(0).as(type);
        }
        throw new JsonException("it has " + scope.names() + ", and the type takes only " + wanted);
    }

    public Optional<String> instruction() {
        return Optional.ofNullable(data.text("instruction"));
    }

    public Optional<String> function() {
        return Optional.ofNullable(data.text("function"));
    }

    /** The controller that the programme names for this instruction or agent. */
    public Optional<String> via() {
        return Optional.ofNullable(data.text("via"));
    }

    /** The JSON Schema that the result must fit. The membrane checks it, so a controller need not. */
    public Optional<Json> schema() {
        return Optional.ofNullable(data.get("schema"));
    }

    /** Whether it is meant for the default model: inference or an instruction, with no {@code via}. */
    public boolean isForDefaultModel() {
        return (isInference() || data.has("instruction")) && !data.has("via");
    }
}
