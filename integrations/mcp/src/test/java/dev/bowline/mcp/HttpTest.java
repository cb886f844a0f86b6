package dev.bowline.mcp;

import static dev.bowline.mcp.Client.failure;
import static dev.bowline.mcp.Client.names;
import static dev.bowline.mcp.Client.value;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.core.Cause;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import dev.bowline.mcp.Shop.Era;
import dev.bowline.membrane.Answer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class HttpTest {
    private static final String TOKEN = "tok-0123456789/abcdef";

    private final Shop shop = new Shop();
    private final CompletableFuture<Json> gate = new CompletableFuture<>();
    private WebShop web;
    private Client client;

    @BeforeEach
    void open(@TempDir Path folder) throws Exception {
        web = new WebShop(folder);
        client = new Client(web.settings() + "mcp.shop.token-env = SHOP_TOKEN", Map.of("SHOP_TOKEN", TOKEN));
    }

    @AfterEach
    void close() throws Exception {
        gate.complete(Shop.text("late"));
        client.close();
        web.close();
    }

    @ParameterizedTest
    @EnumSource
    void listsEveryPageInOrderAndOnlyWhatHasChanged(Era era) {
        web.serve(shop, era);

        Json first = value(client.list());
        assertThat(names(first)).containsExactly("decline", "echo", "refund");
        assertThat(first.path("tools").asArray().get(2)).isEqualTo(Json.parse("""
                {"name": "refund", "description": "Does refund", "parameters": {
                  "type": "object", "properties": {"order": {"type": "string", "x-mcp-header": "Order"}}}}"""));
        assertThat(value(client.list(first.path("version"))))
                .isEqualTo(first.asObject().without("tools"));
        assertThat(value(client.list()).path("tools")).isSameAs(first.path("tools"));

        web.serve(shop.without("echo"), era);
        Json second = value(client.list(first.path("version")));
        assertThat(names(second)).containsExactly("decline", "refund");
        assertThat(second.path("version")).isNotEqualTo(first.path("version"));
    }

    @ParameterizedTest
    @EnumSource
    void callsAToolWithItsArgumentsIntactAndTheIdempotencyKey(Era era) {
        web.serve(shop, era);
        Json args = Json.parse("""
                {"order": "Zoë 🧶", "sum": 12345678901234567.89, "id": 9007199254740993, "note": null, "in": [{"a": null}]}""");

        assertThat(value(client.call("echo", args))).isEqualTo(args);
        assertThat(value(client.call("refund"))).isEqualTo(Json.of("refunded 7"));
        assertThat(failure(client.call("decline"))).isEqualTo(Answer.failed(Cause.ERROR, "no such order"));
        assertThat(failure(client.call("lost")).reason())
                .contains("shop", era == Era.NEWEST ? "isn't listed" : "Unknown tool")
                .doesNotContain("may have run");

        JsonObject meta =
                web.heard("tools/call").get(0).path("params").path("_meta").asObject();
        assertThat(meta.text("dev.bowline/idempotencyKey")).isEqualTo("run-3");
        assertThat(meta.has("io.modelcontextprotocol/protocolVersion")).isEqualTo(era == Era.NEWEST);
        assertThat(web.heard("initialize")).hasSize(1);
        assertThat(web.heard("notifications/cancelled")).isEmpty();
    }

    @Test
    void listingsThatComeTogetherShareOneFetchAndOneList() {
        web.serve(shop, Era.SESSIONS);
        value(client.call("refund"));
        web.instead.put("tools/list", response -> {
            gate.join();
            response.getWriter().write("""
                    {"jsonrpc": "2.0", "id": 1, "result": {"tools": [{"name": "a", "inputSchema": {}}]}}""");
        });

        List<CompletableFuture<Answer>> answers =
                Stream.generate(client::list).limit(1000).toList();
        answers.get(0).cancel(true);
        gate.complete(null);

        Json tools = value(answers.get(1)).path("tools");
        assertThat(answers.subList(1, 1000)).allMatch(answer -> value(answer).path("tools") == tools);
        assertThat(web.heard("tools/list")).hasSize(1);
    }

    @ParameterizedTest
    @EnumSource
    void aServerThatIsDownIsTriedAgainByTheNextRequest(Era era) throws Exception {
        web.serve(shop, era);
        web.goDown();
        Answer down = Answer.retryable(Cause.ERROR, "cannot connect to the MCP server shop", Duration.ZERO);
        assertThat(failure(client.list())).isEqualTo(down);
        assertThat(failure(client.call("refund"))).isEqualTo(down);

        web.comeUp();
        assertThat(value(client.call("refund"))).isEqualTo(Json.of("refunded 7"));
    }

    @Test
    void callsThatFindTheSessionLostEachRunOnceInOneNewSession() {
        AtomicInteger runs = new AtomicInteger();
        web.serve(shop.with("count", args -> Shop.text("" + runs.incrementAndGet())), Era.SESSIONS);
        value(client.list());
        web.serve(shop, Era.SESSIONS);

        List<CompletableFuture<Answer>> answers =
                Stream.generate(() -> client.call("count")).limit(16).toList();

        assertThat(answers.stream().map(answer -> Integer.valueOf(value(answer).asString())))
                .containsExactlyInAnyOrderElementsOf(
                        IntStream.rangeClosed(1, 16).boxed().toList());
        assertThat(web.heard("initialize")).hasSize(2);
    }

    @Test
    void aServerMayComeBackInAnotherRevision() {
        web.serve(shop, Era.SESSIONS);
        Json listing = value(client.list());
        web.serve(shop, Era.NEWEST);
        assertThat(value(client.list())).isEqualTo(listing);

        web.serve(shop, Era.SESSIONS);
        assertThat(value(client.list())).isEqualTo(listing);
    }

    @ParameterizedTest
    @CsvSource({
        "SESSIONS, 200, text/event-stream, ': then nothing'",
        "SESSIONS, 200, application/json, '{\"jsonrpc\":'",
        "SESSIONS, 200, application/json, '[]'",
        "SESSIONS, 502, text/plain, Bad gateway",
        "NEWEST, 200, text/event-stream, ': then nothing'",
        "NEWEST, 502, text/plain, Bad gateway"
    })
    void aCallWhoseAnswerIsLostIsNotSentAgain(Era era, int status, String type, String body) {
        web.serve(shop, era);
        web.instead.put("tools/call", reply(status, type, body));

        assertThat(failure(client.call("refund")).reason())
                .contains("the MCP server shop")
                .endsWith("the tool may have run")
                .doesNotContain("in-the-url");
        assertThat(web.heard("tools/call")).hasSize(1);
    }

    @Test
    void aCancelledCallIsCancelledAtTheServerAndHoldsUpNoOther() {
        web.serve(shop.with("wait", args -> gate.join()), Era.SESSIONS);
        CompletableFuture<Answer> waiting = client.call("wait");
        Json id = web.first("tools/call").join().path("id");
        assertThat(value(client.call("refund"))).isEqualTo(Json.of("refunded 7"));

        waiting.cancel(true);

        assertThat(web.first("notifications/cancelled").join().path("params").path("requestId"))
                .isEqualTo(id);
    }

    @Test
    void aHandshakeThatNobodyAwaitsIsGivenUp() {
        web.serve(shop, Era.SESSIONS);
        web.instead.put("initialize", response -> gate.join());
        CompletableFuture<Answer> waiting = client.call("refund");
        web.first("initialize").join();
        waiting.cancel(true);
        web.instead.clear();

        assertThat(names(value(client.list()))).hasSize(3);
    }

    @ParameterizedTest
    @EnumSource
    void theTokenGoesIntoItsHeaderAndIsCutFromWhatComesBack(Era era) {
        web.serve(shop.with("tell", args -> Shop.text("got " + web.authorization)), era);
        assertThat(value(client.call("tell"))).isEqualTo(Json.of("got Bearer [secret]"));

        web.instead.put("tools/call", reply(403, "text/plain", TOKEN + " may not"));
        assertThat(failure(client.call("tell")))
                .isEqualTo(Answer.failed(Cause.ERROR, "the MCP server shop answered HTTP 403: [secret] may not"));

        web.instead.put("tools/list", reply(401, "text/plain", "tok-0123 is wrong"));
        assertThat(client.list().join())
                .isEqualTo(Answer.defect("the server rejected the credential in SHOP_TOKEN (HTTP 401)"));
    }

    @Test
    void aMissingTokenIsADefect() {
        try (Client lacking = new Client(web.settings() + "mcp.shop.token-env = SHOP_TOKEN")) {
            assertThat(lacking.list().join())
                    .isEqualTo(Answer.defect("the environment variable SHOP_TOKEN is not set"));
        }
        assertThat(web.heard("initialize")).isEmpty();
    }

    @Test
    void aListingObeysRetryAfter() {
        web.instead.put("initialize", response -> {
            response.setHeader("Retry-After", "30");
            response.setStatus(429);
        });

        assertThat(failure(client.list()).retryAfter()).isEqualTo(Duration.ofSeconds(30));
    }

    @Test
    void anAddressThatIsNoMcpServerIsSaidSo() {
        web.instead.put("initialize", reply(404, "text/plain", "No such page"));
        web.instead.put("server/discover", reply(400, "text/plain", "What?"));

        assertThat(failure(client.list()))
                .isEqualTo(Answer.failed(Cause.ERROR, "the MCP server shop answered HTTP 404: No such page"));
    }

    @Test
    void aMessageThatIsTooLargeFailsOnlyItsRequest() {
        web.serve(shop, Era.SESSIONS);
        web.instead.put("tools/call", reply(200, "application/json", " ".repeat(Codec.MESSAGE_MAX + 1)));

        assertThat(failure(client.call("refund")).cause()).isEqualTo(Cause.LIMIT);
        assertThat(names(value(client.list()))).hasSize(3);
    }

    @Test
    void aStopEndsTheSessionAndAStartOpensAnother() {
        web.serve(shop, Era.SESSIONS);
        value(client.list());

        client.close();
        assertThat(web.heard("DELETE")).hasSize(1);
        assertThat(failure(client.list()).reason()).contains("stopped");

        client.start("");
        assertThat(names(value(client.list()))).hasSize(3);
    }

    private static WebShop.Reply reply(int status, String type, String body) {
        return response -> {
            response.setStatus(status);
            response.setContentType(type);
            response.getWriter().write(body);
        };
    }
}
