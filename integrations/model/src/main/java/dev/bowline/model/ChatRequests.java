package dev.bowline.model;

import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonBoolean;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.json.JsonString;
import dev.bowline.membrane.Chat;
import dev.langchain4j.agent.tool.ToolExecutionRequest;
import dev.langchain4j.agent.tool.ToolSpecification;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.ChatMessage;
import dev.langchain4j.data.message.SystemMessage;
import dev.langchain4j.data.message.ToolExecutionResultMessage;
import dev.langchain4j.data.message.UserMessage;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.model.chat.request.ResponseFormat;
import dev.langchain4j.model.chat.request.ResponseFormatType;
import dev.langchain4j.model.chat.request.json.JsonObjectSchema;
import dev.langchain4j.model.chat.request.json.JsonRawSchema;
import dev.langchain4j.model.chat.request.json.JsonSchema;
import dev.langchain4j.model.chat.request.json.JsonSchemaElement;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Writes prompts as LangChain4j's requests. */
final class ChatRequests {
    /** The keywords at the top of a tool's schema that every provider is sent, or that say nothing of the arguments. */
    private static final Set<String> CARRIED =
            Set.of("type", "properties", "required", "$defs", "definitions", "$schema");

    private ChatRequests() {}

    static ChatRequest of(Prompt prompt, boolean takesSchema) {
        List<ChatMessage> messages = new ArrayList<>(List.of(SystemMessage.from(prompt.system())));
        prompt.messages().stream().map(ChatRequests::message).forEach(messages::add);
        ChatRequest.Builder chat = ChatRequest.builder()
                .messages(messages)
                .toolSpecifications(
                        prompt.tools().stream().map(ChatRequests::tool).toList());
        prompt.shape()
                .filter(shape -> takesSchema)
                .map(ChatRequests::constrainedTo)
                .ifPresent(chat::responseFormat);
        return chat.build();
    }

    private static ChatMessage message(Chat.Message message) {
        if (message instanceof Chat.Result result) {
            return ToolExecutionResultMessage.builder()
                    .id(result.id())
                    .toolName(result.name())
                    .text(result.text())
                    .isError(result.isError())
                    .build();
        } else if (message instanceof Chat.Model model) {
            Map<String, Object> attributes = new LinkedHashMap<>();
            if (model.echo().path("attributes") instanceof JsonObject echoed) {
                echoed.forEach((name, value) -> attributes.put(name, value.as(Object.class)));
            }
            return AiMessage.builder()
                    .text(model.text().isEmpty() ? null : model.text())
                    .thinking(model.echo().path("thinking") instanceof JsonString thinking ? thinking.value() : null)
                    .attributes(attributes)
                    .toolExecutionRequests(model.calls().stream()
                            .map(call -> ToolExecutionRequest.builder()
                                    .id(call.id())
                                    .name(call.name())
                                    .arguments(call.args().toString())
                                    .build())
                            .toList())
                    .build();
        }
        return UserMessage.from(message.text());
    }

    /** LangChain4j takes a property's schema as it is, but has no place for most keywords at the top. Those go in the description. */
    private static ToolSpecification tool(Chat.Tool tool) {
        // Quotes within strings are escaped, so only references match.
        JsonObject schema = Json.parse(
                        tool.parameters().toString().replace("\"$ref\":\"#/definitions/", "\"$ref\":\"#/$defs/"))
                .asObject();
        JsonObject rest = CARRIED.stream().reduce(schema, JsonObject::without, (first, second) -> second);
        Map<String, JsonSchemaElement> properties = raw(schema.path("properties"));
        Map<String, JsonSchemaElement> definitions = raw(schema.path("definitions"));
        definitions.putAll(raw(schema.path("$defs")));
        JsonObjectSchema parameters = JsonObjectSchema.builder()
                .addProperties(properties)
                .definitions(definitions)
                .required(
                        schema.path("required") instanceof JsonArray names
                                ? names.stream().map(Completions::text).toList()
                                : List.of())
                .build();
        return ToolSpecification.builder()
                .name(tool.name())
                .description(tool.description()
                        + (rest.isEmpty() ? "" : "\n\nThe JSON Schema of the arguments also has: " + rest))
                .parameters(
                        properties.isEmpty()
                                        && rest.isEmpty()
                                        && parameters.required().isEmpty()
                                ? null
                                : parameters)
                .build();
    }

    private static Map<String, JsonSchemaElement> raw(Json schemas) {
        Map<String, JsonSchemaElement> elements = new LinkedHashMap<>();
        if (schemas instanceof JsonObject named) {
            named.forEach((name, schema) -> elements.put(name, JsonRawSchema.from(asObject(schema))));
        }
        return elements;
    }

    /** LangChain4j cannot read the schemas {@code true} and {@code false}. */
    private static String asObject(Json schema) {
        return schema instanceof JsonObject ? schema.toString() : schema == JsonBoolean.FALSE ? "{\"not\":{}}" : "{}";
    }

    private static ResponseFormat constrainedTo(Json schema) {
        return ResponseFormat.builder()
                .type(ResponseFormatType.JSON)
                .jsonSchema(JsonSchema.builder()
                        .name("result")
                        .rootElement(JsonRawSchema.from(schema.toString()))
                        .build())
                .build();
    }
}
