package dev.bowline.actors;

import static dev.bowline.actors.Probes.await;
import static org.assertj.core.api.Assertions.assertThat;

import com.typesafe.config.ConfigFactory;
import dev.bowline.config.Programme;
import dev.bowline.core.Emission;
import dev.bowline.core.Integrator;
import dev.bowline.core.Tuple;
import dev.bowline.core.json.Json;
import dev.bowline.membrane.StandIn;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.pekko.actor.testkit.typed.javadsl.ActorTestKit;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Every folder of {@code conformance/} gives its expected log, and gives it again from its journal. */
class ConformanceTest {
    private static final Path ROOT =
            Path.of(System.getProperty("bowline.root"), "actors/src/test/resources/conformance");
    private static final ActorTestKit KIT = Probes.kit();

    /** The integrator that the folder {@code nest-demo} assumes. */
    private static final Integrator KEYWORDS = (questions, slots, deltas) -> {
        List<String> all = deltas.values().stream().flatMap(List::stream).toList();
        String state = String.join(" ", all);
        double grade = 0;
        for (String words : List.of("хочу|нужно", "бюджет|деньги", "срок|завтра")) {
            grade += Pattern.compile(words)
                            .matcher(state.toLowerCase(Locale.ROOT))
                            .find()
                    ? 0.3
                    : 0;
        }
        return new Integrator.Understanding(state, grade + (all.size() > 1 ? 0.1 : 0));
    };

    @AfterAll
    static void shutDown() {
        KIT.shutdownTestKit();
    }

    static List<Path> folders() throws IOException {
        try (Stream<Path> children = Files.list(ROOT)) {
            return children.filter(Files::isDirectory).sorted().toList();
        }
    }

    @ParameterizedTest
    @MethodSource("folders")
    void givesItsExpectedLog(Path folder, @TempDir Path data) throws IOException {
        Path answers = folder.resolve("answers.json");
        MachineBuilder builder = Bowline.machine("conformance")
                .programme(Programme.load(folder))
                .integrator(KEYWORDS)
                .controller(
                        Files.exists(answers)
                                ? StandIn.scripted(
                                        Json.parse(Files.readString(answers)).asObject())
                                : StandIn.unscripted())
                .settings(ConfigFactory.parseString("bowline.lockstep = on"))
                .dataDirectory(data);
        List<Tuple> expected = lines(folder.resolve("expected.jsonl")).stream()
                .map(Tuple::fromJson)
                .toList();

        try (Machine machine = builder.start(KIT.system())) {
            for (Json fact : lines(folder.resolve("facts.jsonl"))) {
                await(machine.emit(Emission.fact(
                        fact.path("key").asString(), fact.path("factType").asString(), fact.path("data"))));
                await(machine.quiescence());
            }
            assertThat(Probes.logOf(machine)).isEqualTo(expected);
        }
        try (Machine recovered = builder.start(KIT.system())) {
            await(recovered.quiescence());
            assertThat(Probes.logOf(recovered)).isEqualTo(expected);
        }
    }

    private static List<Json> lines(Path file) throws IOException {
        return Files.readAllLines(file).stream().map(Json::parse).toList();
    }
}
