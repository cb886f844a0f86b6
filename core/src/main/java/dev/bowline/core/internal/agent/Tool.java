package dev.bowline.core.internal.agent;

import static java.util.Objects.requireNonNullElse;

import dev.bowline.core.Fact;
import dev.bowline.core.internal.FactTypes;
import dev.bowline.core.internal.Fields;
import dev.bowline.core.internal.definition.Work;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import java.util.List;

/**
 * A service that an agent's model may call.
 *
 * @param service the fields that each of its requests repeats, {@code tool} among them
 */
record Tool(String name, String description, JsonObject parameters, JsonObject service, boolean needsApproval) {

    private static final List<String> OF_A_REQUEST =
            List.of("bindId", "knotId", "uid", "call", "approval", "scope", "mcp", "emit", "each", "serial");

    private static final JsonObject NO_PARAMETERS = JsonObject.of("type", "object", "properties", JsonObject.EMPTY);

    private static final Json VERDICT = Json.parse("""
            {"type": "object", "required": ["approved"], "additionalProperties": false,
             "properties": {"approved": {"type": "boolean"}, "reason": {"type": "string"}}}""");

    static Tool parse(Fields tool) {
        String name = tool.text("name");
        JsonObject service = tool.child("service").object();
        if (!ToolNames.isAllowed(name)) {
            throw new IllegalArgumentException(
                    "the tool name \"" + name + "\" is not 1 to " + ToolNames.LENGTH_MAX + " letters, digits, _ or -");
        } else if (Work.FIELDS.stream().filter(service::has).count() != 1
                || OF_A_REQUEST.stream().anyMatch(service::has)) {
            throw new IllegalArgumentException("the service of " + name + " needs exactly one of " + Work.FIELDS
                    + ", and none of " + OF_A_REQUEST);
        }
        return new Tool(
                name,
                requireNonNullElse(tool.textOrNull("description"), ""),
                requireNonNullElse(tool.optional("parameters", Json::asObject), NO_PARAMETERS),
                service.with("tool", name),
                tool.flag("approve"));
    }

    /** One that an MCP server has listed. */
    static Tool listed(String server, Json entry, boolean needsApproval) {
        String name = Agent.textOf(entry, "name");
        return new Tool(
                ToolNames.fit(name),
                Agent.textOf(entry, "description"),
                entry.path("parameters") instanceof JsonObject parameters ? parameters : NO_PARAMETERS,
                JsonObject.of("mcp", server, "tool", name),
                needsApproval);
    }

    Fact call(String id, Json args) {
        return request(id, args, service);
    }

    /** The question to a person that comes before {@link #call}. */
    Fact approval(String id, Json args) {
        return request(
                id,
                args,
                JsonObject.builder()
                        .put("approval", true)
                        .put("via", Work.CALLER)
                        .put("instruction", "Approve or refuse this call of " + name + ".")
                        .put("schema", VERDICT)
                        .build());
    }

    private Fact request(String id, Json args, JsonObject fields) {
        JsonObject.Builder data = JsonObject.builder().put("tool", name).put("call", id);
        return new Fact(
                FactTypes.SERVICE_REQUEST,
                data.put("scope", JsonObject.of("args", args)).putAll(fields).build());
    }

    /** What the model is told of it. */
    JsonObject describe() {
        return JsonObject.of("name", name, "description", description).with("parameters", parameters);
    }
}
