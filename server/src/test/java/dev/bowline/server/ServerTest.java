package dev.bowline.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import dev.bowline.actors.Bowline;
import dev.bowline.actors.Health;
import dev.bowline.actors.Machine;
import dev.bowline.config.Programme;
import dev.bowline.core.Emission;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import java.io.File;
import java.io.UncheckedIOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The server as an embedder starts it. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
public class ServerTest {
    private static final Path ORDERS = Client.ROOT.resolve("actors/src/test/resources/conformance/order-join");
    private static final String TOKEN = "sixteen-or-more-characters";
    private static final String ORDER = "{'key': 'a', 'factType': 'order.placed', 'data': {}}";
    private static final String FACTS = "/api/machines/orders/facts";

    @TempDir
    Path folder;

    private Machine orders(Config settings) {
        return Bowline.machine("orders")
                .programme(Programme.load(ORDERS))
                .settings(settings)
                .dataDirectory(folder)
                .start();
    }

    @Test
    void itListensOnLoopbackAndClosingLeavesTheMachineRunning() {
        try (Machine orders = orders(ConfigFactory.empty())) {
            long first;
            try (Client server = new Client(Server.of(orders).port(0).start())) {
                first = server.post(FACTS, ORDER).json().path("firstOffset").asLong();

                assertThat(server.uri().getHost()).isEqualTo("127.0.0.1");
                server.get("/metrics").isRefused(404, "without metrics");
                server.get("/api/composer").isRefused(404, "without the composer");
                assertThatThrownBy(() ->
                                Server.of(orders).port(server.uri().getPort()).start())
                        .isInstanceOf(UncheckedIOException.class)
                        .hasMessageContainingAll("cannot listen", "in use");
            }

            assertThat(orders.emit(Emission.fact("b", "order.placed", JsonObject.EMPTY))
                            .toCompletableFuture()
                            .join()
                            .firstOffset())
                    .isGreaterThan(first);
            assertThatThrownBy(() -> Server.of(orders, orders)).hasMessageContaining("two machines");
        }
    }

    @Test
    void aBookmarkIsListedAndDropped() {
        String path = "/api/machines/orders/bookmarks";
        try (Machine orders = orders(ConfigFactory.empty());
                Client server = new Client(Server.of(orders).port(0).start())) {
            orders.feed("topic/0", "id", 7).toCompletableFuture().join();
            Json listed = server.get(path).json().path("orders").asArray().get(0);
            assertThat(listed.path("source").asString()).isEqualTo("bowline:feed/topic/0");
            assertThat(listed.path("sequence").asLong()).isEqualTo(7);

            Client.send(server.request(path).DELETE()).isRefused(400, "?source=");
            Client.send(server.request(path + "?source=bowline:writer").DELETE())
                    .isRefused(404, "no bookmark");
            Client.send(server.request(path + "?source=bowline:feed/topic/0").DELETE())
                    .json();

            assertThat(server.get(path).json().path("orders").asArray()).isEmpty();
        }
    }

    @Test
    void itRunsWithoutTheGraphsJars() throws Exception {
        List<URL> entries = new ArrayList<>();
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
            if (!entry.matches(".*(gpu.target|bowline-gpu|aparapi|lwjgl).*")) {
                entries.add(Path.of(entry).toUri().toURL());
            }
        }
        ClassLoader before = Thread.currentThread().getContextClassLoader();
        try (URLClassLoader lean =
                new URLClassLoader(entries.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
            Thread.currentThread().setContextClassLoader(lean);
            assertThatThrownBy(() -> lean.loadClass("dev.bowline.gpu.Graph"))
                    .isInstanceOf(ClassNotFoundException.class);
            lean.loadClass(ServerTest.class.getName())
                    .getMethod("useWithoutGraphs", Path.class)
                    .invoke(null, folder);
        } finally {
            Thread.currentThread().setContextClassLoader(before);
        }
    }

    public static void useWithoutGraphs(Path data) {
        try (Machine orders = Bowline.machine("orders")
                        .programme(Programme.load(ORDERS))
                        .dataDirectory(data)
                        .start();
                Client server = new Client(Server.of(orders).port(0).start())) {
            server.post(FACTS, ORDER).json();
            server.post(FACTS, "{}").isRefused(400, "key is missing");
            server.post("/api/machines/orders/retries", "{'key': 'a', 'uid': 'none'}")
                    .isRefused(422, "none");
            server.get("/api/machines/orders/explain").json();
            String blob = "/api/machines/orders/blobs/" + orders.blobs().put(new byte[] {'x'});
            assertThat(server.get(blob).body()).isEqualTo("x");
            server.get(blob + "?draw=grid").isRefused(404, "bowline-gpu");
        }
    }

    @Test
    void anUnknownSettingIsRefusedButNotOneThatTheFirstReleaseHad() {
        Server.Builder builder =
                Server.of().port(0).settings(ConfigFactory.parseString("bowline.serve.index-tuples = 9"));

        try (Client server = new Client(builder.start())) {
            server.get("/health").json();
        }
        assertThatThrownBy(() -> builder.settings(ConfigFactory.parseString("bowline.serve.stream = 9")))
                .hasMessageContaining("no such setting");
    }

    @Test
    void aTokenGuardsAllButThePageAndHealth() {
        try (Client server =
                new Client(Server.of().port(0).access("127.0.0.1", TOKEN).start())) {
            for (String path :
                    List.of("/api/machines", "/%61pi/machines", "/api/machines/", "/api/nothing", "/metrics")) {
                server.get(path).isRefused(401, "Bearer");
            }
            assertThat(server.get("/api/machines", "Authorization", "Bearer " + TOKEN)
                            .body())
                    .isEqualTo("[]\n");
            assertThat(List.of("/", "/health", "/health/live", "/openapi.json", "/page/shell/main.js"))
                    .allMatch(path -> server.get(path).status() == 200);
        }
    }

    @Test
    void anInputThatHasFailedShowsInHealthAndItsReasonNeedsTheToken() {
        Health inputs = new Health(List.of(new Health.Log("kafka/payments", Health.Status.FAILED, "at offset 7")));
        try (Client server = new Client(Server.of()
                .port(0)
                .access("127.0.0.1", TOKEN)
                .inputs(() -> inputs)
                .start())) {
            server.get("/health").isRefused(503, "the input kafka/payments is not ready: failed");
            assertThat(server.get("/health").body()).doesNotContain("offset");
            assertThat(server.get("/health", "Authorization", "Bearer " + TOKEN).body())
                    .contains("at offset 7");
            server.get("/health/ready").json();
        }
    }

    @Test
    void overloadGets429() {
        Config settings = ConfigFactory.parseString("""
                bowline.serve { streams = 1 }
                bowline.limits.inbox-submissions = 1
                """);
        try (Machine orders = orders(settings);
                Client server =
                        new Client(Server.of(orders).port(0).settings(settings).start())) {
            String many = IntStream.range(0, 1000)
                    .mapToObj(i -> ORDER.replace("{'key", "{'id': 'n" + i + "', 'key"))
                    .collect(Collectors.joining(",", "[", "]"));
            Client.Answer answer = server.post("/api/machines/orders/facts", many);
            answer.isRefused(429, "inbox is full");
            assertThat(answer.headers().firstValue("Retry-After")).contains("1");

            try (Stream<String> open = server.events("/api/machines/orders/tuples")) {
                assertThat(open.iterator().next()).isEqualTo(":");
                server.get("/api/machines/orders/tuples").isRefused(429, "bowline.serve.streams");
                server.get("/api/machines/orders/text?key=a").isRefused(429, "bowline.serve.streams");
            }
        }
    }

    @Test
    void aMachineThatHasStoppedIsUnavailableAndTheRequestIsNotBlamed() {
        Machine machine = orders(ConfigFactory.empty());
        machine.close();
        try (Client server = new Client(Server.of(machine).port(0).start())) {
            server.post(FACTS, ORDER).isRefused(503, "has stopped");
            for (String question :
                    List.of("state?key=a", "waiting", "studio/overview", "studio/rows", "studio/causes/0")) {
                server.get("/api/machines/orders/" + question).isRefused(503, "stopped");
            }
            server.get("/health").isRefused(503, "stopped");
            server.get("/health/live").isRefused(503, "stopped");
        }
    }

    @Test
    void aStandbyIsAliveButNotReadyUntilItTakesOver() {
        Machine first = orders(ConfigFactory.empty());
        try (Machine second = orders(ConfigFactory.parseString("bowline.journal.when-locked = standby"));
                Client server = new Client(Server.of(second).port(0).start())) {
            Client.Answer health = server.get("/health");
            health.isRefused(503, "standby");
            assertThat(Json.parse(health.body()).path("machines")).isEqualTo(Json.parse("""
                    [{"id": "orders", "status": "STANDBY", "partitions": [{"id": "orders", "status": "STANDBY"}]}]"""));
            assertThat(health.body()).doesNotContain(folder.toString());
            server.get("/health/live").json();
            for (Client.Answer answer : List.of(
                    server.post(FACTS, ORDER),
                    server.get("/api/machines/orders/state?key=a"),
                    server.get("/api/machines/orders/tuples"),
                    server.get("/api/machines/orders/blobs/" + "0".repeat(64)))) {
                answer.isRefused(503, "is a standby");
                assertThat(answer.headers().firstValue("Retry-After")).contains("1");
            }

            first.close();
            second.started().toCompletableFuture().join();

            server.post(FACTS, ORDER).json();
            assertThat(server.get("/health").json().text("status")).isEqualTo("ok");
        }
    }

    @Test
    void beyondLoopbackTheHostMustBeAnAddressOrAnAllowedName() {
        Access wide = new Access("0.0.0.0", TOKEN, List.of("Studio.Example"));
        Access local = new Access("127.0.0.1", null, List.of());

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
        assertThatThrownBy(() -> new Access("0.0.0.0", "short", List.of())).hasMessageContaining("16 to 1024");
    }
}
