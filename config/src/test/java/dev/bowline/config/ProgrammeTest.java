package dev.bowline.config;

import static dev.bowline.config.Samples.EVERYTHING;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.core.Emission;
import dev.bowline.core.Kind;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class ProgrammeTest {
    private static final Programme PROGRAMME = Programme.load(EVERYTHING);

    @Test
    void givesItsNameAndInputs() {
        assertThat(PROGRAMME.id()).isEqualTo("everything");
        assertThat(PROGRAMME.title()).contains("Every key");
        assertThat(PROGRAMME.inputs())
                .containsExactly(
                        new Programme.Input("line", "line.added", "sku", Optional.of("basket.ended"), Optional.empty()),
                        new Programme.Input("close", "order.closed", "value", Optional.empty(), Optional.empty()));
        assertThat(PROGRAMME.warnings())
                .allMatch(warning -> warning.message().startsWith(Samples.UNHANDLED))
                .extracting(Diagnostic::path)
                .containsExactly("descriptors[1].service", "descriptors[3].service", "descriptors[4].service");
    }

    @Test
    void putsKnotsThenClosesOnThenDescriptors() {
        assertThat(PROGRAMME.definitions())
                .extracting(each -> each.payload().text("id"))
                .containsExactly("basket", "mood", "closes_on", "basket", "price", "tax", "map", "plan");
        assertThat(PROGRAMME.definitions()).extracting(Emission::key).containsOnlyNulls();
        assertThat(PROGRAMME.definitions().subList(0, 3)).allMatch(each -> each.kind() == Kind.KNOT_DEFINED);
        assertThat(payload(2)).isEqualTo(Json.parse("""
                {"id": "closes_on", "strategy": "closes_on", "config": {"types": ["order.closed"]}}"""));
    }

    @Test
    void compilesEveryKeyOfAKnot() {
        assertThat(payload(0).path("config")).isEqualTo(Json.parse("""
                {"wind": {
                   "collect": [
                     {"as": "lines", "match_type": "line.added", "reduce": "append", "if": "data.price > 0", "keep": 50},
                     {"as": "total", "match_type": "line.added", "reduce": "sum", "field": "price",
                      "where": [{"field": "gift", "not_equals": true}]},
                     {"as": "ends", "match_type": "basket.ended", "reduce": "count"}],
                   "reset": "never", "reset_on": ["order.closed"], "timeout": "1h30m"},
                 "condition": "ends > 0 && total >= 19.90"}"""));
    }

    @Test
    void compilesEveryKeyOfABind() throws IOException {
        assertThat(payload(3).path("actionConfig"))
                .isEqualTo(JsonObject.of("writes", "basket.full", "key", "lines[0].customer"));
        assertThat(payload(4).path("operator"))
                .isEqualTo(Json.parse("""
                {"on": "basket", "on_as": "cart", "demands": [{"as": "mood", "knot": "mood", "standing": true}],
                 "gates": [{"if": "cart.total < 1000"}, {"scope": "mood", "min_grade": 0.5}], "once": false,
                 "service": {"function": "price", "schema": %s,
                   "emit": {"writes": "basket.priced", "key": "'all'", "carry": {"total": "cart.total"}}}}""".formatted(Files.readString(EVERYTHING.resolve("schemas/plan.json")))));
        assertThat(payload(6).path("operator").path("service").path("graph"))
                .isEqualTo(Json.parse("""
                {"definition": %s, "inputs": {"pts": "activation.lines"}, "outputs": {"grid": "density"},
                 "pictures": {"map": "density"}, "steps": 2}""".formatted(Files.readString(EVERYTHING.resolve("graphs/density.json")))));
    }

    @Test
    void keepsTheDigitsOfDecimals() {
        assertThat(payload(1).toString()).contains("\"threshold_grade\":0.90}");
        assertThat(payload(6).toString()).contains("\"sigma\":2.50}");
    }

    @Test
    void passesACustomStrategysSettingsThrough() {
        Programme programme = Programme.parse("""
                pipeline: p
                knots:
                  - id: burst
                    strategy: sliding_window
                    wind: { span: 5, collect: [{ as: hits, match: hit, weight: 2 }] }
                    condition: { above: 3 }
                """);

        assertThat(programme.definitions().get(0).payload().path("config")).isEqualTo(Json.parse("""
                {"wind": {"span": 5, "collect": [{"as": "hits", "match_type": "hit", "weight": 2, "reduce": "latest"}]},
                 "condition": {"above": 3}}"""));
    }

    @Test
    void checksATreeThatWasNeverText() {
        Node root = Node.root(JsonObject.of("pipeline", "p", "knot", List.of()), Marks.NONE, new Diagnostics("built"));

        assertThat(Samples.onlyError(() -> new ProgrammeCompiler(ProgrammeFolder.none(), new Host() {}).compile(root)))
                .hasToString("built: error: knot: unknown key \"knot\"; did you mean \"knots\"?");
    }

    private static JsonObject payload(int index) {
        return PROGRAMME.definitions().get(index).payload();
    }
}
