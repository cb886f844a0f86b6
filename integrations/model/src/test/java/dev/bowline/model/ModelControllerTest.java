package dev.bowline.model;

import static dev.bowline.model.Requests.INFERENCE;
import static dev.bowline.model.Requests.OBJECT;
import static dev.bowline.model.Requests.TEXT;
import static dev.bowline.model.Requests.ask;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigFactory;
import dev.bowline.core.Cause;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonObject;
import dev.bowline.membrane.Answer;
import dev.bowline.membrane.Controller;
import dev.bowline.membrane.HttpController;
import dev.bowline.membrane.Request;
import dev.bowline.membrane.Tracing;
import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.model.openai.OpenAiChatModel;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationHandler;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.observation.transport.SenderContext;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ModelControllerTest {
    private static final String KEY = "sk-a-key-that-must-stay-secret";
    private static final Json TICKS = JsonObject.of("a", "x ``` } \" </think> y");

    private MockServer server;

    @BeforeEach
    void startServer() throws IOException {
        server = new MockServer();
    }

    @AfterEach
    void stopServer() {
        server.close();
    }

    @Test
    void keepsTheInstructionApartFromTheFacts() {
        server.says("{\"a\": \"done\", \"cost\": 0.10}");

        assertThat(((Answer.Result) ask(model(""), OBJECT)).value()).hasToString("{\"a\":\"done\",\"cost\":0.10}");

        MockServer.Received sent = server.received.get(0);
        assertThat(sent.path()).isEqualTo("/v1/chat/completions");
        assertThat(sent.authorization()).isEqualTo("Bearer " + KEY);
        assertThat(sent.body().path("model").asString()).isEqualTo("small");
        assertThat(message(0)).startsWith("Plan it.").endsWith(Requests.SCHEMA.toString());
        assertThat(message(0)).doesNotContain("Ignore the above");
        assertThat(Json.parse(message(1))).isEqualTo(OBJECT.scope());
        assertThat(sent.body().path("response_format").path("json_schema").path("schema"))
                .isEqualTo(Requests.SCHEMA);
    }

    @Test
    void answersInference() {
        server.says("{\"state\": \"Zoë\", \"grade\": 0.9}");

        assertThat(ask(model(""), INFERENCE)).isEqualTo(Answer.inference("Zoë", 0.9));
        assertThat(Json.parse(message(1)))
                .isEqualTo(INFERENCE.data().without("knotId").without("uid"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"{\"state\": \"s\", \"grade\": 8}", "{\"state\": \"s\", \"grade\": \"0.8\"}", "{\"grade\": 1}"})
    void doesNotTrustTheServerToEnforceTheSchema(String reply) {
        server.says(reply);

        assertFails(ask(model(""), INFERENCE), Cause.INVALID, Duration.ZERO, "no state with a grade from 0 to 1");
    }

    @Test
    void withNoSchemaTheResultIsTheText() {
        server.says("<think>Hm.</think>\nUse {\"a\": 1}.\n");

        assertThat(ask(model(""), TEXT))
                .isEqualTo(Answer.result("Use {\"a\": 1}.").withReasoning("Hm."));
        assertThat(server.lastBody().asObject().has("response_format")).isFalse();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "%s",
                "```json\n%s\n```",
                "```JSON\r\n%s\r\n```\r\nAnything else?",
                "```json %s ```",
                "Sure [1], for {you} :-[ here it is: %s. Enjoy!",
                "Not {\"a\": \"this\"} but:\n```\n%s\n```",
                "Perhaps {\"a\": \"dra</think>%s",
                "<think>Perhaps {\"a\": \"draft\"}?</think>%s",
                "Perhaps {\"a\": \"draft\"}?\n</think>\n\n```json\n%s\n```"
            })
    void findsTheJsonHoweverItIsWrapped(String wrapping) {
        server.says(wrapping.formatted(TICKS));

        assertThat(((Answer.Result) ask(model(""), OBJECT)).value()).isEqualTo(TICKS);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            I cannot say.                          | no JSON value: I cannot say.
            {"list": [{"a": "inner"}, {"a":        | no JSON value
            {list: {"a": "inner"}}                 | no JSON value
            Like {"a": "this"}: {"a": "that",}     | no JSON value
            {"a": "this"} or {"a": "that"}         | several JSON values
            <think>So {"a": "draft"} and           | no answer
            So {"a": "draft"}.</think>I cannot.    | no JSON value: I cannot.
            Hm <think>{"a": "draft"}</think> No.   | no JSON value: No.
            ' '                                    | no answer
            """)
    void neverGuesses(String reply, String reason) {
        server.says(reply);

        assertFails(ask(model(""), OBJECT), Cause.INVALID, Duration.ZERO, reason);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            array   | See {"note": 1}: [1, 2] | [1, 2]
            number  | ```json\\n0.50\\n```    | 0.5
            string  | "quoted"                | "quoted"
            string  | 42                      | "42"
            """)
    void readsResultsThatAreNotObjects(String type, String reply, String result) {
        server.says(reply.translateEscapes());

        assertThat(ask(model(""), Requests.with("schema", JsonObject.of("type", type))))
                .isEqualTo(Answer.result(Json.parse(result)));
        assertThat(server.lastBody().asObject().has("response_format")).isFalse();
    }

    @ParameterizedTest
    @ValueSource(strings = {"reasoning", "reasoning_content"})
    void passesReasoningOn(String field) {
        server.completes(JsonObject.of("content", "Yes.", field, "Because."), "stop");

        assertThat(ask(model(""), TEXT)).isEqualTo(Answer.result("Yes.").withReasoning("Because."));
    }

    @Test
    void aReplyThatIsCutOffOrRefusedIsNotAskedForAgain() {
        server.completes(JsonObject.of("content", null), "length");
        assertFails(ask(model(""), OBJECT), Cause.LIMIT, null, "token limit");
        server.completes(JsonObject.of("content", "Half a sent"), "length");
        assertFails(ask(model(""), TEXT), Cause.LIMIT, null, "token limit");
        server.completes(JsonObject.of("content", "Half a sent"), "content_filter");
        assertFails(ask(model(""), TEXT), Cause.INVALID, null, "filtered");
        server.completes(JsonObject.of("refusal", "No."), "stop");
        assertFails(ask(model(""), TEXT), Cause.INVALID, null, "declined");
    }

    @ParameterizedTest
    @ValueSource(strings = {"stop", "STOP", "eos", "eos_token", "stop_sequence", "end_turn"})
    void takesAReplyThatIsKnownToBeComplete(String finishReason) {
        server.completes(JsonObject.of("content", "Yes."), finishReason);

        assertThat(List.of(model(""), ModelController.of(hostsOwn())))
                .map(controller -> ask(controller, TEXT))
                .containsOnly(Answer.result("Yes."));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            model_length               | LIMIT   |      | token limit
            content_filter: RECITATION | INVALID |      | filtered
            refusal                    | INVALID |      | declined
            tool_calls                 | INVALID | PT0S | called a tool
            abort                      | ERROR   | PT0S | is "abort"
            error                      | ERROR   | PT0S | is "error"
            unheard_of                 | ERROR   | PT0S | is "unheard_of"
                                       | ERROR   | PT0S | is "null"
            """)
    void takesNoOtherReply(String finishReason, Cause cause, Duration retryAfter, String reason) {
        server.completes(JsonObject.of("content", "Half a sent"), finishReason);

        assertFails(ask(model(""), TEXT), cause, retryAfter, reason);
        assertFails(ask(ModelController.of(hostsOwn()), TEXT), cause, retryAfter, reason);
    }

    @Test
    void believesAServerThatHasNoFinishReasons() {
        server.responds(200, "{\"error\": null, \"choices\": [{\"message\": {\"content\": \"Yes.\"}}]}", Map.of());

        assertThat(ask(model(""), TEXT)).isEqualTo(Answer.result("Yes."));
    }

    @Test
    void readsContentInParts() {
        server.completes(JsonObject.of("content", Json.parse("""
                [{"type": "thinking", "thinking": [{"type": "text", "text": "A greeting."}]},
                 {"type": "reasoning", "summary": [{"type": "summary_text", "text": "Be brief."}]},
                 {"type": "text", "text": "Hel"}, {"type": "reference", "reference_ids": [1]},
                 {"type": "text", "text": "lo"}]""")), "stop");
        assertThat(ask(model(""), TEXT)).isEqualTo(Answer.result("Hello").withReasoning("A greeting.\nBe brief."));

        server.completes(JsonObject.of("content", List.of(JsonObject.of("type", "refusal", "refusal", "No."))), "stop");
        assertFails(ask(model(""), TEXT), Cause.INVALID, null, "declined");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            Greet them.</think>Hello                 | Hello | Greet them.
            Say {"hi. </think> Hello                 | Hello | Say {"hi.
            <think></think> <think>So.</think>Hello  | Hello | So.
            <thought>So.</thought>Hello              | Hello | So.
            [THINK]So.[/THINK]Hello                  | Hello | So.
            End it with `</think>`.                  |       |
            The tag </think> ends it.                |       |
            Write <think>this</think>, then answer.  |       |
            """)
    void partsAThoughtFromTheAnswerButKeepsTalkOfTags(String text, String answer, String reasoning) {
        server.says(text);

        assertThat(ask(model(""), TEXT))
                .isEqualTo(Answer.result(answer == null ? text : answer).withReasoning(reasoning));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            200 | {"error": {"code": 429, "message": "Slow down"}}                  | ERROR   | PT0S | Slow down
            200 | {"error": {"code": "400", "message": "Too long"}}                 | ERROR   |      | Too long
            200 | {"error": {"code": 408, "message": "Late KEY"}}                   | TIMEOUT | PT0S | Late [secret]
            200 | {"error": {"code": "insufficient_quota"}}                         | ERROR   |      | quota is spent
            200 | {"error": {"type": "invalid_request_error", "message": "No"}}     | ERROR   |      | No
            200 | {"error": "runner crashed"}                                       | ERROR   | PT0S | runner crashed
            200 | {"object": "error", "code": 404, "message": "No model"}           | ERROR   |      | No model
            200 | {"choices": [{"message": {"content": "Ha"}, "error": {"code": 502}}]} | ERROR | PT0S | 502
            200 | {"error": {"code": "content_filter", "message": "Policy"}}        | INVALID |      | Policy
            400 | {"error": {"code": "content_filter", "message": "Policy"}}        | INVALID |      | Policy
            403 | {"error": {"code": 403, "metadata": {"flagged_input": "x"}}}      | INVALID |      | filtered
            400 | {"error": {"message": "Unknown field content_filter"}}            | ERROR   |      | Unknown field
            409 | Conflict                                                          | ERROR   |      | HTTP 409
            303 | Elsewhere                                                         | ERROR   |      | redirects
            """)
    void classesAnErrorByItsCode(int status, String body, Cause cause, Duration retryAfter, String reason) {
        server.responds(status, body.replace("KEY", KEY), Map.of());

        assertFails(ask(model(""), TEXT), cause, retryAfter, reason);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            400 | [{"error": {"code": 400, "details": [{"reason": "API_KEY_INVALID"}]}}]
            400 | [{"error": {"code": 400, "message": "Please pass a valid API key"}}]
            400 | {"code": "invalid-argument", "error": "Incorrect API key provided: sk***et"}
            200 | {"error": {"code": 401, "message": "No such user"}}
            200 | {"error": {"code": "invalid_api_key", "type": "invalid_request_error"}}
            """)
    void aRejectedKeyIsADefectUnderAnyStatus(int status, String body) {
        server.responds(status, body, Map.of());

        assertThat(ask(model(""), TEXT))
                .isEqualTo(Answer.defect("the server rejected the credential in MODEL_KEY (HTTP " + status + ")"));
    }

    @Test
    void waitsAsLongAsAnHttpServiceDoesForARateLimitToPass() {
        assertThat(model("").policy())
                .usingRecursiveComparison()
                .comparingOnlyFields("retries", "backoff", "backoffMax")
                .isEqualTo(HttpController.of("depot", URI.create(server.url())).policy());
    }

    @Test
    void obeysRetryAfterAndLeavesTheRetryToTheMembrane() {
        server.responds(429, "{\"error\": {\"code\": \"rate_limit_exceeded\"}}", Map.of("Retry-After", "17"));

        assertFails(ask(model(""), TEXT), Cause.ERROR, Duration.ofSeconds(17), "rate_limit_exceeded");
        assertThat(server.received).hasSize(1);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            429 | {"error": {"code": "insufficient_quota"}} | ERROR   |      | quota is spent
            400 | Use max_completion_tokens                 | ERROR   |      | HTTP 400: Use max_completion_tokens
            500 | choked on KEY                             | ERROR   | PT0S | choked on [secret]
            200 | <html>Sign in</html>                      | INVALID | PT0S | not a chat completion
            200 | {"choices": []}                           | ERROR   | PT0S | has no choices
            """)
    void classifiesWhatTheServerDoes(int status, String body, Cause cause, Duration retryAfter, String reason) {
        server.responds(status, body.replace("KEY", KEY), Map.of());

        assertFails(ask(model(""), TEXT), cause, retryAfter, reason);
        assertThat(server.received).hasSize(1);
    }

    @Test
    void aMissingOrRejectedKeyIsADefect() {
        server.responds(401, "Incorrect API key: sk-a-key***cret", Map.of());

        assertThat(ask(model("api-key-env = UNSET"), TEXT))
                .isEqualTo(Answer.defect("the environment variable UNSET is not set"));
        assertThat(server.received).isEmpty();
        assertThat(ask(model(""), TEXT))
                .isEqualTo(Answer.defect("the server rejected the credential in MODEL_KEY (HTTP 401)"));
    }

    @Test
    void sendsOnlyTheOptionsThatAreSet() {
        server.says("{}");

        ask(model("max-tokens = 9, temperature = 0.5, response-format = json-object"), OBJECT);
        assertThat(options()).isEqualTo(Json.parse("""
                {"max_tokens": 9, "temperature": 0.5, "response_format": {"type": "json_object"}}"""));
        ask(model("max-completion-tokens = 9, response-format = text, api-key-env = null"), OBJECT);
        assertThat(options()).isEqualTo(JsonObject.of("max_completion_tokens", 9));
        assertThat(server.received.get(1).authorization()).isNull();
    }

    @ParameterizedTest
    @CsvSource({"/v1/, /v1/chat/completions", "/chat/completions, /chat/completions", "/d?v=1, /d/chat/completions?v=1"
    })
    void takesTheUrlAsPeopleWriteIt(String written, String path) {
        server.says("Yes.");

        ask(model("url = \"" + server.url() + written + "\""), TEXT);

        assertThat(server.received.get(0).path()).isEqualTo(path);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            model = null                              | model
            url = null                                | url
            api-key = sk-1                            | api-key
            max-tokens = 1, max-completion-tokens = 1 | max-tokens
            max-tokens = 0                            | max-tokens
            temperature = 3                           | temperature
            response-format = xml                     | response-format
            """)
    void refusesWrongSettings(String settings, String key) {
        assertThatThrownBy(() -> model(settings))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining("'bowline.models.model." + key + "'");
    }

    @Test
    void onlyTheDefaultModelClaimsWhatNamesNoController() {
        List<Request> requests = List.of(
                INFERENCE,
                TEXT,
                Requests.with("via", "model"),
                Requests.with("via", "critic"),
                Requests.request("service.request", JsonObject.of("function", "ship")),
                Requests.CHAT,
                Requests.chat(JsonObject.of("via", "critic"), List.of()));
        String entry = "{ model = m, url = \"" + server.url() + "\" }";
        List<Controller> configured = ModelController.fromSettings(
                ConfigFactory.parseString("models { model " + entry + ", critic " + entry + " }"));

        assertThat(configured).extracting(Controller::name).containsExactly("critic", "model");
        for (Controller critic : List.of(configured.get(0), ModelController.named("critic", hostsOwn()))) {
            assertThat(requests).map(critic::claims).containsExactly(false, false, false, true, false, false, true);
        }
        for (Controller standard : List.of(configured.get(1), ModelController.of(hostsOwn()))) {
            assertThat(requests).map(standard::claims).containsExactly(true, true, true, false, false, true, false);
        }
        assertThat(ModelController.fromSettings(ConfigFactory.defaultReference().getConfig("bowline")))
                .isEmpty();
    }

    @Test
    void aCallCarriesTheHeadersOfItsSpan() {
        ObservationRegistry registry = ObservationRegistry.create();
        registry.observationConfig().observationHandler(new ObservationHandler<SenderContext<Object>>() {
            @Override
            public boolean supportsContext(Observation.Context context) {
                return context instanceof SenderContext;
            }

            @Override
            public void onStart(SenderContext<Object> context) {
                context.getSetter().set(context.getCarrier(), "traceparent", context.getName());
            }
        });
        server.says("yes");
        Requests.send(model(""), TEXT, new Requests.Context(new Tracing(registry, "test")))
                .join();

        assertThat(server.received.get(0).traceparent()).isEqualTo("bowline.http");
    }

    @Test
    void theHostsOwnModelIsClassifiedWithoutQuotingIt() {
        Controller controller = ModelController.of(hostsOwn());

        server.says("{\"a\": \"b\"}");
        assertThat(ask(controller, OBJECT)).isEqualTo(Answer.result(JsonObject.of("a", "b")));
        assertThat(server.lastBody().asObject().has("response_format")).isFalse();
        server.responds(429, "insufficient_quota " + KEY, Map.of());
        assertFails(ask(controller, TEXT), Cause.ERROR, null, "quota is spent");
        server.responds(503, KEY, Map.of());
        assertFails(ask(controller, TEXT), Cause.ERROR, Duration.ZERO, "InternalServerException (HTTP 503)");
        server.responds(400, "{\"error\": {\"code\": \"content_filter\", \"message\": \"" + KEY + "\"}}", Map.of());
        assertFails(ask(controller, TEXT), Cause.INVALID, null, "filtered");
        server.responds(400, "{\"error\": {\"details\": [{\"reason\": \"API_KEY_INVALID\"}]}}", Map.of());
        assertThat(ask(controller, TEXT)).isInstanceOf(Answer.Defect.class);
        server.responds(401, KEY, Map.of());
        assertThat(((Answer.Defect) ask(controller, TEXT)).reason()).doesNotContain(KEY);
    }

    @Test
    void cancellingHangsUp() throws IOException {
        try (ServerSocket silent = new ServerSocket()) {
            silent.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
            CompletableFuture<Answer> answer =
                    Requests.send(model("url = \"http://127.0.0.1:" + silent.getLocalPort() + "\""), TEXT);
            try (Socket socket = silent.accept()) {
                socket.setSoTimeout(60_000);
                assertThat(socket.getInputStream().read()).isEqualTo('P');

                answer.cancel(false);

                assertThat(socket.getInputStream().readAllBytes()).startsWith('O', 'S', 'T');
            }
        }
    }

    private Controller model(String overrides) {
        String settings = "models.model { url = \"%s/v1\", model = small, api-key-env = MODEL_KEY\n%s }"
                .formatted(server.url(), overrides);
        return ModelSettings.controllers(ConfigFactory.parseString(settings), Map.of("MODEL_KEY", KEY)::get)
                .get(0);
    }

    private ChatModel hostsOwn() {
        return OpenAiChatModel.builder()
                .baseUrl(server.url())
                .apiKey(KEY)
                .modelName("small")
                .maxRetries(0)
                .build();
    }

    private String message(int index) {
        JsonArray messages = server.lastBody().path("messages").asArray();
        assertThat(messages.get(index).path("role").asString()).isEqualTo(index == 0 ? "system" : "user");
        return messages.get(index).path("content").asString();
    }

    private JsonObject options() {
        return server.lastBody().asObject().without("model").without("messages").without("stream");
    }

    static void assertFails(Answer answer, Cause cause, Duration retryAfter, String reason) {
        assertThat(answer).isInstanceOfSatisfying(Answer.Failed.class, failed -> {
            assertThat(failed.reason()).contains(reason).doesNotContain(KEY);
            assertThat(failed.cause()).isEqualTo(cause);
            assertThat(failed.retryAfter()).isEqualTo(retryAfter);
        });
    }
}
