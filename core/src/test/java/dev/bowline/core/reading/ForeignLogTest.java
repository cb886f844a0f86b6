package dev.bowline.core.reading;

import static dev.bowline.core.internal.Bench.definition;
import static dev.bowline.core.internal.Bench.json;
import static dev.bowline.core.internal.Bench.operator;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.bowline.core.Emission;
import dev.bowline.core.Kind;
import dev.bowline.core.Strategies;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.FactTypes;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Logs that other implementations of the format wrote. */
class ForeignLogTest {
    private static List<Tuple> conformance(String name) throws IOException {
        Path file = Path.of(
                System.getProperty("bowline.root"), "actors/src/test/resources/conformance", name, "expected.jsonl");
        return Files.readAllLines(file).stream()
                .map(Json::parse)
                .map(Tuple::fromJson)
                .toList();
    }

    private static List<Tuple> renumbered(Stream<Emission> emissions) {
        List<Tuple> log = new ArrayList<>();
        emissions.forEachOrdered(emission -> log.add(emission.at(log.size())));
        return log;
    }

    private static List<Long> causes(List<Tuple> log, long offset) {
        CauseFinder finder = new CauseFinder(Strategies.standard(), offset);
        log.forEach(finder::accept);
        return finder.chain().stream().map(step -> step.tuple().offset()).toList();
    }

    @ParameterizedTest
    @ValueSource(strings = {"order-join", "unfold"})
    void unknownFactTypesAndExtraFieldsChangeNothing(String name) throws IOException {
        List<Tuple> plain = conformance(name);
        List<Tuple> foreign = renumbered(plain.stream().flatMap(tuple -> {
            JsonObject payload = tuple.payload().with("trace", 7);
            if (tuple.kind() == Kind.FACT && FactTypes.isReserved(tuple.fact().type())) {
                payload = payload.with("data", tuple.fact().data().with("latency", 3));
            }
            return Stream.of(
                    Tuple.fromJson(tuple.toJson().with("payload", payload).with("at", "noon"))
                            .emission(),
                    Emission.fact(tuple.key(), "studio.heartbeat", json("{'uid':5}")));
        }));
        Reading expected = Reading.of(plain);
        Reading reading = Reading.of(foreign);
        assertThat(reading.notes()).isEmpty();
        assertThat(reading.unanswered()).isEmpty();
        assertThat(reading.activity()).isEqualTo(expected.activity());
        assertThat(reading.clews()).isEqualTo(expected.clews());
        assertThat(reading.barriers()).isEqualTo(expected.barriers());
        for (Tuple tuple : plain) {
            assertThat(causes(foreign, 2 * tuple.offset()))
                    .isEqualTo(causes(plain, tuple.offset()).stream()
                            .map(offset -> 2 * offset)
                            .toList());
        }
    }

    @Test
    void aLogIsReadWithoutTheIntegratorThatWroteIt() throws IOException {
        List<Tuple> log = conformance("nest-demo");
        Reading reading = Reading.of(log);
        assertThat(reading.finished()).isTrue();
        assertThat(reading.activity())
                .extracting(Reading.Activity::id, Reading.Activity::acted)
                .containsExactly(tuple("intent.understanding", 1L), tuple("notify", 1L));
        assertThat(reading.notes()).extracting(Reading.Note::offset).containsExactly(2L, 4L);
        assertThat(causes(log, 5)).containsExactly(2L, 3L, 4L, 5L);
    }

    @Test
    void anUnknownStrategyIsNotedAndItsReadinessStillReachesBinds() {
        Reading reading = Reading.of(renumbered(Stream.of(
                definition(Kind.KNOT_DEFINED, "{'id':'k','strategy':'elsewhere','config':{}}"),
                operator("j", "'on':'k','demands':[{'as':'other','knot':'absent'}]"),
                new Emission(Kind.KNOT_READY, "x", json("{'knotId':'k','understanding':{}}")))));
        assertThat(reading.notes().get(0).text()).contains("cannot be replayed", "elsewhere");
        assertThat(reading.barriers()).extracting(Reading.Barrier::bindId).containsExactly("j");
    }

    @Test
    void anUnfoldWhoseDefinitionsHaveNoKeyIsStillAnswered() throws IOException {
        List<Tuple> log = renumbered(conformance("unfold").stream()
                .map(tuple -> tuple.kind().isDefinition()
                        ? new Emission(tuple.kind(), null, tuple.payload())
                        : tuple.emission()));
        assertThat(Reading.of(log).unanswered()).isEmpty();
    }

    @Test
    void factsOfReservedTypesInShapesThatWeDoNotKnowAreRead() {
        Reading reading = Reading.of(renumbered(Stream.of(
                Emission.fact("x", "timer.set", json("{'uid':'t','at':'noon'}")),
                Emission.fact("x", "wave.halted", json("{'from':0.5}")),
                Emission.fact("x", "membrane.retry", json("{'uid':'t','request':0.5}")),
                Emission.fact("x", "service.request", json("{'uid':'s#1'}")))));
        assertThat(reading.timers()).isEmpty();
        assertThat(reading.unanswered()).extracting(Reading.Unanswered::uid).containsExactly("s#1");
    }
}
