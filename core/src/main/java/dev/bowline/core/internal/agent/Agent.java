package dev.bowline.core.internal.agent;

import static java.util.Objects.requireNonNullElse;

import dev.bowline.core.Fact;
import dev.bowline.core.internal.FactTypes;
import dev.bowline.core.internal.Fields;
import dev.bowline.core.internal.definition.Work;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonBoolean;
import dev.bowline.core.json.JsonObject;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An agent's definition, but for what it collects.
 *
 * @param via the controller that is its model; null for the default model
 * @param schema what its answers must fit
 * @param budget the most calls of the model in one turn
 * @param keep the most finished turns that it remembers
 */
public record Agent(
        String instruction, @Nullable String via, @Nullable Json schema, Toolbox tools, int budget, int keep) {

    private static final int BUDGET_DEFAULT = 20;

    /** Parses a knot's {@code config}, or throws an {@link IllegalArgumentException} that names the field. */
    public static Agent parse(Fields config) {
        Fields wind = config.child("wind");
        Fields condition = config.child("condition");
        Agent agent = new Agent(
                condition.text("instruction"),
                condition.textOrNull("via"),
                condition.optional("schema", schema -> schema),
                Toolbox.parse(condition.list("tools", Fields::of)),
                wind.object().has("budget") ? wind.limit("budget") : BUDGET_DEFAULT,
                wind.limit("keep"));
        if (agent.budget == 0) {
            throw new IllegalArgumentException("budget must be at least 1");
        } else if (Work.CALLER.equals(agent.via)) {
            throw new IllegalArgumentException("via: an agent's model cannot be a caller");
        } else if (wind.object().has("timeout") || "never".equals(wind.textOrNull("reset"))) {
            throw new IllegalArgumentException("an agent has neither timeout nor reset: never");
        }
        return agent;
    }

    /** A call of the model. The log gets only the messages that the model has not seen. */
    Fact ask(List<Json> news) {
        JsonObject.Builder data =
                JsonObject.builder().put("chat", true).putIfPresent("via", via).putIfPresent("schema", schema);
        return new Fact(
                FactTypes.INFERENCE_REQUEST,
                data.put("messages", JsonArray.copyOf(news)).build());
    }

    /** Whether a knot's {@code inference.request} with this data is an agent's. */
    public static boolean isChat(JsonObject request) {
        return request.path("chat") == JsonBoolean.TRUE && request.has("messages");
    }

    /** A sample of each request that it may make of a controller: the model's, then its tools' in their order. */
    public List<Fact> specimens(String knotId) {
        return Stream.concat(Stream.of(ask(List.of())), tools.specimens())
                .map(request -> new Fact(request.type(), request.data().with("knotId", knotId)))
                .toList();
    }

    static String textOf(Json json, String field) {
        return requireNonNullElse(json instanceof JsonObject object ? object.text(field) : null, "");
    }
}
