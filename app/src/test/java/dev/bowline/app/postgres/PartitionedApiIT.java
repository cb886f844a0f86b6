package dev.bowline.app.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import dev.bowline.actors.Bowline;
import dev.bowline.actors.Machine;
import dev.bowline.config.Programme;
import dev.bowline.core.Emission;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.apache.pekko.cluster.typed.Cluster;
import org.apache.pekko.cluster.typed.Join;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The HTTP API's questions, on a machine of three partitions with a half-filled clew on each of twelve keys. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class PartitionedApiIT {
    private static final String PROGRAMME = """
            pipeline: pairs
            knots:
              - id: pair
                strategy: deterministic
                wind: { collect: [{ as: a, match: a }, { as: b, match: b }] }
                condition: a != null && b != null
            """;
    private static final List<String> KEYS =
            IntStream.range(0, 12).mapToObj(n -> "k" + n).toList();
    private static final HttpClient CLIENT = HttpClient.newHttpClient();

    private static ActorSystem<Void> system;
    private static Machine pairs;
    private static dev.bowline.server.Server http;

    @BeforeAll
    @Timeout(180)
    static void start() {
        Config settings = ConfigFactory.parseString("""
                        bowline { clustered = on, cluster.partitions = 3 }
                        pekko.remote.artery.canonical.port = 0
                        """).withFallback(Server.settings(Server.newUrl()));
        system = ActorSystem.create(Behaviors.empty(), "bowline", Bowline.systemSettings(settings));
        Cluster cluster = Cluster.get(system);
        cluster.manager().tell(Join.create(cluster.selfMember().address()));
        pairs = Bowline.machine("pairs").programme(Programme.parse(PROGRAMME)).start(system);
        KEYS.forEach(key -> pairs.emit(Emission.fact(key, "a", Map.of("of", key)))
                .toCompletableFuture()
                .join());
        http = dev.bowline.server.Server.of(pairs).port(0).start();
    }

    @AfterAll
    static void stop() {
        http.close();
        system.terminate();
        system.getWhenTerminated().toCompletableFuture().join();
    }

    private static JsonObject get(String path, int status) {
        URI uri = http.uri().resolve("api/machines/" + path);
        HttpResponse<String> answer = CLIENT.sendAsync(
                        HttpRequest.newBuilder(uri).build(), HttpResponse.BodyHandlers.ofString())
                .join();
        assertThat(answer.statusCode()).as(answer.body()).isEqualTo(status);
        return Json.parse(answer.body()).asObject();
    }

    private static List<String> keysOf(JsonObject page) {
        return page.path("items").asArray().stream()
                .map(item -> item.path("key").asString())
                .toList();
    }

    @Test
    void theMachinesIdGivesEachKeysStateAndPagesThroughAllPartitions() {
        List<String> seen = new ArrayList<>();
        String after = "";
        while (after != null) {
            JsonObject page = get("pairs/waiting?limit=5&olderThan=0s&after=" + after, 200);
            seen.addAll(keysOf(page));
            after = page.text("next");
        }

        assertThat(seen).containsExactlyInAnyOrderElementsOf(KEYS);
        for (String key : KEYS) {
            assertThat(get("pairs/state?key=" + key, 200).path("clews"))
                    .hasToString("{\"pair\":{\"a\":{\"of\":\"" + key + "\"}}}");
            assertThat(keysOf(get("pairs/waiting?key=" + key, 200))).containsExactly(key);
        }
    }

    @Test
    void aCursorOfAnotherShapeIsRefused() {
        for (String path :
                List.of("pairs/waiting?after=1", "pairs/waiting?after=x.y.z", "pairs~0/waiting?after=1.1.1")) {
            assertThat(get(path, 400).text("error")).contains("after must be");
        }
    }

    @Test
    void theStudioAsksOnePartitionAndLearnsWhichHoldsAKey() {
        Machine home = pairs.partitionOf("k0");
        Machine other = pairs.partitions().stream()
                .filter(log -> !log.id().equals(home.id()))
                .findFirst()
                .orElseThrow();
        List<String> atHome = KEYS.stream()
                .filter(key -> pairs.partitionOf(key).id().equals(home.id()))
                .toList();

        assertThat(get(other.id() + "/studio/overview?key=k0", 200).text("partition"))
                .isEqualTo(home.id());
        for (String question : List.of("overview", "overview?offset=99")) {
            assertThat(keysOf(get(home.id() + "/studio/" + question, 200)
                            .path("waiting")
                            .asObject()))
                    .isEqualTo(atHome);
        }
        assertThat(get(home.id() + "/studio/keys", 200).path("keys").asArray()).hasSameSizeAs(atHome);
        assertThat(get("pairs/studio/rows", 409).text("error")).contains("pairs~0");
    }
}
