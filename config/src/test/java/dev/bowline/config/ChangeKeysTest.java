package dev.bowline.config;

import static dev.bowline.config.Samples.brief;
import static dev.bowline.config.Samples.errors;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.core.Emission;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code was}, {@code remember_for} and a span for {@code once}. */
class ChangeKeysTest {
    private static final String BILLING = """
            pipeline: p
            knots:
              - {id: card, was: method, wind: {collect: [{as: last, was: newest, match: card.set}]}, condition: last != null}
            descriptors:
              - {id: bill, was: charge, when: {plan: {match: subscribed, was: tier}, usage: used}, once: 30d, writes: billed}
              - {id: note, was: log, on: card, writes: noted}
              - {id: quiet, was: silent, when: {last: used}, wind: {idle: 9d, expires_as: left}}
            """;

    @Test
    void wasGoesOnEachDefinitionAndRuleThatHasIt() {
        List<JsonObject> payloads = payloads(BILLING);

        assertThat(payloads)
                .map(each -> each.text("id") + " was " + each.text("was"))
                .containsExactly(
                        "card was method", "bill was charge", "quiet was silent", "bill was charge", "note was log");
        assertThat(payloads.get(1).path("config").path("wind").path("collect")).isEqualTo(Json.parse("""
                [{"as": "plan", "was": "tier", "match_type": "subscribed", "reduce": "latest"},
                 {"as": "usage", "match_type": "used", "reduce": "latest"}]"""));
        assertThat(payloads.get(3).path("operator").path("once")).isEqualTo(Json.of("30d"));
    }

    @ParameterizedTest(name = "{0} -> {1}")
    @CsvSource(delimiter = '|', textBlock = """
            was: method | was: card | knots[0].was: "card" is still declared at knots[0].id
            was: method | was: quiet | knots[0].was: "quiet" is still declared at descriptors[2].id
            was: method | was: closes_on | knots[0].was: the id "closes_on" is kept
            was: method | was: cron:night | knots[0].was: "cron:night" is still declared at inputs[0].id
            was: method | was: [a, b] | knots[0].was: expected text but found a list
            was: charge | was: bill | descriptors[0].was: "bill" is still declared at descriptors[0].id
            was: charge | was: card | descriptors[0].was: "card" is still declared at knots[0].id
            was: charge | was: note | descriptors[0].was: "note" is still declared at descriptors[1].id
            was: charge | was: method | descriptors[0].was: "method" is already claimed at knots[0].was
            was: log | was: charge | descriptors[1].was: "charge" is already claimed at descriptors[0].was
            was: tier | was: usage | descriptors[0].when.plan.was: "usage" is still declared at descriptors[0].when.usage
            usage: used | usage: {match: used, was: tier} | descriptors[0].when.usage.was: "tier" is already claimed at
            """)
    void anOldNameIsGoneAndHasOneHeir(String from, String to, String error) {
        assertThat(brief(errors(() -> Programme.parse(
                        BILLING.replace(from, to) + "inputs: [{id: night, writes: fell, cron: 0 2 * * *}]"))))
                .singleElement()
                .asString()
                .startsWith(error);
    }

    @Test
    void knotsBindsAndEachKnotsSlotsHaveNamesOfTheirOwn() {
        String shared = BILLING.replace("was: log", "was: method").replace("was: tier", "was: newest");

        assertThat(payloads(shared))
                .filteredOn(each -> "method".equals(each.text("was")))
                .hasSize(2);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "'  wind: { collect: [{ as: seed' | '  was: old\n            wind: { collect: [{ as: seed' | knot.was",
                "as: seed, | as: seed, was: old, | knot.wind.collect[0].was"
            })
    void anUnfoldHasNoWas(String from, String to, String path) throws IOException {
        String twin = Files.readString(Samples.SHORT.resolveSibling("twin/pipeline.yaml"));

        assertThat(brief(errors(() -> Programme.parse(twin.replace(from, to)))))
                .containsExactly(
                        "descriptors[3].service.emit.unfold." + path + ": \"was\" " + FormerNames.NOT_IN_UNFOLD);
    }

    @Test
    void rememberForIsOnTheDefinitionOfClosesOnEvenWithNoTypes() {
        assertThat(payloads("{pipeline: p, closes_on: [left], remember_for: 30d}"))
                .map(each -> each.path("config").toString())
                .containsExactly("{\"types\":[\"left\"],\"remember_for\":\"30d\"}");
        assertThat(payloads("{pipeline: p, remember_for: 30d}"))
                .map(each -> each.path("config").toString())
                .containsExactly("{\"types\":[],\"remember_for\":\"30d\"}");
    }

    @Test
    void warnsOfARememberForThatEndsNothing() {
        String remembering = BILLING + "remember_for: 9d\n";

        assertThat(brief(Programme.parse(remembering).warnings()))
                .containsExactly("remember_for: it ends nothing, as the programme has no closes_on and no unique_by;"
                        + " for a mark of once that ends, write once: 9d");
        assertThat(Programme.parse(remembering + "closes_on: [left]").warnings())
                .isEmpty();
        assertThat(Programme.parse(remembering.replace("was: tier", "unique_by: data.id"))
                        .warnings())
                .isEmpty();
    }

    @Test
    void aSpanForOnceBoundsALoop() {
        String loop = "{pipeline: p, descriptors: [{id: b, when: {n: x}, once: %s, service: {compute: n}, writes: x}]}";

        assertThat(Programme.parse(loop.formatted("1h")).warnings()).isEmpty();
        assertThat(brief(Programme.parse(loop.formatted("false")).warnings()))
                .singleElement()
                .asString()
                .contains("a loop through the world has no budget");
    }

    private static List<JsonObject> payloads(String yaml) {
        return Programme.parse(yaml).definitions().stream()
                .map(Emission::payload)
                .toList();
    }
}
