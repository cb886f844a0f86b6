package dev.bowline.model;

import static dev.bowline.model.Chunks.toolCall;
import static dev.bowline.model.ModelControllerTest.assertFails;
import static dev.bowline.model.Requests.CHAT;
import static dev.bowline.model.Requests.HELLO;
import static dev.bowline.model.Requests.LOOKUP;
import static dev.bowline.model.Requests.PARAMETERS;
import static dev.bowline.model.Requests.chat;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.core.Cause;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import dev.bowline.membrane.Answer;
import dev.bowline.membrane.Controller;
import dev.bowline.membrane.Request;
import dev.langchain4j.agent.tool.ToolExecutionRequest;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.ChatMessage;
import dev.langchain4j.data.message.ToolExecutionResultMessage;
import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.model.chat.response.ChatResponse;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Agents' calls whose replies come whole. */
class ChatTest extends ChatFixture {
    private static final JsonObject CALL = toolCall("c1", "lookup", "{\"order\":\"A1\"}");
    private static final Json RESULT = Json.parse("""
            {"role": "tool", "id": "c1", "name": "lookup", "text": "Sent {{it}}"}""");

    @ParameterizedTest
    @EnumSource
    void sendsEachMessageInItsRoleAndAsItIs(Way way) {
        server.says("It is sent.");
        Json said = Json.parse("""
                {"role": "model", "text": "Looking.", "calls": [{"id": "c1", "name": "lookup", "args": {"order": "A1"}}]}""");

        assertThat(ask(whole(way), after(said))).isEqualTo(Answer.reply("It is sent."));

        assertThat(server.lastBody().path("messages")).isEqualTo(Json.parse("""
                [{"role": "system", "content": "Help {{them}}."}, {"role": "user", "content": "Hello {{name}}"},
                 {"role": "assistant", "content": "Looking.", "tool_calls": [%s]},
                 {"role": "tool", "tool_call_id": "c1", "content": "Sent {{it}}"}]""".formatted(CALL)));
        assertThat(context.pieces()).containsExactly("It is sent.");
    }

    @Test
    void aTurnThatEndedOnAToolsResultIsClosedBeforeTheNextMessage() {
        server.says("Hello.");
        Json said =
                Json.parse("{\"role\": \"model\", \"calls\": [{\"id\": \"c1\", \"name\": \"lookup\", \"args\": {}}]}");

        ask(whole(Way.SETTINGS), chat(JsonObject.EMPTY, List.of(LOOKUP), HELLO, said, RESULT, HELLO));

        assertThat(server.lastBody().path("messages").asArray())
                .map(message -> message.path("role").asString())
                .containsExactly("system", "user", "assistant", "tool", "assistant", "user");
    }

    @Test
    void aToolsSchemaReachesAnEndpointAsItIs() {
        server.says("Hello.");

        ask(whole(Way.SETTINGS), CHAT);

        assertThat(server.lastBody().path("tools").asArray())
                .containsExactly(JsonObject.of("type", "function", "function", LOOKUP));
    }

    @Test
    void whatLangChainHasNoPlaceForIsInTheToolsDescription() {
        server.says("Hello.");

        ask(whole(Way.CODE), CHAT);

        assertThat(sentTool().path("parameters"))
                .isEqualTo(PARAMETERS.asObject().without("additionalProperties").without("minProperties"));
        assertThat(sentTool().path("description").asString())
                .startsWith("Finds an order")
                .endsWith("{\"additionalProperties\":false,\"minProperties\":1}");
    }

    @Test
    void olderSchemasAreWrittenSoThatLangChainKeepsThem() {
        server.says("Hello.");
        Json older = Json.parse("""
                {"properties": {"a": {"$ref": "#/definitions/b"}, "any": true}, "definitions": {"b": {"minimum": 1}}}""");

        ask(whole(Way.CODE), chat(JsonObject.EMPTY, List.of(LOOKUP.with("parameters", older)), HELLO));

        assertThat(sentTool().path("parameters")).isEqualTo(Json.parse("""
                {"type": "object", "required": [], "properties": {"a": {"$ref": "#/$defs/b"}, "any": {}},
                 "$defs": {"b": {"minimum": 1}}}"""));
    }

    @ParameterizedTest
    @CsvSource({"SETTINGS, tool_calls", "SETTINGS, stop", "CODE, tool_calls", "CODE, stop", "CODE, tool_use"})
    void readsCallsHoweverTheyAreWritten(Way way, String finishReason) {
        List<Json> calls = List.of(
                CALL,
                toolCall(null, "lookup", ""),
                toolCall("c3", "lookup", "null"),
                toolCall("c4", "lookup", "{\"order\": A1"),
                toolCall("c5", "other", "[1]"));
        server.completes(JsonObject.of("content", "<think>Hm.</think>Looking.", "tool_calls", calls), finishReason);

        assertThat(ask(whole(way), CHAT)).isEqualTo(new Answer.Result(Json.parse("""
                {"text": "Looking.", "calls": [
                  {"id": "c1", "name": "lookup", "args": {"order": "A1"}},
                  {"id": "", "name": "lookup", "args": {}},
                  {"id": "c3", "name": "lookup", "args": {}},
                  {"id": "c4", "name": "lookup", "args": "{\\"order\\": A1"},
                  {"id": "c5", "name": "other", "args": "[1]"}]}"""), "Hm."));
        assertThat(context.pieces()).containsExactly("Looking.");
    }

    @Test
    void takesArgumentsThatAreAnObjectAlready() {
        server.completes(calling(toolCall("c1", "lookup", Map.of("order", "A1")).without("type")), "tool_calls");

        assertThat(reply(whole(Way.SETTINGS), CHAT)).isEqualTo(Json.parse("""
                {"calls": [{"id": "c1", "name": "lookup", "args": {"order": "A1"}}]}"""));
    }

    @ParameterizedTest
    @EnumSource
    void aMalformedCallGoesBackInAFormThatProvidersTake(Way way) {
        server.says("Sorry.");

        ask(whole(way), after(Json.parse("""
                {"role": "model", "calls": [{"id": "c1", "name": "shop.look up", "args": "{order"}]}""")));

        assertThat(sentMessage(2).path("tool_calls").asArray()).containsExactly(toolCall("c1", "shop_look_up", "{}"));
        assertThat(sentMessage(2).path("content").isNull()).isTrue();
    }

    @ParameterizedTest
    @EnumSource
    void noCallIsTakenFromAReplyThatIsNotComplete(Way way) {
        server.completes(calling(CALL), "length");
        assertFails(ask(whole(way), CHAT), Cause.LIMIT, null, "token limit");
        server.completes(calling(CALL), null);
        assertFails(ask(whole(way), CHAT), Cause.ERROR, Duration.ZERO, "did not finish");
        server.completes(JsonObject.of("content", "Looking."), "tool_calls");
        assertFails(ask(whole(way), CHAT), Cause.INVALID, Duration.ZERO, "named none");
        assertThat(context.pieces()).isEmpty();
    }

    @Test
    void besideToolsTheAnswersSchemaIsOnlyInThePrompt() {
        JsonObject schema = JsonObject.of("schema", Requests.SCHEMA);
        server.says("Here: {\"a\": \"b\"}");

        assertThat(ask(whole(Way.SETTINGS), chat(schema, List.of(LOOKUP), HELLO)))
                .isEqualTo(Answer.reply(Map.of("a", "b")));
        assertThat(sentMessage(0).path("content").asString()).endsWith(Requests.SCHEMA.toString());
        assertThat(server.lastBody().asObject().names()).contains("tools").doesNotContain("response_format");

        ask(whole(Way.SETTINGS), chat(schema, List.of(), HELLO));
        assertThat(server.lastBody().asObject().names())
                .contains("response_format")
                .doesNotContain("tools");
    }

    @Test
    void signaturesAndReasoningGoBackToTheHostThatGaveThem() {
        JsonObject signed = CALL.with("extra_content", Json.parse("{\"google\": {\"thought_signature\": \"EjQK\"}}"));
        JsonObject message = JsonObject.of("tool_calls", List.of(signed, CALL.with("id", "c2")))
                .with("content", null)
                .with("reasoning_content", "")
                .with("reasoning_details", Json.parse("[{\"type\": \"reasoning.encrypted\", \"data\": \"x\"}]"));
        server.completes(message, "tool_calls");
        JsonObject said = reply(whole(Way.SETTINGS), CHAT).asObject().with("role", "model");

        ask(whole(Way.SETTINGS), after(said));
        assertThat(sentMessage(2)).isEqualTo(message.with("role", "assistant"));

        ask(
                whole(Way.SETTINGS),
                after(said.with("echo", said.path("echo").asObject().with("host", "another"))));
        assertThat(sentMessage(2).toString()).doesNotContain("reasoning", "signature");
    }

    @Test
    void aModelFromCodeGetsItsThinkingAndAttributesBack() {
        Map<String, Object> signatures = Map.of("thinking_signature", "EqQB", "redacted_thinking", List.of("a", "b"));
        AiMessage signed = AiMessage.builder()
                .thinking("So.")
                .attributes(signatures)
                .toolExecutionRequests(List.of(ToolExecutionRequest.builder()
                        .id("c1")
                        .name("lookup")
                        .arguments("{}")
                        .build()))
                .build();
        List<List<ChatMessage>> sent = new ArrayList<>();
        Controller controller = ModelController.of(new ChatModel() {
            @Override
            public ChatResponse doChat(ChatRequest request) {
                sent.add(request.messages());
                Map<String, Object> all = new HashMap<>(signatures);
                all.put("not_json", Instant.EPOCH);
                return ChatResponse.builder()
                        .aiMessage(signed.toBuilder().attributes(all).build())
                        .build();
            }
        });

        Json said = reply(controller, CHAT).asObject().with("role", "model");
        ask(
                controller,
                chat(
                        JsonObject.EMPTY,
                        List.of(LOOKUP),
                        HELLO,
                        said,
                        RESULT.asObject().with("error", true)));

        assertThat(sent.get(1).get(2)).isEqualTo(signed);
        assertThat(((ToolExecutionResultMessage) sent.get(1).get(3)).isError()).isTrue();
    }

    @ParameterizedTest
    @EnumSource
    void countsTheTokensOfEveryCall(Way way) {
        Controller controller = whole(way);

        uses("Hello.", "stop", 13);
        assertThat(reply(controller, CHAT).path("usage")).isEqualTo(JsonObject.of("input", 10, "output", 3));
        assertThat(reply(controller, Requests.TEXT)).isEqualTo(Json.of("Hello."));
        assertFails(ask(controller, Requests.OBJECT), Cause.INVALID, Duration.ZERO, "no JSON value");
        assertThat(tokens()).containsExactly(30.0, 9.0);
        assertThat(context.pieces()).containsExactly("Hello.");

        uses("Hel", "length", 113);
        assertFails(ask(controller, CHAT), Cause.LIMIT, null, "token limit");
        assertThat(tokens()).as("with reasoning that only the total has").containsExactly(40.0, 112.0);
    }

    private void uses(String text, String finishReason, int total) {
        server.responds(200, """
                {"choices": [{"message": {"role": "assistant", "content": "%s"}, "finish_reason": "%s"}],
                 "usage": {"prompt_tokens": 10, "completion_tokens": 3, "total_tokens": %d}}""".formatted(text, finishReason, total), Map.of());
    }

    private Json sentTool() {
        return server.lastBody().path("tools").asArray().get(0).path("function");
    }

    private static JsonObject calling(Json call) {
        return JsonObject.of("content", null, "tool_calls", List.of(call));
    }

    private static Request after(Json said) {
        return chat(JsonObject.EMPTY, List.of(LOOKUP), HELLO, said, RESULT);
    }
}
