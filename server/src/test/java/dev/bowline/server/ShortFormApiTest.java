package dev.bowline.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.actors.Bowline;
import dev.bowline.actors.Machine;
import dev.bowline.config.Programme;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import dev.bowline.membrane.ManualClock;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the API says of schedules, remembered values, queues and lists. {@link Client} holds each answer to openapi.json. */
class ShortFormApiTest {
    private static final String PROGRAMME = """
            pipeline: desk
            inputs:
              - { id: nightly, writes: night, cron: "0 2 * * *", zone: Europe/Paris }
              - { id: paid, writes: paid }
              - { id: letter, writes: letter }
            descriptors:
              - id: tally
                when: { count: { match: paid, reduce: count, standing: true, unique_by: data.id } }
                wind: { until: "timestamp('2031-01-01')" }
                writes: tallied
              - { id: report, when: { night: night }, demands: [{ as: latest, knot: tally }], writes: reported }
              - id: send
                when: { letter: letter }
                serial: true
                service: { instruction: Deliver it., via: caller, each: letter.to }
                writes: sent
            """;
    private static final String DESK = "/api/machines/desk/";
    private static final String SCHEDULES =
            "[{'key':'nightly','writes':'night','cron':'0 2 * * *','zone':'Europe/Paris','due':'2030-01-02T01:00:00Z'}]";

    @TempDir
    static Path folder;

    private static Machine desk;
    private static Client server;

    @BeforeAll
    static void start() {
        desk = Bowline.machine("desk")
                .programme(Programme.parse(PROGRAMME))
                .clock(new ManualClock(Instant.parse("2030-01-01T12:00:00Z")))
                .dataDirectory(folder)
                .start();
        server = new Client(Server.of(desk).port(0).start());
    }

    @AfterAll
    static void stop() {
        server.close();
        desk.close();
    }

    private static void send(String key, String type, String data) {
        server.post(DESK + "facts", "{'key': '%s', 'factType': '%s', 'data': %s}".formatted(key, type, data))
                .json();
    }

    private static JsonObject ask(String question) {
        return server.get(DESK + question).json();
    }

    private static Json json(String text) {
        return Json.parse(text.replace('\'', '"'));
    }

    private static Stream<Json> column(Json rows, String name) {
        return rows.asArray().stream().map(row -> row.path(name)).filter(value -> !value.isNull());
    }

    @Test
    void aScheduleHasItsNextTime() {
        for (String question : List.of(
                "state?key=nightly", "explain", "studio/overview", "studio/overview?key=nightly&offset=99999")) {
            assertThat(ask(question).path("schedules")).as(question).isEqualTo(json(SCHEDULES));
        }
        assertThat(ask("state?key=other").path("schedules").asArray()).isEmpty();
        assertThat(server.get("/api/machines").body()).contains("\"schedule\":{\"cron\":\"0 2 * * *\"");
    }

    @Test
    void aKeyShowsWhatItHasSeenWhatWasReplacedAndTheTimeOfItsDeadline() {
        Stream.of(1, 1, 2, 3).forEach(id -> send("a", "paid", "{'id': " + id + "}"));

        assertThat(ask("state?key=a").path("seen")).isEqualTo(json("{'tally': {'count': 3}}"));
        assertThat(column(ask("explain?key=a").path("timers"), "at")).containsExactly(json("'2031-01-01T00:00:00Z'"));
        Json parts = ask("studio/overview?key=a").path("parts");
        assertThat(column(parts, "seen")).containsExactly(json("{'count': 3}"));
        assertThat(column(parts, "replaced")).containsExactly(json("2"));
    }

    @Test
    void theRestOfAnItemsScopeIsAsManyOffsetsBackAsItsNumber() {
        send("b", "letter", "{'to': ['ann', 'bo']}");

        Json items = ask("waiting?key=b").path("items");
        assertThat(column(items, "status").map(Json::asString)).containsExactly("AWAITS_CALLER", "QUEUED");
        Json second = items.asArray().get(1);
        assertThat(second.path("uid").asString()).isEqualTo("send#1.2");
        assertThat(scopeAt(second.path("offset").asLong())).isEqualTo(json("{'item': 'bo'}"));
        assertThat(scopeAt(second.path("offset").asLong() - 2)).isEqualTo(json("{'letter': {'to': ['ann', 'bo']}}"));
    }

    private static Json scopeAt(long offset) {
        return ask("tuples?limit=1&from=" + offset).path("payload").path("data").path("scope");
    }
}
