package dev.bowline.app;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.core.json.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the commands say of binds in the short form, of deadlines and of schedules. */
class ShortFormCommandTest {
    private static final String PROGRAMME = """
            pipeline: shop
            inputs:
              - { id: order, writes: order.placed }
              - { id: approval, writes: order.approved }
              - { id: leap, writes: day.leapt, cron: "0 2 29 2 *", zone: Europe/Paris }
            knots:
              - { id: approved, wind: { collect: [{ as: by, match: order.approved }] }, condition: by != null }
            descriptors:
              - id: again
                when: { order: { match: order.placed, if: data.n == 1, unique_by: data.n } }
                writes: order.placed
                data: { n: 3, due: order.due }
              - { id: double, when: { order: order.placed }, service: { each: "[1, 2]", compute: item * order.n }, writes: doubled }
              - { id: ask, when: { order: order.placed }, serial: true, fails_as: unchecked, service: { instruction: Check it., via: caller }, writes: checked }
              - { id: ship, when: { order: order.placed }, demands: [{ as: ok, knot: approved }], writes: shipped }
              - { id: late, when: { order: order.placed }, wind: { until: order.due, expires_as: order.late } }
            """;
    private static final String ORDER =
            "{\"key\":\"a\",\"factType\":\"order.placed\",\"data\":{\"n\":1,\"due\":\"9000-01-01\"}}\n";

    @TempDir
    Path folder;

    private Path programme() throws IOException {
        return Files.writeString(folder.resolve("pipeline.yaml"), PROGRAMME);
    }

    private Cli run() throws IOException {
        Path facts = Files.writeString(folder.resolve("facts.jsonl"), ORDER.repeat(2));
        return Cli.run("run", programme(), "--facts", facts, "--data", folder.resolve("data"), "--lockstep")
                .succeeded();
    }

    @Test
    void theSummaryCountsWhatBindsWroteAndNotWhatWasFed() throws IOException {
        assertThat(run().out())
                .contains("1 x order.placed [a]: {n: 3, due: \"9000-01-01\"}")
                .contains("3 x doubled, the last [a]: {results: [1, 2], failures: []}")
                .doesNotContain(" x service.", " x timer.");
    }

    @Test
    void explainSaysWhatIsScheduledQueuedReplacedAndDue() throws IOException {
        run();
        Path data = folder.resolve("data");
        assertThat(Cli.run("explain", "--data", data).succeeded().out())
                .contains("day.leapt is written at \"0 2 29 2 *\" in Europe/Paris, next at")
                .contains("waits for an earlier request of its bind")
                .contains("bind ship lost 2 readinesses")
                .contains("knot late expires at 9000-01-01T00:00:00Z");

        Json json = Json.parse(
                Cli.run("explain", "--data", data, "--json").succeeded().out());
        assertThat(json.path("schedules").asArray().get(0).path("due").asString())
                .endsWith("-02-29T01:00:00Z");
        assertThat(json.path("timers").asArray().get(0).path("at").asString()).isEqualTo("9000-01-01T00:00:00Z");
        assertThat(json.path("unanswered").asArray())
                .extracting(request -> request.path("status").asString())
                .containsExactly("AWAITS_CALLER", "QUEUED", "QUEUED");
    }

    @Test
    void aScheduleLeavesARunFinished() throws IOException {
        assertThat(Cli.run("run", programme(), "--data", folder.resolve("data"))
                        .succeeded()
                        .out())
                .contains("day.leapt is written at", " finished, ");
    }

    @Test
    void validateWarnsOfAFailureThatNothingHandles() throws IOException {
        assertThat(Cli.run("validate", programme()).succeeded().out())
                .contains("nothing handles a failure of \"ask\"", "shop is valid");
    }
}
