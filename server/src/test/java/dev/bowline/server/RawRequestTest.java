package dev.bowline.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import dev.bowline.actors.Bowline;
import dev.bowline.actors.Machine;
import dev.bowline.config.Programme;
import dev.bowline.core.json.Json;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Requests that an HTTP client would not send, over a plain socket. Each character stands for one byte. */
@Timeout(value = 300, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class RawRequestTest {
    private static final String M = "/api/machines/m/";
    private static final String FACT = "{'key': 'a', 'factType': 'x', 'data': {'n': 1}}";
    private static final String GRAPH = """
            {'version': 1, 'nodes': [{'id': 'p', 'op': 'input', 'params': {'kind': 'points'}},
              {'id': 'd', 'op': 'splatDensity', 'inputs': {'points': 'p'}, 'params': {'width': 4, 'height': 4, 'sigma': 1}},
              {'id': 'f', 'op': 'feedback', 'inputs': {'init': 'd', 'next': 'f'}, 'position': {'x': 1}}]}""";
    private static final Pattern TOKEN = Pattern.compile("\"[^\"]*\"|[\\w.-]+|\\{[^{}]*}|\\[[^\\[\\]]*]|.");
    private static final List<String> ODD_TEXT = List.of(
            "",
            "-1",
            "0",
            "1.5",
            "1e999",
            "1e-999999999999",
            "2147483648",
            "999999999999999999",
            "9223372036854775808",
            "NaN",
            "null",
            "%00",
            "%ff",
            "%ED%A0%80",
            "%F0%9F%98%80",
            "%",
            "%2F",
            "..",
            "\0",
            "\u00ff",
            "\u00ed\u00a0\u0080",
            "\"",
            "\\",
            "999999999d999999999h",
            "P999999999999999D",
            "-PT1S",
            "grid",
            "png",
            "x".repeat(2000),
            "x" + "%F0%9F%98%80".repeat(1100));
    private static final List<String> ODD_JSON = List.of(
            "true",
            "[]",
            "{}",
            "[null]",
            "{\"\": {}}",
            "\"\"",
            "\"\\ud800\"",
            "\"\\u0000\"",
            "\"\u00c0\u0080\"",
            "\".\"",
            "\"p.\"",
            "\"f\"",
            "\"delay\"",
            "\"" + "\\ud83d\\ude00".repeat(1100) + "\"",
            "\"x" + "\\ud83d\\ude00".repeat(1100) + "\"",
            "9".repeat(1200),
            "[".repeat(100) + "]".repeat(100),
            "[".repeat(5000),
            "{\"a\":".repeat(490) + 1 + "}".repeat(490));

    @TempDir
    static Path folder;

    private static Machine machine;
    private static Server server;

    /** Single quotes in the body stand for double ones. */
    private record Request(String method, String target, String header, String body) {
        Request(String target) {
            this("GET", target, "Accept: */*", "");
        }

        Request(String target, String body) {
            this("POST", target, "Accept: */*", body.replace('\'', '"'));
        }

        Request with(String other) {
            return new Request(method, target, other, body);
        }

        Request withBody(String other) {
            return new Request(method, target, header, other);
        }

        String head() {
            return method + " " + target + " HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n" + header + "\r\n";
        }

        String send() throws IOException {
            return exchange(head() + "Content-Length: " + body.length() + "\r\n\r\n" + body);
        }
    }

    @BeforeAll
    static void start() {
        Config settings = ConfigFactory.parseString("""
                bowline.serve { bodies-bytes = 12MiB, http.max-connections = 24 }
                bowline.graph.device = cpu
                """);
        machine = Bowline.machine("m")
                .programme(Programme.parse("""
                        pipeline: m
                        knots:
                          - {id: k, strategy: deterministic, wind: {collect: [{as: v, match: x}]}, condition: v != null}
                        descriptors:
                          - {id: ask, action: operator, on: k, service: {instruction: ok?, via: caller, emit: {writes: y}}}
                        """))
                .dataDirectory(folder.resolve("data"))
                .start();
        server = Server.of(machine)
                .port(0)
                .settings(settings)
                .composer(folder.resolve("graphs"))
                .start();
    }

    @AfterAll
    static void stop() {
        server.close();
        machine.close();
    }

    private static Socket open(String bytes) throws IOException {
        Socket socket = new Socket(server.uri().getHost(), server.uri().getPort());
        socket.setSoTimeout(120_000);
        socket.getOutputStream().write(bytes.getBytes(ISO_8859_1));
        return socket;
    }

    private static String exchange(String bytes) throws IOException {
        try (Socket socket = open(bytes)) {
            return new String(socket.getInputStream().readAllBytes(), ISO_8859_1);
        }
    }

    private static Json bodyOf(String answer) {
        return Json.parse(answer.substring(answer.indexOf("\r\n\r\n")));
    }

    private static String inOneChunk(String body) throws IOException {
        return exchange(new Request(M + "facts", "").head() + "Transfer-Encoding: chunked\r\n\r\n"
                + Integer.toHexString(body.length()) + "\r\n" + body.replace('\'', '"') + "\r\n0\r\n\r\n");
    }

    @Test
    void oneLargeChunkIsTakenAndReadBack() throws IOException {
        String text = "x".repeat(1_500_000);

        assertThat(inOneChunk("{'key': 'chunk', 'factType': 'z', 'data': {'v': '" + text + "'}}"))
                .startsWith("HTTP/1.1 200");
        assertThat(new Client(server).get(M + "tuples?key=chunk").body()).contains(text);
        assertThat(exchange(new Request(M + "facts", "").head() + "Transfer-Encoding: chunked\r\n\r\n7ffffff\r\n"))
                .startsWith("HTTP/1.1 413");
    }

    @Test
    void aSmallBodyThatIsLargeOnceParsedGets413AndLeavesItsRoomFree() throws IOException {
        String tooMany = "{'key': 'zeros', 'factType': 'z', 'data': {'v': [" + "0,".repeat(450_000) + "0]}}";

        assertThat(new Request(M + "facts", tooMany).send())
                .startsWith("HTTP/1.1 413")
                .contains("bodies-bytes");
        assertThat(new Request(M + "facts", tooMany.replace("0,0,0,0,", "0,")).send())
                .startsWith("HTTP/1.1 200");
    }

    @Test
    void stalledUploadsTakeNeitherTheRoomNorAllTheConnections() throws IOException {
        List<Socket> stalled = new ArrayList<>();
        try {
            while (stalled.size() < 24) {
                stalled.add(open(new Request(M + "facts", "").head() + "Content-Length: 10000000\r\n\r\n["));
            }
            assertThat(new Request(M + "facts", FACT + " ".repeat(100_000)).send())
                    .startsWith("HTTP/1.1 200");
        } finally {
            for (Socket socket : stalled) {
                socket.close();
            }
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            state?key=%ff  |                           |                  | not UTF-8
            state?key=a b  |                           |                  | no space in the target
            facts          | Idempotency-Key: "open    | FACT             | Idempotency-Key
            facts          | Idempotency-Key: ""       | FACT             | Idempotency-Key
            facts          | Idempotency-Key: a\u00ff  | FACT             | in header value
            facts          | Content-Length: -1        | FACT             | Content-Length
            cancellations  |                           | {'key': '\u00c0\u0080'} | not UTF-8
            cancellations  |                           | {'key': '\\ud800'} | half a surrogate
            cancellations  |                           | {'\\ud800': 1, '\\ud800': 2} | surrogate
            """)
    void whatIsMalformedIsNamed(String path, String header, String body, String cause) throws IOException {
        Request request = body == null ? new Request(M + path) : new Request(M + path, body.replace("FACT", FACT));

        String answer = (header == null ? request : request.with(header)).send();

        assertThat(answer).startsWith("HTTP/1.1 400");
        assertThat(bodyOf(answer).path("error").asString()).contains(cause);
    }

    private static List<Request> validRequests() throws IOException {
        Request upload = new Request(
                "/api/composer/uploads?name=p.csv&kind=points&separator=comma&header-line=1&encoding=utf-8",
                "x,y\n1,2\n3,4\n");
        String uploadId = bodyOf(upload.send()).path("upload").toString();
        Request run = new Request(
                "/api/composer/runs",
                "{'graph': " + GRAPH + ", 'field': 'f', 'steps': 2, 'inputs': {'p': " + uploadId + "}}");
        String runId = bodyOf(run.send()).path("run").asString();
        String array =
                new Request("/api/composer/runs/" + runId + "/npy").send().split("\r\n\r\n", 2)[1];
        String blob = machine.blobs().put(array.getBytes(ISO_8859_1));
        return List.of(
                new Request(M + "facts", FACT).with("Idempotency-Key: \"one\""),
                new Request(M + "facts", "[" + FACT.replace("{'key", "{'id': 'two', 'key") + "]"),
                new Request(M + "cancellations", "{'key': 'a'}").with("Idempotency-Key: three"),
                new Request(M + "retries", "{'key': 'a', 'uid': 'ask#1'}"),
                new Request(M + "answers", "{'key': 'a', 'uid': 'ask#1', 'result': {'ok': 1}}")
                        .with("Idempotency-Key: four"),
                new Request(M + "dismissals", "{'key': 'a', 'offset': 3}"),
                new Request(M + "tuples?from=1&key=a&type=x&limit=2").with("Last-Event-ID: 1"),
                new Request(M + "state?key=a"),
                new Request(M + "explain?key=a"),
                new Request(M + "waiting?id=ask&kind=request&key=a&olderThan=0s&limit=2&after=1"),
                new Request(M + "blobs/" + blob + "?draw=grid&bbox=0,0,1,1"),
                new Request(M + "studio/overview?key=a&offset=1"),
                new Request(M + "studio/rows?key=a&type=x&offset=9&limit=2"),
                new Request(M + "studio/keys?containing=a&limit=2"),
                new Request(M + "studio/causes/1"),
                upload,
                new Request("/api/composer/uploads?name=g.npy&kind=grid", "").withBody(array),
                run,
                new Request("/api/composer/checks", GRAPH),
                new Request("PUT", "/api/composer/graphs/g", "If-None-Match: *", GRAPH.replace('\'', '"')),
                new Request("/api/composer/graphs/g"),
                new Request("/api/composer/runs/" + runId + "/csv"),
                new Request("/page/shell/main.js"));
    }

    /** Puts something odd in place of one token. */
    private static String mutate(String text, Random random, boolean json) {
        List<MatchResult> tokens = TOKEN.matcher(text)
                .results()
                .filter(token -> token.group().length() > 1
                        || Character.isLetterOrDigit(token.group().charAt(0))
                        || random.nextInt(20) == 0)
                .toList();
        MatchResult token = tokens.get(random.nextInt(tokens.size()));
        List<String> odd = json && random.nextBoolean() ? ODD_JSON : ODD_TEXT;
        return text.substring(0, token.start()) + odd.get(random.nextInt(odd.size())) + text.substring(token.end());
    }

    /** For a longer search, give {@code -Dmutations=100000}. */
    @Test
    void noMutationOfAValidRequestIsTheServersFault() throws IOException {
        List<Request> valid = validRequests();
        Random random = new Random(13);
        Map<String, Integer> statuses = new TreeMap<>();
        List<String> faults = new ArrayList<>();
        for (int i = 0; i < Integer.getInteger("mutations", 2 * valid.size()); i++) {
            Request request = valid.get(i % valid.size());
            int part = random.nextInt(8);
            int kept = request.target().indexOf('/', 1);
            if (part == 0) {
                request = request.with(mutate(request.header(), random, false));
            } else if (part == 1 || request.body().isEmpty()) {
                String target = request.target().substring(0, kept)
                        + mutate(request.target().substring(kept), random, false);
                request = new Request(request.method(), target, request.header(), request.body());
            } else {
                request = request.withBody(random.nextInt(50) == 0 ? "" : mutate(request.body(), random, true));
            }
            String answer = request.send();
            if (answer.startsWith("HTTP/1.1 4")) {
                assertThat(bodyOf(answer).path("error").asString())
                        .as("%s", request)
                        .isNotBlank();
            } else if (!answer.startsWith("HTTP/1.1 200")
                    || (answer.contains(": chunked") && !answer.endsWith("0\r\n\r\n"))) {
                faults.add(request + " got " + answer.lines().findFirst());
            }
            statuses.merge(answer.substring(0, Math.min(12, answer.length())), 1, Integer::sum);
        }
        assertThat(faults).isEmpty();
        assertThat(statuses).containsKeys("HTTP/1.1 200", "HTTP/1.1 400", "HTTP/1.1 404", "HTTP/1.1 422");
        assertThat(new Request("/health").send()).startsWith("HTTP/1.1 200");
    }
}
