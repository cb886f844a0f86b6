package dev.bowline.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.actors.Bowline;
import dev.bowline.actors.Machine;
import dev.bowline.config.Programme;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.apache.pekko.http.javadsl.model.HttpRequest;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A key's state, what is waiting, and dismissals. One thing of each kind waits, and each test leaves it so. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class StateApiTest {
    static final String PROGRAMME = """
            pipeline: shop
            closes_on: [done]
            knots:
              - id: pair
                strategy: deterministic
                wind: { collect: [{ as: a, match: a }, { as: b, match: b }], timeout: 1h }
                condition: a != null && b != null
              - { id: left, strategy: deterministic, wind: { collect: [{ as: l, match: l }] }, condition: l != null }
              - { id: right, strategy: deterministic, wind: { collect: [{ as: r, match: r }] }, condition: r != null }
              - { id: given, strategy: deterministic, wind: { collect: [{ as: x, match: x }] }, condition: x != null }
              - { id: many, strategy: deterministic, wind: { collect: [{ as: n, match: c, reduce: count }] }, condition: n == 2500 }
            descriptors:
              - id: approve
                action: operator
                demands: [{ as: one, knot: left }, { as: other, knot: right }]
                service: { instruction: Approve it., via: caller, schema: { type: boolean }, emit: { writes: reviewed } }
              - id: divide
                action: operator
                on: given
                service: { compute: activation.x.missing, emit: { writes: divided } }
            """;
    private static final String SHOP = "/api/machines/shop";
    private static final List<String> ALL =
            List.of("clew half pair", "barrier lone approve", "request asked approve", "failure broken divide");

    @TempDir
    static Path folder;

    private static Machine shop;
    private static Client server;

    @BeforeAll
    static void start() {
        shop = Bowline.machine("shop")
                .programme(Programme.parse(PROGRAMME))
                .dataDirectory(folder)
                .start();
        server = new Client(Server.of(shop).port(0).start());
        send("half", "a");
        send("lone", "l");
        send("asked", "l", "r");
        send("broken", "x");
    }

    @AfterAll
    static void stop() {
        server.close();
        shop.close();
    }

    private static void send(String key, String... types) {
        for (String type : types) {
            server.post(SHOP + "/facts", "{'key': '%s', 'factType': '%s', 'data': {'n': 1}}".formatted(key, type))
                    .json();
        }
        shop.quiescence().toCompletableFuture().join();
    }

    private static JsonObject state(String key) {
        return server.get(SHOP + "/state?key=" + key).json();
    }

    private static JsonObject page(String query) {
        return server.get(SHOP + "/waiting?" + query).json();
    }

    private static List<String> lines(JsonObject page) {
        return page.path("items").asArray().stream()
                .map(Json::asObject)
                .map(item -> item.text("kind") + " " + item.text("key") + " " + item.text("id"))
                .toList();
    }

    private static JsonObject first(Json list) {
        return list.asArray().get(0).asObject();
    }

    @Test
    void aKeysStateHasItsSlotsTimersRequestsAndFailures() {
        Instant since = Instant.parse(first(page("key=half").path("items")).text("since"));

        assertThat(state("half").path("clews")).hasToString("{\"pair\":{\"a\":{\"n\":1}}}");
        assertThat(Instant.parse(first(state("half").path("timers")).text("due")))
                .isEqualTo(since.plus(Duration.ofHours(1)));
        assertThat(state("lone").path("barriers")).hasToString("{\"approve\":{\"one\":{\"l\":{\"n\":1}}}}");
        assertThat(first(state("asked").path("requests")).text("status")).isEqualTo("AWAITS_CALLER");
        assertThat(first(state("broken").path("failures")).text("reason")).contains("missing");
        assertThat(state("unknown"))
                .hasToString(
                        "{\"clews\":{},\"seen\":{},\"barriers\":{},\"timers\":[],\"schedules\":[],\"requests\":[],\"failures\":[],\"closed\":false}");
    }

    @Test
    void aClosedKeySaysSoAndNoLongerWaits() {
        send("ended", "a", "x");
        assertThat(lines(page("key=ended"))).hasSize(2);
        send("ended", "done");

        assertThat(state("ended").path("closed").asBoolean()).isTrue();
        assertThat(state("ended").path("clews").asObject().names()).isEmpty();
        assertThat(lines(page("key=ended"))).isEmpty();
    }

    @Test
    void pagesFollowEachOtherOldestFirst() {
        List<String> seen = new ArrayList<>();
        String after = "";
        while (after != null) {
            JsonObject page = page("limit=1&after=" + after);
            assertThat(lines(page)).hasSize(1);
            seen.addAll(lines(page));
            after = page.text("next");
        }

        assertThat(seen).isEqualTo(ALL);
    }

    @Test
    void eachParameterNarrowsTheListAndAnEmptyOneDoesNot() {
        assertThat(lines(page("id=&kind=&key=&olderThan=&limit=&after="))).isEqualTo(ALL);
        assertThat(lines(page(""))).isEqualTo(ALL);
        assertThat(lines(page("olderThan=0s"))).isEqualTo(ALL);
        assertThat(lines(page("olderThan=2d"))).isEmpty();
        assertThat(lines(page("id=approve"))).isEqualTo(ALL.subList(1, 3));
        assertThat(lines(page("id=approve&kind=request"))).containsExactly(ALL.get(2));
        assertThat(lines(page("key=broken"))).containsExactly(ALL.get(3));
    }

    @ParameterizedTest
    @CsvSource({"0s, PT0S", "250ms, PT0.25S", "30m, PT30M", "1d1h30m5s, PT25H30M5S", "PT30M, PT30M", "P2D, PT48H"})
    void aSpanIsReadAsAProgrammeWritesItOrInIso8601(String text, Duration span) {
        HttpRequest request = HttpRequest.create("/waiting?olderThan=" + text);

        assertThat(WaitingQuery.of(new ApiRequest(request, null)).olderThan()).isEqualTo(span);
    }

    @ParameterizedTest
    @CsvSource({
        "waiting?kind=timer, kind must be",
        "waiting?olderThan=30, olderThan must be",
        "waiting?olderThan=-PT1S, olderThan must not",
        "waiting?olderThan=99999999999999999999d, olderThan must be",
        "waiting?olderThan=P99999999999999999D, olderThan must be",
        "waiting?limit=0, limit must be from 1",
        "waiting?limit=10001, limit must be from 1",
        "waiting?limit=4294967297, limit must be from 1",
        "waiting?limit=few, limit must be from 1",
        "waiting?after=later, after must be",
        "waiting?after=1.2, after must be",
        "waiting?olderthan=1h, no parameter \"olderthan\"",
        "waiting?kind=clew&kind=failure, kind is given twice",
        "state, key is missing",
        "state?key=, key is missing"
    })
    void aBadParameterIsNamed(String request, String cause) {
        server.get(SHOP + "/" + request).isRefused(400, cause);

        assertThat(lines(page(""))).isEqualTo(ALL);
    }

    @Test
    void aDismissedFailureLeavesTheList() {
        send("dismissed", "x");
        Json offset = first(page("key=dismissed").path("items")).path("offset");
        String failure = "{'key': 'dismissed', 'offset': " + offset + "}";

        server.post(SHOP + "/dismissals", "{'key': 'dismissed'}").isRefused(400, "offset is missing");
        server.post(SHOP + "/dismissals", "{'key': 'dismissed', 'offset': 1.5}").isRefused(400, "offset");
        server.post(SHOP + "/dismissals", failure.replace("dismissed", "broken"))
                .isRefused(422, "" + offset);
        Json at = server.post(SHOP + "/dismissals", failure).json().path("firstOffset");

        assertThat(server.get(SHOP + "/tuples?key=dismissed&from=" + at).body()).contains("membrane.dismissed");
        assertThat(lines(page(""))).isEqualTo(ALL);
        server.post(SHOP + "/dismissals", failure).isRefused(422, "" + offset);
    }
}
