package dev.bowline.membrane;

import static java.util.Objects.requireNonNullElse;

import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonBoolean;
import dev.bowline.core.json.JsonObject;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that an agent's model is to be given for one call. The log has each part once, and the machine puts them together.
 *
 * @param messages oldest first. Each call is followed by its result, and the last is never the model's
 */
public record Chat(String instruction, List<Tool> tools, List<Message> messages) {

    /** A tool that the model may call, with the JSON Schema of its arguments. */
    public record Tool(String name, String description, JsonObject parameters) {}

    /**
     * A model's call of a tool.
     *
     * @param id joins the result to the call. The machine fills in one that is empty
     * @param args an object, or else the text that the model wrote in its place
     */
    public record Call(String id, String name, Json args) {

        /** A call with these arguments: a record, a map or a {@link JsonObject}. */
        public static Call of(String name, @Nullable Object args) {
            return new Call("", name, Json.of(args));
        }

        public JsonObject toJson() {
            return JsonObject.of("id", id, "name", name).with("args", args);
        }
    }

    /** One message of a conversation. */
    public sealed interface Message {

        String text();
    }

    /** What the agent collected. */
    public record User(String text) implements Message {}

    /**
     * What the model said.
     *
     * @param echo what its controller asked to be given back with the message, or JSON null
     */
    public record Model(String text, List<Call> calls, Json echo) implements Message {}

    /** What came of the call with this id. */
    public record Result(String id, String name, String text, boolean isError) implements Message {}

    /** Reads {@link Request#resume}. */
    static Chat in(JsonObject resume) {
        return new Chat(
                resume.path("instruction").asString(),
                objects(resume.path("tools"))
                        .map(tool -> new Tool(
                                text(tool, "name"),
                                text(tool, "description"),
                                tool.path("parameters").asObject()))
                        .toList(),
                Stream.concat(resume.path("earlier").asArray().stream(), Stream.of(resume.path("turn")))
                        .flatMap(Chat::objects)
                        .map(Chat::message)
                        .toList());
    }

    private static Message message(JsonObject message) {
        String text = text(message, "text");
        return switch (text(message, "role")) {
            case "user" -> new User(text);
            case "tool" ->
                new Result(text(message, "id"), text(message, "name"), text, message.path("error") == JsonBoolean.TRUE);
            default ->
                new Model(
                        text,
                        objects(message.path("calls"))
                                .map(call -> new Call(text(call, "id"), text(call, "name"), call.path("args")))
                                .toList(),
                        message.path("echo"));
        };
    }

    private static Stream<JsonObject> objects(Json list) {
        return list.isNull() ? Stream.empty() : list.asArray().stream().map(Json::asObject);
    }

    private static String text(JsonObject object, String name) {
        return requireNonNullElse(object.text(name), "");
    }
}
