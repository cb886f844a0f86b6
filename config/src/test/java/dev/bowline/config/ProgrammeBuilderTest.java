package dev.bowline.config;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.bowline.core.json.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class ProgrammeBuilderTest {
    private static final Path ROOT = Path.of(System.getProperty("bowline.root"));

    static Stream<Arguments> twins() {
        return Stream.of(
                Arguments.of("config/src/test/resources/everything", Twins.everything()),
                Arguments.of("actors/src/test/resources/conformance/nest-demo", Twins.nestDemo()),
                Arguments.of("actors/src/test/resources/conformance/order-join", Twins.orderJoin()),
                Arguments.of("actors/src/test/resources/conformance/unfold", Twins.unfold()),
                Arguments.of("config/src/test/resources/twin", ShortTwin.programme()),
                Arguments.of("config/src/test/resources/agent", AgentTwin.programme()));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("twins")
    void givesWhatTheYamlGives(String folder, ProgrammeBuilder builder) {
        Programme built = builder.folder(ROOT.resolve(folder)).build();
        Programme loaded = Programme.load(ROOT.resolve(folder));

        assertThat(built.id()).isEqualTo(loaded.id());
        assertThat(built.title()).isEqualTo(loaded.title());
        assertThat(built.inputs()).isEqualTo(loaded.inputs());
        // As text, so that the order of keys counts. Java has no trailing zeros, and one spelling of "latest".
        assertThat(built.definitions().toString())
                .isEqualTo(loaded.definitions()
                        .toString()
                        .replace(":0.90}", ":0.9}")
                        .replace("overwrite", "latest"));
        assertThat(built.warnings())
                .extracting(Diagnostic::message)
                .containsExactlyInAnyOrderElementsOf(
                        loaded.warnings().stream().map(Diagnostic::message).toList());
    }

    /** {@link ProgrammeSchemaTest} shows that the schema's keys are the compiler's. */
    @Test
    void theTwinsWriteEveryKeyButThoseThatChangeNothing() {
        List<Json> documents = Stream.concat(
                        twins().map(twin -> (ProgrammeBuilder) twin.get()[1]), Stream.of(Twins.rest()))
                .map(twin -> requireNonNull(twin.document().value()))
                .toList();

        assertThat(ProgrammeSchema.keysUnusedBy(documents))
                .containsExactlyInAnyOrder(
                        "top.runtime",
                        "runtime.mode",
                        "runtime.isolation",
                        "top.branches",
                        "branch.id",
                        "branch.role",
                        "knot.listen_on",
                        "bind.on_branch",
                        "semanticCondition.evaluate_understanding");
    }

    @Test
    void saysWhatIsWrongWithABindInTheShortForm() {
        assertThat(Samples.onlyError(Programme.builder("p")
                                .bind(
                                        "b",
                                        bind -> bind.when("a", "x")
                                                .when("a", "y")
                                                .writes("z"))::build)
                        .message())
                .startsWith("the key \"a\" is already on line");
        assertThat(Samples.onlyError(Programme.builder("p").bind("b", bind -> bind.writes("z"))::build)
                        .path())
                .isEqualTo("descriptors[0].when");

        Diagnostic error = Samples.onlyError(Programme.builder("p")
                .bind("b", bind -> bind.when("a", "x").idle(Duration.ZERO).writes("z"))::build);
        assertThat(error.toString()).matches("ProgrammeBuilderTest.java:\\d+: error: descriptors\\[0].wind.idle: .*");
    }

    @Test
    void coversWhatNoSampleUses() {
        Programme built = Twins.rest().build();

        assertThat(built.definitions()).isEqualTo(Programme.parse("""
                pipeline: rest
                knots:
                  - { id: odd, strategy: parity, wind: { collect: [{ as: n, match: seen }], modulus: 2 }, condition: { is: 1 } }
                descriptors:
                  - id: draw
                    action: operator
                    on: odd
                    service:
                      graph: { definition: { nodes: [] }, outputs: { z: z } }
                      schema: { properties: { all: { type: array } } }
                      emit:
                        unfold:
                          for_each: all
                          knot:
                            id: "k{index}"
                            strategy: semantic_evaluator
                            wind:
                              integrate: local
                              reset: on_ready
                              timeout: "{scope.activation.t}"
                              collect: [{ as: a, match: sown, reduce: append, keep: "{scope.activation.n}" }]
                            condition: { questions: "{item}", threshold_grade: "{scope.activation.g}" }
                          head: { writes: sown }
                          close:
                            id: end
                            demands_from_items: { as: "k{index}", knot: "k{index}" }
                            service: { compute: "1", emit: { writes: ended } }
                """).definitions());
    }

    @Test
    void reportsTheErrorsOfTheYamlAtTheLinesOfTheSource() throws IOException {
        ProgrammeBuilder builder = Programme.builder("orders");
        builder.deterministic("paid", knot -> {
            knot.collect("order", "order.placed", rule -> rule.keep(3));
            knot.condition("ordr != null");
        });
        builder.operator("ship", bind -> {
            bind.on("payed");
            bind.function("ship").writes("service.done");
        });

        List<Diagnostic> errors = Samples.errors(builder::build);

        assertThat(Samples.brief(errors))
                .hasSize(4)
                .isEqualTo(Samples.brief(Samples.errors(() -> Programme.parse("""
                pipeline: orders
                knots:
                  - id: paid
                    strategy: deterministic
                    wind: { collect: [{ as: order, match: order.placed, keep: 3 }] }
                    condition: ordr != null
                descriptors:
                  - { id: ship, action: operator, on: payed, service: { function: ship, emit: { writes: service.done } } }
                """))));
        List<String> source =
                Files.readAllLines(ROOT.resolve("config/src/test/java/dev/bowline/config/ProgrammeBuilderTest.java"));
        assertThat(errors)
                .extracting(error -> source.get(error.line() - 1))
                .zipSatisfy(
                        List.of("keep(3)", "ordr", "payed", "service.done"),
                        (line, word) -> assertThat(line).contains(word));
        assertThat(errors.get(2).toString())
                .matches("ProgrammeBuilderTest.java:\\d+: error: descriptors\\[0].on: unknown knot \"payed\".*");
    }

    @Test
    void namesTheFileOfAPartThatWasDeclaredElsewhere() {
        ProgrammeBuilder builder =
                Twins.orderJoin().emit("late", bind -> bind.on("nothing").writes("x"));

        assertThat(Samples.onlyError(builder::build).file()).isEqualTo("ProgrammeBuilderTest.java");
        assertThat(Samples.errors(Twins.everything()::build))
                .extracting(Diagnostic::file, Diagnostic::message)
                .contains(tuple("Twins.java", "this programme has no folder to read \"graphs/density.json\" from"));
    }

    @Test
    void refusesAKeyThatIsGivenTwice() {
        assertThat(Samples.onlyError(knot(knot ->
                                knot.collect("b", "b", rule -> rule.count().append()))::build)
                        .message())
                .startsWith("the key \"reduce\" is already on line");
        assertThat(Samples.errors(Programme.builder("p")
                        .semantic("k", knot -> knot.questionsFrom("{item}").questions("Why?"))::build))
                .anyMatch(error -> error.message().startsWith("the key \"questions\" is already on line"));
    }

    @Test
    void saysWhatAnEmptyPartLacks() {
        ProgrammeBuilder builder =
                Programme.builder("p").deterministic("k", knot -> {}).operator("b", bind -> bind.on("k"));

        assertThat(Samples.brief(Samples.errors(builder::build)))
                .containsExactlyInAnyOrder(
                        "knots[0].wind: \"collect\" is missing",
                        "knots[0]: \"condition\" is missing",
                        "descriptors[0].service: needs one of instruction, function, compute, graph",
                        "descriptors[0].service.emit: needs one of writes, unfold");
    }

    @ParameterizedTest
    @CsvSource({"PT0.25S, 250ms", "PT90M, 1h30m", "P2D, 2d", "P1DT1H1M1.001S, 1d1h1m1s1ms"})
    void writesADurationAsYamlDoes(Duration span, String written) {
        assertThat(knot(knot -> knot.timeout(span)).build().definitions())
                .isEqualTo(knot(knot -> knot.timeout(written)).build().definitions());
    }

    @ParameterizedTest
    @ValueSource(strings = {"PT0S", "PT-5S", "PT1.0005S", "P40000D"})
    void refusesADurationThatYamlCannotHave(Duration span) {
        assertThat(Samples.onlyError(knot(knot -> knot.timeout(span))::build).path())
                .isEqualTo("knots[0].wind.timeout");
    }

    @Test
    void hasTheDepthLimitOfAFile() {
        Json deep = Json.parse("[".repeat(70) + "]".repeat(70));

        assertThat(Samples.onlyError(Programme.builder("p").custom("k", "mine", knot -> knot.condition(deep))::build)
                        .message())
                .isEqualTo(YamlReader.TOO_DEEP);
    }

    private static ProgrammeBuilder knot(Consumer<KnotBuilder.Deterministic> more) {
        return Programme.builder("p")
                .deterministic("k", knot -> more.accept(knot.collect("a", "a").condition("a != null")));
    }
}
