package dev.bowline.server.internal.index;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.app.Main;
import dev.bowline.config.Programme;
import dev.bowline.core.Emission;
import dev.bowline.core.Kind;
import dev.bowline.core.Strategies;
import dev.bowline.core.Tuple;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.reading.CauseFinder;
import dev.bowline.core.reading.Reading;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The index against the readings of {@code core}, which work from the whole log. */
class LogIndexTest {
    private static final Path ROOT = Path.of(System.getProperty("bowline.root"));
    private static final String PAIRS = """
            pipeline: pairs
            knots:
              - id: pair
                strategy: deterministic
                wind: { collect: [{ as: a, match: a }, { as: b, match: b }] }
                condition: a != null && b != null
              - id: many
                strategy: deterministic
                wind: { collect: [{ as: n, match: c, reduce: count }] }
                condition: n == 2500
            """;

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(strings = {"order-join", "unfold"})
    void agreesOnTheConformanceLogs(String name) throws IOException {
        assertAgrees(parse(
                Files.readString(ROOT.resolve("actors/src/test/resources/conformance/" + name + "/expected.jsonl"))));
    }

    @Test
    void agreesThroughClosedKeysTimersFailuresRetriesAndAChangedProgramme() throws IOException {
        Path orders = ROOT.resolve("examples/orders");
        Path changed = Files.writeString(
                folder.resolve("changed.yaml"),
                Files.readString(orders.resolve("pipeline.yaml"))
                        .replace("timeout: 30m", "timeout: 31m")
                        .replace("function: refund", "function: ship"));
        Path answers = orders.resolve("answers.json");
        run(orders, "--answers", answers, "--facts", orders.resolve("facts.jsonl"), "--cancel", "order-3");
        List<Tuple> log = run(changed, "--answers", answers, "--drop-state", "--retry", "order-3", "approve#1");

        assertThat(log.toString()).contains("service.failed", "membrane.retry", "31m", "customer/c1");
        assertAgrees(log);
    }

    @Test
    void aRunawayIsAFailureAndItsUnseenTuplesFillNothing() throws IOException {
        Path loop = Files.writeString(folder.resolve("loop.yaml"), """
                pipeline: loop
                knots: [{ id: p, strategy: deterministic, wind: { collect: [{ as: n, match: ping, reduce: count }] }, condition: n != null }]
                descriptors: [{ id: again, action: emit, on: p, writes: ping }]
                """);
        List<Tuple> log = run(
                loop,
                "--facts",
                Files.writeString(folder.resolve("facts"), "{\"key\": \"k\", \"factType\": \"ping\", \"data\": {}}"),
                "--config",
                Files.writeString(folder.resolve("conf"), "bowline.limits.wave-tuples = 10"));

        assertThat(waiting(index(log, 1000).state(null, Long.MAX_VALUE)))
                .hasSize(1)
                .isEqualTo(waiting(Reading.of(log), null));
    }

    @Test
    void oldTuplesAreForgottenButNotTheStateThatTheyLeft() {
        List<Emission> emissions = new ArrayList<>(Programme.parse(PAIRS).definitions());
        emissions.add(Emission.fact("early", "a", Map.of()));
        IntStream.range(0, 5000)
                .forEach(
                        i -> emissions.add(Emission.fact("k" + i % 7, "noise", JsonObject.of("i", i, "text", "a\nb"))));
        LogIndex index = index(number(emissions), 1000);

        JsonObject state = index.state("early", 0);
        assertThat(state.path("first").asLong())
                .isBetween(3400L, 4003L)
                .isEqualTo(state.path("offset").asLong());
        assertThat(waiting(state)).containsExactly("clew early pair [\"a\"]");
        assertThat(index.causes(2)).isEmpty();
        assertThat(index.rows("k3", "noise", 4200, 2).path("rows").asArray().stream()
                        .map(row -> row.path("gist").asString()))
                .containsExactly("i: 4196, text: a b", "i: 4189, text: a b");
        assertThat(index.keys("k", 2)).containsExactly("k1", "k0");
    }

    @Test
    void aLongClewGivesItsLatestCausesAndSaysThatThereAreMore() {
        List<Emission> emissions = new ArrayList<>(Programme.parse(PAIRS).definitions());
        IntStream.range(0, 2500).forEach(i -> emissions.add(Emission.fact("k", "c", Map.of())));
        emissions.add(new Emission(
                Kind.KNOT_READY, "k", JsonObject.of("knotId", "many", "understanding", Map.of("n", 2500))));
        LogIndex index = index(number(emissions), 10_000);

        JsonObject causes = index.causes(2502).orElseThrow();
        assertThat(causes.path("chain").asArray()).hasSize(1000);
        assertThat(causes.path("chain").asArray().get(1).path("offset").asLong())
                .isEqualTo(2501);
        assertThat(causes.path("complete").asBoolean()).isFalse();
        assertThat(index.state("k", 2400)
                        .path("waiting")
                        .asArray()
                        .get(0)
                        .path("held")
                        .asLong())
                .isEqualTo(2399);
    }

    /** Once as the log grows, and again looking back from its end. */
    private static void assertAgrees(List<Tuple> log) {
        LogIndex whole = index(log, 1_000_000);
        LogIndex growing = new LogIndex(Strategies.standard(), 1_000_000);
        int compared = 0;
        for (Tuple tuple : log) {
            growing.accept(tuple);
            Reading reading = Reading.of(log.subList(0, (int) tuple.offset() + 1));
            if (reading.notes().stream().noneMatch(note -> note.text().contains("that the log lacks"))) {
                growing.settle();
                for (String key : Arrays.asList(null, tuple.key())) {
                    List<String> expected = waiting(reading, key);
                    assertThat(waiting(growing.state(key, tuple.offset())))
                            .as("at %s", tuple)
                            .isEqualTo(expected);
                    assertThat(waiting(whole.state(key, tuple.offset())))
                            .as("back at %s", tuple)
                            .isEqualTo(expected);
                    compared += expected.size();
                }
            }
            CauseFinder finder = new CauseFinder(Strategies.standard(), tuple.offset());
            log.forEach(finder::accept);
            assertThat(whole.causes(tuple.offset()).orElseThrow().path("chain").asArray().stream()
                            .map(row -> row.path("offset") + " " + row.path("causes")))
                    .as("causes of %s", tuple)
                    .containsExactlyInAnyOrderElementsOf(finder.chain().stream()
                            .map(step -> step.tuple().offset() + " " + JsonArray.copyOf(step.causes()))
                            .toList());
        }
        assertThat(compared).isPositive();
        Map<String, Long> acted = Reading.of(log).activity().stream()
                .collect(Collectors.toMap(did -> (did.knot() ? "knot:" : "bind:") + did.id(), Reading.Activity::acted));
        assertThat(whole.state(null, Long.MAX_VALUE).path("parts").asArray())
                .allSatisfy(part -> assertThat(part.path("acted").asLong())
                        .isEqualTo(acted.getOrDefault(part.path("part").asString(), 0L)));
    }

    private static List<String> waiting(Reading reading, String key) {
        List<String> lines = new ArrayList<>();
        reading.clews()
                .forEach(it -> lines.add("clew " + it.key() + " " + it.knotId() + " " + JsonArray.copyOf(it.filled())));
        reading.barriers()
                .forEach(it -> lines.add("barrier " + it.key() + " " + it.bindId() + " " + JsonArray.copyOf(it.has())));
        reading.unanswered().forEach(it -> lines.add("request " + it.key() + " " + it.offset()));
        reading.timers().forEach(it -> lines.add("timer " + it.key() + " " + it.offset()));
        reading.failures().forEach(it -> lines.add("failure " + it.key() + " " + it.offset()));
        return lines.stream()
                .filter(line -> key == null || line.matches("\\w+ " + key + " .*"))
                .sorted()
                .toList();
    }

    private static List<String> waiting(JsonObject state) {
        return state.path("waiting").asArray().stream()
                .map(Json::asObject)
                .map(it -> it.text("sort") + " " + it.text("key") + " "
                        + switch (it.text("sort")) {
                            case "clew" -> it.text("part").substring(5) + " " + it.path("filled");
                            case "barrier" -> it.text("part").substring(5) + " " + it.path("has");
                            case "request" -> it.path("request").toString();
                            default -> it.path("since").toString();
                        })
                .sorted()
                .toList();
    }

    private static LogIndex index(List<Tuple> log, int tuplesMax) {
        LogIndex index = new LogIndex(Strategies.standard(), tuplesMax);
        log.forEach(index::accept);
        index.settle();
        return index;
    }

    private static List<Tuple> number(List<Emission> emissions) {
        return IntStream.range(0, emissions.size())
                .mapToObj(i -> emissions.get(i).at(i))
                .toList();
    }

    private List<Tuple> run(Object... arguments) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        String[] command = Stream.concat(
                        Stream.of("run", "--jsonl", "--lockstep", "--data", folder.resolve("data")),
                        Stream.of(arguments))
                .map(Object::toString)
                .toArray(String[]::new);
        assertThat(Main.run(new PrintWriter(out), new PrintWriter(err), command))
                .as(err.toString())
                .isZero();
        return parse(out.toString());
    }

    private static List<Tuple> parse(String jsonl) {
        return jsonl.lines().map(Json::parse).map(Tuple::fromJson).toList();
    }
}
