package dev.bowline.config;

import static dev.bowline.config.Samples.brief;
import static dev.bowline.config.Samples.edit;
import static dev.bowline.config.Samples.onlyError;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.core.Fact;
import dev.bowline.core.Strategies;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** How agents compile. */
class AgentTest {
    private static final String SMALL = """
            pipeline: p
            inputs: [{id: say, writes: said}]
            knots:
              - id: help
                strategy: agent
                wind: {collect: [{as: user, match: said, field: text}], budget: 3}
                condition:
                  instruction: Help.
                  tools: [{name: ping, description: Pings, service: {function: ping}, approve: true}]
            descriptors:
              - {id: reply, on: help, writes: replied, data: {text: answer}}
            """;

    @TempDir
    Path folder;

    private Path file;

    @BeforeEach
    void copyTheSample() throws IOException {
        file = Files.copy(Samples.AGENT.resolve("pipeline.yaml"), folder.resolve("pipeline.yaml"));
    }

    @Test
    void compilesToItsDefinitionWithNoWarning() {
        Programme programme = Programme.parse(SMALL);

        assertThat(programme.definitions().get(0).payload()).isEqualTo(Json.parse("""
                {"id": "help", "strategy": "agent", "config": {
                  "wind": {"collect": [{"as": "user", "match_type": "said", "reduce": "latest", "field": "text"}], "budget": 3},
                  "condition": {"instruction": "Help.", "tools": [
                    {"name": "ping", "description": "Pings", "service": {"function": "ping"}, "approve": true}]}}}"""));
        assertThat(programme.warnings()).isEmpty();
        assertThat(programme.fieldsOf(programme.inputs().get(0))).containsExactly("text");
        assertThat(Programme.load(file).warnings()).isEmpty();
    }

    @Test
    void parametersMayHaveAnnotations() {
        String annotated = SMALL.replace("service: {function", """
                parameters: {type: object, title: t, description: d, $comment: c, x-own: 1, $defs: {}, definitions: {}, \
                properties: {a: {default: 1, examples: [1], deprecated: true, readOnly: true, format: date}}}, service: {function""");

        assertThat(Programme.parse(annotated).warnings()).isEmpty();
    }

    @ParameterizedTest(name = "{0} -> {1}")
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            strategy: agent | strategy: agnet | strategy | did you mean "agent"?
            strategy: agent | `` | `` | needs strategy: agent
            budget: 8 | budgit: 8 | wind.budgit | did you mean "budget"?
            budget: 8 | budget: 0 | wind.budget | a whole number from 1
            keep: 0 | keep: -1 | wind.keep | a whole number from 0
            keep: 0 | reset: never | wind.reset | "keep" and "reset_on" bound it
            keep: 0 | lane: large | wind.lane | condition.via names an agent's model
            idle: 1d | timeout: 1d | wind.timeout | "idle" ends a conversation
            idle: 1d | `` | wind.expires_as | needs a deadline: "idle"
            field: text, | reduce: sum, | wind.collect[0].reduce | makes each fact one message
            field: text, | keep: 3, | wind.collect[0].keep | makes each fact one message
            data.spam < 0.5 | user == null | wind.collect[1].if | unknown variable "user"
            instruction: You | instructions: You | condition.instructions | did you mean "instruction"?
            instruction: You are the shop's support. | `` | condition | "instruction" is missing
            via: large | via: caller | condition.via | an agent needs a model
            name: total | name: add up | condition.tools[0].name | try "add_up"
            name: refund | name: total | condition.tools[1].name | already declared at knots[0].condition.tools[0].name
            description: What these prices come to | `` | condition.tools[0] | "description" is missing
            parameters: { type: object, | parameters: { type: array, | condition.tools[0].parameters.type | arguments are an object
            parameters: { type: object, | parameters: { | condition.tools[0].parameters | arguments are an object
            parameters: { type: object, | parameters: { type: object, approve: true, | condition.tools[0].parameters.approve | JSON Schema has no "approve"
            type: number | type: number, max: 9 | condition.tools[0].parameters.properties.prices.items.max | JSON Schema has no "max"
            required: [prices] | required: [prices, pirces] | condition.tools[0].parameters.required[1] | did you mean "prices"?
            parameters: | paramters: | condition.tools[0].paramters | did you mean "parameters"?
            type: number | type: float | condition.tools[0].parameters.properties.prices.items.type | unknown type "float"
            sum(args.prices) | sum(prices) | condition.tools[0].service.compute | unknown scope name "prices"; expected args
            sum(args.prices) | sum(args.price) | condition.tools[0].service.compute | have no "price"; did you mean "prices"?
            x: args.grid | x: args.gird | condition.tools[3].service.graph.inputs.x | did you mean "grid"?
            instruction: List the stock., via: depot | compute: args.sku | condition.tools[2].service.compute | have no "sku"
            function: refund | function: refund, via: bank | condition.tools[1].service.via | not for "function"
            function: refund | function: refund, each: args.order | condition.tools[1].service.each | goes back to the model
            function: refund | function: refund, emit: { writes: x } | condition.tools[1].service.emit | goes back to the model
            approve: true | approve: yes | condition.tools[1].approve | expected true or false
            approve: true | only: [a] | condition.tools[1].only | needs "mcp"
            { mcp: files } | { mpc: files } | condition.tools[4].mpc | did you mean "mcp"?
            { mcp: files } | { mcp: files, name: f } | condition.tools[4].name | cannot go with "mcp"
            { mcp: files } | { mcp: files, only: [write] } | condition.tools[5].only[0] | already declared
            only: [write, delete], | `` | condition.tools[5].mcp | are already offered at knots[0].condition.tools[4]
            [write, delete] | [] | condition.tools[5].only | the list is empty
            """)
    void aMistakeGivesOneErrorAtItsPlace(String from, String to, String path, String message) throws IOException {
        edit(file, from, to);

        Diagnostic error = onlyError(() -> Programme.load(file));

        assertThat(error.path()).isEqualTo(path.isEmpty() ? "knots[0]" : "knots[0]." + path);
        assertThat(error.message()).contains(message);
        assertThat(error.line()).isPositive();
        assertThat(error.column()).isPositive();
    }

    @ParameterizedTest(name = "{1}")
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            sum(args.prices) | "'see args.other' + string(args.size())"
            sum(args.prices) | "[{'a': 1}].map(args, args.a)"
            sum(args.prices) | "{'args': {'b': 1}}.args.b"
            properties: { grid: { type: array } } | additionalProperties: true
            properties: { grid: { type: array } } | allOf: [{ required: [grid] }]
            """)
    void anArgumentThatMayBeThereIsNoMistake(String from, String to) throws IOException {
        edit(file, from, to);

        assertThat(Programme.load(file).warnings()).isEmpty();
    }

    @Test
    void aBindSeesTheAnswerAndTheUsage() {
        assertThat(onlyError(() -> Programme.parse(SMALL.replace("text: answer", "text: user")))
                        .message())
                .startsWith("unknown field \"user\"; expected one of answer, usage");
    }

    @Test
    void parametersMayStandInAFile() throws IOException {
        Files.writeString(folder.resolve("args.json"), "{\"type\": \"object\", \"required\": [\"n\"]}");

        Programme programme = Programme.builder("p")
                .folder(folder)
                .agent(
                        "a",
                        agent -> agent.collect("user", "said")
                                .instruction("Help.")
                                .schemaFile("args.json")
                                .tool(
                                        "t",
                                        "T",
                                        tool -> tool.parametersFile("args.json")
                                                .compute("args")
                                                .schemaFile("args.json")))
                .build();

        Json condition = programme.definitions().get(0).payload().path("config").path("condition");
        Json tool = condition.path("tools").asArray().get(0);
        assertThat(List.of(
                        condition.path("schema"),
                        tool.path("parameters"),
                        tool.path("service").path("schema")))
                .containsOnly(JsonObject.of("type", "object", "required", List.of("n")));
    }

    @Test
    void theHostIsAskedAboutTheModelEachToolAndEachServer() throws IOException {
        Host bare = new Host() {
            @Override
            public Optional<String> whyUnclaimed(Fact request) {
                return Optional.of(request.data().path("uid").asString());
            }
        };
        assertThat(brief(Programme.load(file, bare).warnings()))
                .containsExactly(
                        "knots[0].condition.via: support#1",
                        "knots[0].condition.tools[0].service: support#1",
                        "knots[0].condition.tools[1].service: support#1",
                        "knots[0].condition.tools[2].service: support#1",
                        "knots[0].condition.tools[3].service: support#1",
                        "knots[0].condition.tools[4].mcp: support#1");

        edit(file, "via: large", "");
        edit(file, "via: depot", "via: caller");
        assertThat(Programme.load(file, bare).warnings())
                .extracting(Diagnostic::path)
                .contains("knots[0].strategy")
                .doesNotContain("knots[0].condition.tools[2].service");
    }

    @Test
    void itWritesTheFactsOfItsModelAndOfItsTools() {
        String audited = SMALL
                + "  - {id: audit, when: {a: inference.response, b: service.answered, c: knot.failed}, writes: x}\n";

        assertThat(Programme.parse(audited).warnings()).isEmpty();
        assertThat(brief(Programme.parse(audited.replaceFirst(" *tools:.*\n", ""))
                        .warnings()))
                .anyMatch(warning -> warning.contains("nothing writes \"service.answered\""));
        assertThat(brief(Programme.parse(SMALL.replace("match: said", "match: siad"))
                        .warnings()))
                .containsExactly(
                        "knots[0].wind.collect[0].match: nothing writes \"siad\"; did you mean \"said\"?",
                        "knots[0].condition: nothing can make \"help\" ready: no fact that it collects ever reaches it");
    }

    @Test
    void aBudgetDoesNotStopAnAgentThatAnswersItself() {
        String loop = SMALL.replace("writes: replied", "writes: said");

        assertThat(brief(Programme.parse(loop).warnings()))
                .containsExactly("knots[0].id: a loop through the world has no budget: help -> reply -> help;"
                        + " bound it with once, a gate, or a condition on a count");
        assertThat(Programme.parse(loop.replace("on: help", "on: help, once: true"))
                        .warnings())
                .isEmpty();
    }

    @Test
    void aHostsOwnStrategyOfThatNameGetsItsSettingsAsWritten() throws IOException {
        String own = "pipeline: p\nknots: [{id: a, strategy: agent, wind: {depth: 2}, condition: {goal: win}}]";
        Json asWritten = Json.parse("{\"wind\": {\"depth\": 2}, \"condition\": {\"goal\": \"win\"}}");
        Files.writeString(file, own);

        assertThat(List.of(
                        Programme.parse(own),
                        Programme.parse(own.replace("agent", "agents")),
                        Programme.load(file, host(true))))
                .extracting(
                        programme -> programme.definitions().get(0).payload().path("config"))
                .containsOnly(asWritten);
        assertThat(brief(Programme.parse(own).warnings()))
                .singleElement()
                .asString()
                .contains("left unchecked");
        assertThat(Programme.load(file, host(true)).warnings()).isEmpty();
        assertThat(brief(Samples.errors(() -> Programme.load(file, host(false)))))
                .contains("knots[0].condition: \"instruction\" is missing");
    }

    private static Host host(boolean hasOwn) {
        return new Host() {
            @Override
            public Optional<Set<String>> strategies() {
                return Optional.of(Strategies.standard().names());
            }

            @Override
            public boolean hasOwnAgentStrategy() {
                return hasOwn;
            }
        };
    }
}
