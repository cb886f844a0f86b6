package dev.bowline.config;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.core.Emission;
import dev.bowline.core.Kind;
import dev.bowline.core.json.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ConformanceTest {
    static final Path FOLDERS = Path.of(System.getProperty("bowline.root"), "actors/src/test/resources/conformance");

    private static final Path RELEASED =
            Path.of(System.getProperty("bowline.root"), "app/src/test/resources/dev/bowline/app/durability/released");

    @ParameterizedTest
    @ValueSource(strings = {"nest-demo", "order-join", "unfold"})
    void compilesToTheDefinitionsThatOpenItsLog(String name) throws IOException {
        Programme programme = Programme.load(FOLDERS.resolve(name));

        assertOpens(FOLDERS.resolve(name).resolve("expected.jsonl"), programme);
        assertThat(Samples.wiringWarnings(programme)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"orders", "old-rules"})
    void aProgrammeOfTheFirstReleaseCompilesAsItDidThen(String name) throws IOException {
        assertOpens(RELEASED.resolve(name).resolve("log.jsonl"), Programme.load(RELEASED.resolve(name)));
    }

    private static void assertOpens(Path log, Programme programme) throws IOException {
        List<Emission> opening = Files.readAllLines(log).stream()
                .map(line -> Json.parse(line).asObject())
                .map(tuple -> new Emission(
                        Kind.named(tuple.text("kind")),
                        tuple.text("key"),
                        tuple.path("payload").asObject()))
                .takeWhile(emission -> emission.kind().isDefinition())
                .toList();

        assertThat(programme.definitions()).isNotEmpty().isEqualTo(opening);
        assertThat(programme.definitions()).as("key order and digits").hasToString(opening.toString());
    }
}
