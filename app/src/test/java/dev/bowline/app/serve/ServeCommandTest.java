package dev.bowline.app.studio;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.typesafe.config.ConfigFactory;
import dev.bowline.actors.Bowline;
import dev.bowline.actors.Machine;
import dev.bowline.config.Programme;
import dev.bowline.core.Strategies;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonObject;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.net.Socket;
import java.net.http.HttpRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ServeCommandTest {
    private static final Path ORDERS = Server.ROOT.resolve("actors/src/test/resources/conformance/order-join");
    private static final String TOKEN = "sixteen-or-more-characters";
    private static final String ORDER = "{'key': 'a', 'factType': 'order.placed', 'data': {}}";

    @TempDir
    Path folder;

    @Test
    void aTokenGuardsTheApiAndAnIdempotencyKeyOutlivesARestart() throws IOException {
        String[] headers = {"Authorization", "Bearer " + TOKEN, "Idempotency-Key", "once"};
        Path token = Files.writeString(folder.resolve("token"), "\uFEFF" + TOKEN + "\r\n");
        JsonObject receipt;
        try (Server server = new Server(folder, ORDERS, "--token-file", token)) {
            server.post("/api/machines/orders/facts", ORDER).isRefused(401, "Bearer");
            server.get("/metrics", "Authorization", "Bearer " + TOKEN + "s").isRefused(401, "wrong");
            server.get("/health").json();
            receipt = server.post("/api/machines/orders/facts", ORDER, headers).json();

            Server.Exit second = Server.command(
                    "serve",
                    ORDERS,
                    "--data",
                    folder.resolve("other"),
                    "--port",
                    server.uri().getPort());
            assertThat(second.status()).isEqualTo(2);
            assertThat(second.output()).contains("cannot listen", "--port");
        }
        try (Server server = new Server(folder, ORDERS, "--token-file", token)) {
            assertThat(server.post("/api/machines/orders/facts", ORDER, headers).json())
                    .isEqualTo(receipt);
        }
    }

    @Test
    void overloadGets429() throws IOException {
        Path settings = Files.writeString(folder.resolve("tight.conf"), """
                bowline.serve { streams = 1, bodies-bytes = 100KiB }
                bowline.limits.inbox-submissions = 1
                """);
        try (Server server = new Server(folder, ORDERS, "--stand-in", "--config", settings)) {
            String many = IntStream.range(0, 1000)
                    .mapToObj(i -> ORDER.replace("{'key", "{'id': 'n" + i + "', 'key"))
                    .collect(Collectors.joining(",", "[", "]"));
            Server.Answer answer = server.post("/api/machines/orders/facts", many);
            answer.isRefused(429, "inbox is full");
            assertThat(answer.headers().firstValue("Retry-After")).contains("1");

            try (Stream<String> open = server.events("/api/machines/orders/tuples")) {
                assertThat(open.iterator().next()).isEqualTo(":");
                server.get("/api/machines/orders/tuples").isRefused(429, "bowline.serve.streams");
            }
            try (Socket slow = new Socket(server.uri().getHost(), server.uri().getPort())) {
                String head =
                        "POST /api/composer/checks HTTP/1.1\r\nHost: localhost\r\nContent-Length: 102400\r\nExpect: 100-continue\r\n\r\n";
                slow.getOutputStream().write(head.getBytes(UTF_8));
                assertThat(new String(slow.getInputStream().readNBytes(12), UTF_8))
                        .isEqualTo("HTTP/1.1 100");
                server.post("/api/composer/checks", "{}").isRefused(429, "bodies-bytes");
            }
        }
    }

    @Test
    void aMachineThatHasStoppedIsUnavailableAndTheRequestIsNotBlamed() {
        Programme programme = Programme.load(ORDERS);
        Machine machine = Bowline.machine("orders")
                .programme(programme)
                .dataDirectory(folder)
                .start();
        machine.close();
        Studio.Offer offer = new Studio.Offer(
                List.of(new Hosted(machine, programme, List.of())),
                Strategies.standard(),
                List.of(),
                folder,
                new PrometheusMeterRegistry(PrometheusConfig.DEFAULT));
        try (Studio studio = new Studio(
                offer, new Access("127.0.0.1", 0, List.of(), null), ServeSettings.of(ConfigFactory.load()))) {
            Server.send(HttpRequest.newBuilder(studio.uri().resolve("/api/machines/orders/facts"))
                            .POST(HttpRequest.BodyPublishers.ofString(ORDER.replace('\'', '"'))))
                    .isRefused(503, "has stopped");
            Server.send(HttpRequest.newBuilder(studio.uri().resolve("/health"))).isRefused(503, "stopped");
        }
    }

    @Test
    void withNoProgrammeItServesTheExamplesAndTheirSamplesWork() {
        try (Server server = new Server(folder)) {
            JsonArray machines = Json.parse(server.get("/api/machines").body()).asArray();
            Map<String, Json> samples = machines.stream()
                    .collect(Collectors.toMap(
                            machine -> machine.path("id").asString(), machine -> machine.path("sample")));

            assertThat(samples).containsKeys("orders", "outbreak", "research", "review");
            server.post("/api/machines/orders/facts", samples.get("orders")).json();
            assertThat(server.await("orders", "order-2", "order.shipped").toString())
                    .contains("scripted");
            assertThat(samples.get("outbreak").asArray()).hasSize(393);
            assertThat(server.get("/api/composer/examples/topology")
                            .json()
                            .path("inputs")
                            .path("ring")
                            .toString())
                    .contains("200 points");
        }
    }

    @ParameterizedTest
    @CsvSource({
        "--host, 0.0.0.0, needs a token",
        "--allow-host, studio.example, needs a token",
        "--port, 70000, --port must be",
        "--token-file, missing, missing: no such file",
        "--machine, mine, needs a PROGRAMME",
        "--answers, answers.json, needs a PROGRAMME"
    })
    void badOptionsAreRefusedBeforeAnythingStarts(String option, String value, String cause) {
        Server.Exit exit = Server.command("serve", "--data", folder, option, value);

        assertThat(exit.status()).isEqualTo(2);
        assertThat(exit.output()).contains(cause);
        assertThat(folder).isEmptyDirectory();
    }

    @Test
    void beyondLoopbackTheHostMustBeAnAddressOrAnAllowedName() {
        Access wide = new Access("0.0.0.0", 0, List.of("Studio.Example"), TOKEN);
        Access local = new Access("127.0.0.1", 0, List.of(), null);

        wide.checkSite(Optional.of("192.0.2.7:8080"), Optional.empty());
        wide.checkSite(Optional.of("studio.example"), Optional.of("https://studio.example"));
        local.checkSite(Optional.of("[::1]:9"), Optional.of("http://[::1]:9"));
        assertThatThrownBy(() -> wide.checkSite(Optional.of("other.example"), Optional.empty()))
                .hasMessageContaining("Host");
        assertThatThrownBy(() -> local.checkSite(Optional.of("192.0.2.7"), Optional.empty()))
                .hasMessageContaining("Host");
        assertThatThrownBy(() -> local.checkSite(Optional.of("localhost.other.example"), Optional.empty()))
                .hasMessageContaining("Host");
        assertThatThrownBy(() -> local.checkSite(Optional.empty(), Optional.empty()))
                .hasMessageContaining("Host");
        assertThatThrownBy(() -> new Access("0.0.0.0", 0, List.of(), "short")).hasMessageContaining("16 to 1024");
    }
}
