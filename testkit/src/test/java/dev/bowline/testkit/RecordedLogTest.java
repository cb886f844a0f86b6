package dev.bowline.testkit;

import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.bowline.actors.Bowline;
import dev.bowline.config.Programme;
import dev.bowline.core.Emission;
import dev.bowline.core.Fact;
import dev.bowline.core.Integrator;
import dev.bowline.core.Knot;
import dev.bowline.core.Strategy;
import dev.bowline.core.json.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RecordedLogTest {
    private static final Path CONFORMANCE =
            Path.of(System.getProperty("bowline.root"), "actors/src/test/resources/conformance");

    @TempDir
    static Path folder;

    private static Path recording;

    /** A log with a restart, a failure, a retry by hand, an expiry and a submission of two facts. */
    @BeforeAll
    static void record() throws IOException {
        try (BowlineTestKit kit = new BowlineTestKit()) {
            ControllerProbe ship = kit.probe("ship");
            TestMachine shop = kit.start(Shop.with(ship));
            shop.emit("late", "order.placed", Shop.ORDER);
            shop.emit(
                    Emission.fact("a", "order.placed", Shop.ORDER),
                    Emission.fact("a", "payment.received", Shop.PAYMENT));
            shop.restart();
            ship.expectRequest("a").fail("no van");
            shop.machine().retry("a", "ship#1");
            ship.expectRequest("a").answer(Shop.SHIPMENT);
            kit.advance(Duration.ofHours(1));
            shop.expectFact("late", "knot.expired");
            recording = folder.resolve("shop.jsonl");
            shop.writeLog(recording);
        }
    }

    @Test
    void aChangeThatKeepsTheBehaviourPasses() throws IOException {
        RecordedLog log = RecordedLog.read(recording);
        Programme reworded = Shop.programme("order != null && !(amount < order.total)")
                .deterministic("unused", knot -> knot.collect("x", "never.sent").condition("x != null"))
                .build();

        assertThatNoException().isThrownBy(() -> log.assertReplays(Shop.PROGRAMME));
        assertThatNoException().isThrownBy(() -> log.assertReplays(reworded));
    }

    @Test
    void theFirstDifferenceIsShown() throws IOException {
        RecordedLog log = RecordedLog.read(recording);
        Programme stricter =
                Shop.programme("order != null && amount > order.total").build();
        Programme louder = Shop.programme("order != null && amount >= order.total")
                .emit("announce", bind -> bind.on("paid").writes("order.paid"))
                .build();

        assertThatThrownBy(() -> log.assertReplays(stricter))
                .isInstanceOf(AssertionError.class)
                .hasMessageContaining("after    5 [a] payment.received")
                .hasMessageContaining("recorded 7 [a] ")
                .hasMessageEndingWith("replayed nothing more");
        assertThatThrownBy(() -> log.assertReplays(louder))
                .hasMessageContaining("recorded nothing more")
                .hasMessageContaining("[a] order.paid");
    }

    @ParameterizedTest
    @ValueSource(strings = {"order-join", "unfold"})
    void theConformanceLogsReplay(String name) throws IOException {
        RecordedLog log = RecordedLog.read(CONFORMANCE.resolve(name).resolve("expected.jsonl"));

        log.assertReplays(Programme.load(CONFORMANCE.resolve(name)));
        assertThatThrownBy(() -> log.assertReplays(Shop.PROGRAMME)).isInstanceOf(AssertionError.class);
    }

    @Test
    void theHostsOwnCodeIsPartOfTheReplay() throws IOException {
        Programme programme = Programme.load(CONFORMANCE.resolve("nest-demo"));
        Integrator strict = (questions, slots, deltas) -> new Integrator.Understanding("", 0);
        RecordedLog log;
        try (BowlineTestKit kit = new BowlineTestKit()) {
            TestMachine chat =
                    kit.start(Bowline.machine("chat").programme(programme).integrator(strict));
            chat.emit("a", "chat.message.received", Map.of("message", "hello"));
            log = RecordedLog.of(chat.log());
        }

        log.withIntegrator(strict).assertReplays(programme);
        assertThatThrownBy(() -> log.assertReplays(programme)).hasMessageContaining("sys.knot.ready");
        assertThatThrownBy(() -> log.assertReplays(
                        Programme.builder("p").custom("k", "mine", knot -> {}).build()))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("mine");
    }

    @Test
    void aStrategyOfOnesOwnIsReplayedAsItIsToday() {
        record Counter(long wanted) implements Knot<Long> {
            @Override
            public Set<String> factTypes() {
                return Set.of("vote");
            }

            @Override
            public Long emptyClew() {
                return 0L;
            }

            @Override
            public boolean matches(Fact fact) {
                return true;
            }

            @Override
            public Long wind(Long votes, Fact fact, Requests requests) {
                return votes + 1;
            }

            @Override
            public boolean test(Long votes) {
                return votes >= wanted;
            }

            @Override
            public JsonObject understanding(Long votes) {
                return JsonObject.of("votes", votes);
            }

            @Override
            public Long reset(Long votes) {
                return 0L;
            }
        }
        Programme poll = Programme.builder("poll")
                .custom("quorum", "counter", knot -> knot.condition(Map.of("wanted", 2)))
                .emit("decide", bind -> bind.on("quorum").writes("decided"))
                .build();
        Strategy counter = (id, config) -> config.path("condition").as(Counter.class);
        RecordedLog log;
        try (BowlineTestKit kit = new BowlineTestKit()) {
            TestMachine machine =
                    kit.start(Bowline.machine("poll").programme(poll).strategy("counter", counter));
            machine.emit("a", "vote", Map.of());
            machine.emit("a", "vote", Map.of());
            machine.expectFact("a", "decided");
            log = RecordedLog.of(machine.log());
        }

        log.withStrategy("counter", counter).assertReplays(poll);
        assertThatThrownBy(() -> log.withStrategy("counter", (id, config) -> new Counter(3))
                        .assertReplays(poll))
                .hasMessageContaining("recorded 4 [a] sys.knot.ready")
                .hasMessageEndingWith("replayed nothing more");
    }

    @Test
    void aFileMayBeSavedAsEditorsDo() throws IOException {
        Path saved = Files.writeString(
                folder.resolve("saved.jsonl"),
                "\uFEFF" + Files.readString(recording).replace("\n", "\r\n\r\n"));

        assertThatNoException().isThrownBy(() -> RecordedLog.read(saved).assertReplays(Shop.PROGRAMME));
    }

    @Test
    void aFileThatIsNoWholeLogIsRefused() throws IOException {
        List<String> lines = Files.readAllLines(recording);
        Path bad = folder.resolve("bad.jsonl");

        Files.write(bad, List.of(lines.get(0), lines.get(2)));
        assertThatThrownBy(() -> RecordedLog.read(bad))
                .hasMessageContaining("bad.jsonl:2: expected offset 1 but found 2");
        Files.write(bad, List.of(lines.get(0), "oops"));
        assertThatThrownBy(() -> RecordedLog.read(bad)).hasMessageContaining("bad.jsonl:2: not JSON");
        Files.write(bad, lines.subList(0, 2));
        assertThatThrownBy(() -> RecordedLog.read(bad).assertReplays(Shop.PROGRAMME))
                .hasMessageContaining("has no facts");
    }
}
