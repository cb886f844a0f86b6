package dev.bowline.config;

import static dev.bowline.config.Samples.brief;
import static dev.bowline.config.Samples.edit;
import static dev.bowline.config.Samples.errors;
import static dev.bowline.config.Samples.onlyError;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.bowline.core.json.JsonObject;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ErrorsTest {
    @TempDir
    Path folder;

    private Path file;

    @BeforeEach
    void copyTheSample() throws IOException {
        Samples.copyTo(folder);
        file = folder.resolve("pipeline.yaml");
    }

    @ParameterizedTest(name = "{0} -> {1}")
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            pipeline: everything | Pipeline: everything | Pipeline | did you mean "pipeline"?
            pipeline: everything | pipeline: 12 | pipeline | expected text but found 12; put it in quotes
            title: Every key | title: | title | expected text but found nothing
            knots: | knot: | knot | did you mean "knots"?
            single-thread | parallel | runtime.mode | "parallel" is not supported
            id: main | id: side | branches[0].id | "side" is not supported
            listen_on: main | listen_on: side | knots[0].listen_on | "side" is not supported
            listen_on: main | affinity: high | knots[0].affinity | "affinity" is reserved and not supported
            id: close, | id: line, | inputs[1].id | the input "line" is already declared at inputs[0].id
            ends: basket.ended | ends: timer.fired | inputs[0].ends | only the machine writes fact types that start with "timer."
            closes_on: [order.closed] | closes_on: order.closed | closes_on | expected a list but found "order.closed"
            strategy: deterministic | strategy: determinstic | knots[0].strategy | did you mean "deterministic"?
            strategy: semantic_evaluator | strategy: semantic | knots[1].strategy | did you mean "semantic_evaluator"?
            reset: never | reset: nevr | knots[0].wind.reset | did you mean "never"?
            reset: never | budget: 3 | knots[0].wind.budget | only for a semantic_evaluator
            timeout: 1h30m | timeout: 30 | knots[0].wind.timeout | needs a unit, as in 30s
            timeout: 1h30m | timeout: 30 minutes | knots[0].wind.timeout | write one such as
            reduce: append, keep | keep | knots[0].wind.collect[0].keep | needs reduce: append
            reduce: append, keep | reduce: apend, keep | knots[0].wind.collect[0].reduce | did you mean "append"?
            keep: 50 | keep: 0.5 | knots[0].wind.collect[0].keep | expected a whole number from 1
            if: data.price | if: price | knots[0].wind.collect[0].if | unknown variable "price"; expected one of data, factType, lines
            sum, field: price | sum | knots[0].wind.collect[1].reduce | a sum needs the "field"
            not_equals: true | not_equals: [1] | knots[0].wind.collect[1].where[0].not_equals | for more, use "if"
            not_equals: true | equals: 1, not_equals: 2 | knots[0].wind.collect[1].where[0].not_equals | cannot go with "equals"
            gift, not_equals: true | gift | knots[0].wind.collect[1].where[0] | needs one of equals, not_equals
            reduce: count } | reduce: count, as: x } | `` | the key "as" is already on line 21
            ends, match: basket.ended | ends | knots[0].wind.collect[2] | "match" is missing
            ends > 0 && total | ends > 0 && totl | knots[0].condition | unknown slot "totl"; did you mean "total"?
            ends > 0 && total | ends > 0 and total | knots[0].condition | not a valid expression
            reduce: overwrite | reduce: count | knots[1].wind.collect[0].reduce | only for a deterministic knot
            reduce: overwrite | standing: true | knots[1].wind.collect[0].standing | only for a deterministic knot
            reduce: overwrite | unique_by: data.id | knots[1].wind.collect[0].unique_by | only for a deterministic knot
            reduce: overwrite | by: data.at | knots[1].wind.collect[0].by | only for a deterministic knot
            reduce: overwrite | if: said == null | knots[1].wind.collect[0].if | unknown variable "said"
            lane: shop | until: said | knots[1].wind.until | only for a deterministic knot
            via: planner | each: activation.state | descriptors[4].service.each | cannot go with "unfold"
            [Is it a gift?] | [] | knots[1].condition.questions | the list is empty
            grade: 0.90 | grade: high | knots[1].condition.threshold_grade | expected a number but found "high"
            action: emit | action: unfold | descriptors[0].action | "unfold" is reserved and not supported
            action: emit | action: emitt | descriptors[0].action | did you mean "emit"?
            emit, on: basket | emit, on: baskte | descriptors[0].on | unknown knot "baskte"; did you mean "basket"?
            lines[0].customer | line[0].customer | descriptors[0].key | did you mean "lines"?
            writes: basket.full | writes: " full" | descriptors[0].writes | has a space at one end
            id: tax | id: price | descriptors[2].id | already declared at descriptors[1].id
            tax, action: operator, on: basket | tax, action: operator | descriptors[2] | the bind waits on nothing
            tax, action: operator, on: basket | tax, action: operator, demands: [{as: activation, knot: mood, standing: true}] | descriptors[2].demands | every demand is standing
            standing: true }] | standing: true }, {as: cart, knot: mood}] | descriptors[1].demands[1].as | already declared at descriptors[1].on_as
            once: false | once: no | descriptors[1].once | expected true, false or a span such as 30d but found "no"
            once: false | once: 30 | descriptors[1].once | needs a unit, as in 30s
            once: false | once: 30 days | descriptors[1].once | write one such as
            closes_on: [order.closed] | remember_for: 0s | remember_for | is not a span from 1ms to 100 years
            scope: mood | scope: activation | descriptors[1].gates[1].scope | expected one of cart, mood
            if: cart.total < | if: carts.total < | descriptors[1].gates[0].if | did you mean "cart"?
            { total: cart.total } | { total: total } | descriptors[1].service.emit.carry.total | unknown scope name "total"
            compute: activation.total * 0.2, | `` | descriptors[2].service | needs one of instruction, function, compute, graph
            * 0.2, | * 0.2, function: f, | descriptors[2].service.compute | cannot go with "function"
            * 0.2, | * 0.2, via: x, | descriptors[2].service.via | for an instruction
            pts: activation | pts: cart | descriptors[3].service.graph.inputs.pts | unknown scope name "cart"
            { map: density } | { grid: density } | descriptors[3].service.graph.pictures.grid | already declared
            file: graphs/density.json | file: density.json | descriptors[3].service.graph.file | did you mean "graphs/density.json"?
            """)
    void oneMistakeGivesOneError(String from, String to, String path, String message) throws IOException {
        edit(file, from, to);

        Diagnostic error = onlyError(() -> Programme.load(folder));

        assertThat(error.path()).isEqualTo(path);
        assertThat(error.message()).contains(message);
    }

    @ParameterizedTest(name = "{0} -> {1}")
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            for_each: steps | for_each: step | for_each | did you mean "steps"?
            {item.text} | {item.txt} | knot.condition.questions[0] | the schema has no "txt" for "{item.txt}"; did you mean "text"?
            {item.text} | {itme.text} | knot.condition.questions[0] | did you mean "item"?
            {item.text} | { item.text } | knot.condition.questions[0] | leave out the spaces
            scope.activation | scope.brief | head.data.mood | unknown scope name "brief"
            n: "{index}" | n: {index} | head.data.n | YAML reads a bare placeholder as a mapping
            == {index} | == '{item.text}' | knot.wind.collect[0].if | {index} is the only placeholder
            if: "data.n == {index}" | value: "{item.text}" | knot.wind.collect[0].value | {index} is the only placeholder
            budget: "{item.tries}" | idle: 1s\\n              expires_as: "{item.text}" | knot.wind.expires_as | may hold no placeholder
            writes: step.seeded | writes: "step.{index}" | head.writes | placeholders are filled in only
            as: "s{index}" | as: s | close.demands_from_items.as | needs {index}
            knot: "step.{index}" | knot: "cell.{index}" | close.demands_from_items.knot | expected the id of the unfold's knot
            id: wrap | id: plan | close.id | already declared
            { writes: basket.wrapped } | { unfold: {} } | close.service.emit.unfold | cannot unfold again
            """)
    void oneMistakeInAnUnfoldGivesOneError(String from, String to, String path, String message) throws IOException {
        oneMistakeGivesOneError(from, to.translateEscapes(), "descriptors[4].service.emit.unfold." + path, message);
    }

    @Test
    void anUnfoldNeedsASchemaAndStaysOnItsKey() throws IOException {
        edit(file, "planner\n      schema: schemas/plan.json\n      emit:", "planner\n      emit:\n        key: '1'");

        assertThat(errors(() -> Programme.load(folder)))
                .extracting(Diagnostic::message)
                .containsExactly(
                        "\"key\" cannot go with \"unfold\", which stays on the request's key",
                        "an unfold needs its service to have a \"schema\"");
    }

    @Test
    void someKnotIdsAreNotFree() throws IOException {
        edit(file, "knots:\n", "knots:\n  - {id: step.12, strategy: mine}\n  - {id: closes_on, strategy: mine}\n");

        assertThat(errors(() -> Programme.load(folder)))
                .extracting(Diagnostic::message)
                .containsExactly(
                        "the id \"closes_on\" is kept for the programme's own closes_on",
                        "this would sow \"step.12\", which is already a knot");
    }

    @Test
    void reportsEveryErrorAtOnceInTheOrderOfTheFile() {
        assertThatThrownBy(() -> Programme.parse("""
                descriptors:
                  - { id: tell, action: emit, on: payd, writes: told }
                knots:
                  - id: paid
                    strategy: deterministic
                    wind:
                      collect: [{ as: a, match: x }, { as: a, match: y, feild: f }]
                    condition: b != null
                """)).hasMessage("""
                <text>:1:1: error: "pipeline" is missing
                <text>:2:35: error: descriptors[0].on: unknown knot "payd"; did you mean "paid"?
                <text>:7:44: error: knots[0].wind.collect[1].as: the slot "a" is already declared at \
                knots[0].wind.collect[0].as
                <text>:7:57: error: knots[0].wind.collect[1].feild: unknown key "feild"; did you mean "field"?
                <text>:8:16: error: knots[0].condition: unknown slot "b"; expected a""");
    }

    @Test
    void stopsAfterTooManyErrors() {
        List<Diagnostic> errors = errors(() -> Programme.parse("pipeline: p\ninputs:\n" + "- 1\n".repeat(5000)));

        assertThat(errors).hasSize(Diagnostics.COUNT_MAX + 1);
        assertThat(errors.get(Diagnostics.COUNT_MAX).message()).isEqualTo("stopped after 200 errors");
    }

    @Test
    void theHostKnowsItsStrategiesAndGraphs() throws IOException {
        edit(file, "knots:\n", "knots:\n  - {id: a, strategy: window}\n  - {id: b, strategy: quorum}\n");
        Host host = new Host() {
            @Override
            public Optional<Set<String>> strategies() {
                return Optional.of(Set.of("window"));
            }

            @Override
            public List<String> graphProblems(JsonObject graph) {
                return List.of("version " + graph.path("definition").path("version") + " for " + graph.path("outputs"));
            }
        };

        assertThat(brief(errors(() -> Programme.load(folder, host))))
                .containsExactly(
                        "knots[1].strategy: unknown strategy \"quorum\"; expected one of agent, deterministic, "
                                + "semantic_evaluator, window",
                        "descriptors[3].service.graph: version 1 for {\"grid\":\"density\"}");
    }
}
