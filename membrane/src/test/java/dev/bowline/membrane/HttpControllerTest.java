package dev.bowline.membrane;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigFactory;
import dev.bowline.core.Cause;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.nio.charset.Charset;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HttpControllerTest {
    private static final String TOKEN = "t0ken/that-must-stay-secret";
    private static final JsonObject DATA = Json.parse("""
            {"bindId": "ship", "uid": "ship#1", "instruction": "Ship it.", "via": "depot", "scope": {"to": "Zoë"}}""").asObject();

    private record Received(String method, Headers headers, Json body) {}

    private final List<Received> received = new CopyOnWriteArrayList<>();
    private volatile HttpHandler reply;
    private HttpServer server;
    private URI url;

    @BeforeEach
    void startServer() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            try (exchange) {
                Json body = Json.parse(new String(exchange.getRequestBody().readAllBytes(), UTF_8));
                received.add(new Received(exchange.getRequestMethod(), exchange.getRequestHeaders(), body));
                reply.handle(exchange);
            }
        });
        server.start();
        url = URI.create("http://127.0.0.1:" + server.getAddress().getPort() + "/hook?sig=hidden");
    }

    @AfterEach
    void stopServer() {
        server.stop(0);
    }

    @Test
    void postsTheSameRequestUnderTheSameKeyAndGivesTheReply() {
        replyWith(201, "\uFEFF{\"price\": 19.90}");
        Controller depot = HttpController.of("depot", url);

        assertThat(ask(depot)).isEqualTo(Answer.result(Json.parse("{\"price\": 19.90}")));
        depot.discharge(request(DATA, 2)).toCompletableFuture().join();

        assertThat(received).hasSize(2).allSatisfy(sent -> {
            assertThat(sent.method()).isEqualTo("POST");
            assertThat(sent.body()).isEqualTo(DATA.with("key", "order-17"));
            assertThat(sent.headers().get("Idempotency-Key")).containsExactly("run-7");
            assertThat(sent.headers()).doesNotContainKey("Authorization");
        });
    }

    @Test
    void claimsOnlyItsOwnVia() {
        Controller depot = HttpController.of("depot", url);

        assertThat(depot.claims(request(DATA, 1))).isTrue();
        assertThat(depot.claims(request(DATA.with("via", "bank"), 1))).isFalse();
        assertThat(depot.claims(request(DATA.without("via"), 1))).isFalse();
        assertThatIllegalArgumentException().isThrownBy(() -> HttpController.of("caller", url));
    }

    @Test
    void anEmptyReplyIsNull() {
        replyWith(204, "");

        assertThat(ask(withToken(TOKEN))).isEqualTo(Answer.result(null));
    }

    @ParameterizedTest
    @CsvSource({
        "400, , ERROR, , HTTP 400: no good",
        "403, , ERROR, , HTTP 403",
        "409, , ERROR, PT0S, still be in progress; HTTP 409",
        "409, 2, ERROR, PT2S, HTTP 409",
        "429, 1.5, ERROR, PT1.5S, HTTP 429",
        "429, soon, ERROR, PT0S, HTTP 429",
        "429, 86400, ERROR, , a wait of 86400 s",
        "500, , ERROR, PT0S, HTTP 500",
        "503, 'Sun, 06 Nov 1994 08:49:37 GMT', ERROR, PT0S, HTTP 503",
        "504, , TIMEOUT, PT0S, HTTP 504",
        "307, , ERROR, , redirects are not followed"
    })
    void classifiesFailures(int status, String retryAfter, Cause cause, Duration wait, String reason) {
        replyWith(status, "no\ngood", "Retry-After", retryAfter, "Location", url.toString());

        Answer.Failed failed = (Answer.Failed) ask(withToken(TOKEN));

        assertThat(failed.cause()).isEqualTo(cause);
        assertThat(failed.retryAfter()).isEqualTo(wait);
        assertThat(failed.reason()).contains(reason).doesNotContain("hidden");
        assertThat(received).hasSize(1);
    }

    @Test
    void measuresARetryDateByTheServersClock() throws IOException {
        Instant then = Instant.parse("2001-02-03T04:05:06Z");
        DateTimeFormatter http = DateTimeFormatter.RFC_1123_DATE_TIME.withZone(ZoneOffset.UTC);
        try (ServerSocket listener = listen()) {
            CompletableFuture<Answer> answer = askAt(listener);
            try (Socket socket = listener.accept()) {
                String head = "HTTP/1.1 503 Busy\r\nDate: %s\r\nRetry-After: %s\r\nContent-Length: 0\r\n\r\n"
                        .formatted(http.format(then), http.format(then.plusSeconds(90)));
                socket.getOutputStream().write(head.getBytes(UTF_8));

                assertThat(answer.join()).isEqualTo(Answer.retryable(Cause.ERROR, "HTTP 503", Duration.ofSeconds(90)));
            }
        }
    }

    @Test
    void refusesAReplyThatNeverEnds() {
        reply = exchange -> {
            exchange.sendResponseHeaders(200, 0);
            while (true) {
                exchange.getResponseBody().write(new byte[1 << 16]);
            }
        };

        assertThat(ask(withToken(TOKEN))).isInstanceOfSatisfying(Answer.Failed.class, failed -> {
            assertThat(failed.cause()).isEqualTo(Cause.LIMIT);
            assertThat(failed.reason()).matches("the service did the work \\(HTTP 200\\), but .* over \\d+ MiB.*");
            assertThat(failed.retryAfter()).isNull();
        });
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            200 | text/plain                          | UTF-8        | OK, Zoë    | "OK, Zoë"
            202 | text/plain; charset="windows-1252"  | windows-1252 | 5 €        | "5 €"
            200 | application/json; charset=utf-16le  | UTF-16LE     | ["Zoë"]    | ["Zoë"]
            200 | application/json                    | UTF-16       | ["Zoë"]    | ["Zoë"]
            200 | application/json                    | ISO-8859-1   | "Zoë"      | "Zoë"
            200 | text/plain; charset=unheard-of      | UTF-8        | Zoë        | "Zoë"
            200 | application/json                    | UTF-8        | Accepted   | "Accepted"
            200 | text/plain                          | UTF-8        | {"a": 1}   | {"a": 1}
            303 | text/html                           | UTF-8        | <a>See</a> | "<a>See</a>"
            """)
    void aSuccessGivesItsJsonOrItsText(int status, String type, Charset charset, String body, String result) {
        reply = exchange -> {
            exchange.getResponseHeaders().add("Content-Type", type);
            exchange.getResponseHeaders().add("Location", url.toString());
            exchange.sendResponseHeaders(status, 0);
            exchange.getResponseBody().write(body.getBytes(charset));
        };

        assertThat(ask(withToken(TOKEN))).isEqualTo(Answer.result(Json.parse(result)));
        assertThat(received).hasSize(1);
    }

    @Test
    void textThatLooksLikeANumberStaysTextIfTheSchemaWantsAString() {
        replyWith(200, "12e3", "Content-Type", "text/plain");
        Request wantsText = request(DATA.with("schema", JsonObject.of("type", "string")), 1);

        assertThat(withToken(TOKEN).discharge(wantsText).toCompletableFuture().join())
                .isEqualTo(Answer.result("12e3"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            204 | Content-Length: 5          |          | null
            204 | Content-Length: 2          | OK       | null
            204 | Content-Length: none       |          | null
            204 | Transfer-Encoding: chunked |          | null
            205 | Content-Length: 5          |          | null
            200 | Content-Length: 0          |          | null
            303 | Content-Length: 5          |          | null
            303 | Content-Length: 0          |          | null
            200 | Content-Length: 50         | {"a": 1} | {"a": 1}
            """)
    void aWrongLengthDoesNotSpoilASuccess(int status, String header, String body, String result) throws IOException {
        assertThat(answerTo(status, header, body == null ? "" : body)).isEqualTo(Answer.result(Json.parse(result)));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            Content-Length: 50     | {"a":  | the reply broke off
            Content-Length: 50     | 12     | the reply broke off
            Content-Length: 500    | ''     | the reply broke off
            Transfer-Encoding: chunked | '' | the reply broke off
            Content-Length: two    | OK     | the reply broke off
            Content-Encoding: gzip | packed | the reply is compressed, though it was asked not to be
            """)
    void aSuccessWhoseBodyIsLostIsFinalAndSaysThatTheWorkIsDone(String header, String body, String why)
            throws IOException {
        assertThat(answerTo(201, header, body))
                .isEqualTo(Answer.failed(Cause.INVALID, "the service did the work (HTTP 201), but " + why));
    }

    @Test
    void aFailureWhoseBodyBreaksOffKeepsItsStatus() throws IOException {
        assertThat(answerTo(422, "Content-Length: 50", "bad")).isEqualTo(Answer.failed(Cause.ERROR, "HTTP 422"));
    }

    @Test
    void aSuccessThatStallsUntilItsTimeoutIsNotSentAgain() throws IOException {
        try (ServerSocket listener = listen()) {
            Controller depot = HttpController.of("depot", URI.create("http://127.0.0.1:" + listener.getLocalPort()));
            CompletableFuture<Answer> first = depot.discharge(request(DATA, 1)).toCompletableFuture();
            try (Socket socket = listener.accept()) {
                socket.setSendBufferSize(4096);
                socket.getOutputStream().write("HTTP/1.1 200 OK\r\nContent-Length: 16000000\r\n\r\n".getBytes(UTF_8));
                // More than the sockets hold, so the client has read the status by the time that this returns.
                socket.getOutputStream().write(new byte[1 << 20]);

                first.cancel(true);

                assertThat(depot.discharge(request(DATA, 2)).toCompletableFuture())
                        .isCompletedWithValue(Answer.failed(
                                Cause.INVALID, "the service did the work (HTTP 200), but the reply broke off"));
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"400", "403"})
    void anErrorThatSpeaksOfAKeyIsAFailureUnlessItIsA401(int status) {
        String body = "{\"error\":\"Invalid API key in field customer\"}";
        replyWith(status, body);

        assertThat(ask(HttpController.of("depot", url)))
                .isEqualTo(Answer.failed(Cause.ERROR, "HTTP " + status + ": " + body));
    }

    @Test
    void cutsOutATokenHoweverItsPunctuationIsEscaped() {
        replyWith(200, "[\"a\\u002Blong\\/secret\\u003d\\u003d000\", \"a%2blong%2Fsecret%3D%3D000\"]");

        assertThat(ask(withToken("a+long/secret==000"))).isEqualTo(Answer.result(List.of("[secret]", "[secret]")));
    }

    @Test
    void aDroppedConnectionMayBeRetriedButIsNotResentInSilence() {
        reply = exchange -> {};

        Answer.Failed failed = (Answer.Failed) ask(withToken(TOKEN));

        assertThat(failed.reason()).contains("broke off").doesNotContain("hidden");
        assertThat(failed.retryAfter()).isZero();
        assertThat(received).hasSize(1);
    }

    @Test
    void namesAServerThatIsDown() throws IOException {
        try (Socket deaf = new Socket()) {
            deaf.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
            String address = "127.0.0.1:" + deaf.getLocalPort();

            assertThat(ask(HttpController.of("depot", URI.create("http://" + address + "/hidden"))))
                    .isEqualTo(Answer.retryable(Cause.ERROR, "cannot connect to " + address, Duration.ZERO));
        }
    }

    @Test
    void cancellingHangsUp() throws IOException {
        try (ServerSocket listener = listen()) {
            CompletableFuture<Answer> answer = askAt(listener);
            try (Socket socket = listener.accept()) {
                socket.setSoTimeout(60_000);
                assertThat(socket.getInputStream().read()).isEqualTo('P');

                answer.cancel(false);

                assertThat(socket.getInputStream().readAllBytes()).startsWith('O', 'S', 'T');
            }
        }
    }

    @Test
    void sendsTheTokenAndCutsItOutOfWhatComesBack() {
        Controller depot = withToken(TOKEN + "\n");

        replyWith(200, "[\"" + TOKEN + "\", \"" + TOKEN.replace("/", "\\/") + "\"]");
        assertThat(ask(depot)).isEqualTo(Answer.result(List.of("[secret]", "[secret]")));
        replyWith(400, "bad header " + TOKEN);
        assertThat(ask(depot)).isEqualTo(Answer.failed(Cause.ERROR, "HTTP 400: bad header [secret]"));
        replyWith(401, "wrong key " + TOKEN.substring(0, 8));
        assertThat(ask(depot)).isEqualTo(Answer.defect("the server rejected the credential in DEPOT_TOKEN (HTTP 401)"));
        assertThat(received.get(0).headers().get("Authorization")).containsExactly("Bearer " + TOKEN);
    }

    @Test
    void aDummyTokenDoesNotSpoilResults() {
        replyWith(200, "\"none left\"");

        assertThat(ask(withToken("none"))).isEqualTo(Answer.result("none left"));
    }

    @Test
    void aMissingOrMalformedTokenIsADefectAndNothingIsSent() {
        assertThat(ask(withToken(null))).isEqualTo(Answer.defect("the environment variable DEPOT_TOKEN is not set"));
        assertThat(((Answer.Defect) ask(withToken("two\nlines"))).reason()).doesNotContain("lines");
        assertThat(received).isEmpty();
    }

    @Test
    void noSettingsGiveNoControllers() {
        assertThat(HttpController.fromSettings(ConfigFactory.empty())).isEmpty();
        assertThat(HttpController.fromSettings(ConfigFactory.parseString("http.depot = null")))
                .isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            depot {}                                                   | http.depot.url       | it is required
            depot { url = "127.0.0.1/hush" }                           | http.depot.url       | must start with http
            depot { url = "http://127.0.0.1/a hush" }                  | http.depot.url       | not a URL
            depot { url = "http://me:hush@127.0.0.1" }                 | http.depot.url       | no user or password
            depot { url = "http://127.0.0.1", token = hush }           | http.depot.token     | one of url, token-env
            depot { url = "http://127.0.0.1", token-env = hush }       | http.depot.token-env | not the secret itself
            url = "http://127.0.0.1/hush"                              | http.url             | a named entry
            caller { url = "http://127.0.0.1" }                        | http.caller          | reserved
            """)
    void wrongSettingsAreNamedButNotQuoted(String entry, String path, String cause) {
        assertThatThrownBy(() -> HttpController.fromSettings(ConfigFactory.parseString("http {" + entry + "}")))
                .isInstanceOf(ConfigException.class)
                .hasMessageContainingAll("'bowline." + path + "'", cause)
                .hasMessageNotContaining("hush");
    }

    private void replyWith(int status, String body, String... headers) {
        reply = exchange -> {
            for (int i = 0; i < headers.length; i += 2) {
                if (headers[i + 1] != null) {
                    exchange.getResponseHeaders().add(headers[i], headers[i + 1]);
                }
            }
            exchange.sendResponseHeaders(status, body.isEmpty() ? -1 : 0);
            exchange.getResponseBody().write(body.getBytes(UTF_8));
        };
    }

    private Controller withToken(String token) {
        String settings = "http.depot { url = \"" + url + "\", token-env = DEPOT_TOKEN }";
        return HttpController.fromSettings(
                        ConfigFactory.parseString(settings), name -> name.equals("DEPOT_TOKEN") ? token : null)
                .get(0);
    }

    /** The answer to a reply that no proper server would let through, after which the server hangs up. */
    private static Answer answerTo(int status, String header, String body) throws IOException {
        try (ServerSocket listener = listen()) {
            CompletableFuture<Answer> answer = askAt(listener);
            try (Socket socket = listener.accept()) {
                socket.getOutputStream()
                        .write("HTTP/1.1 %d X\r\nConnection: close\r\n%s\r\n\r\n%s"
                                .formatted(status, header, body)
                                .getBytes(UTF_8));
                socket.shutdownOutput();
                return answer.join();
            }
        }
    }

    private static ServerSocket listen() throws IOException {
        ServerSocket listener = new ServerSocket();
        listener.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
        return listener;
    }

    private static CompletableFuture<Answer> askAt(ServerSocket listener) {
        return HttpController.of("depot", URI.create("http://127.0.0.1:" + listener.getLocalPort()))
                .discharge(request(DATA, 1))
                .toCompletableFuture();
    }

    private static Answer ask(Controller controller) {
        return controller.discharge(request(DATA, 1)).toCompletableFuture().join();
    }

    private static Request request(JsonObject data, int attempt) {
        return new Request(7, "order-17", "service.request", data, "run-7", attempt, JsonObject.EMPTY);
    }
}
