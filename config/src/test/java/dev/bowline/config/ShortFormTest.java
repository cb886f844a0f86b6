package dev.bowline.config;

import static dev.bowline.config.Samples.onlyError;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.core.Kind;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ShortFormTest {
    private static final Programme PROGRAMME = Programme.load(Samples.SHORT);

    @Test
    void putsKnotsThenThoseOfBindsThenClosesOnThenSchedulesThenDescriptors() {
        assertThat(PROGRAMME.definitions().stream()
                        .map(each -> (each.kind() == Kind.KNOT_DEFINED ? "" : "bind:")
                                + each.payload().text("id"))
                        .collect(joining(" ")))
                .isEqualTo("limit paid quiet flag ship tell closes_on cron:night "
                        + "bind:audit bind:paid bind:flag bind:ship bind:tell");
        assertThat(PROGRAMME.warnings()).isEmpty();
    }

    @Test
    void aWhenBindHasADeterministicKnot() {
        assertThat(payload(0).text("strategy")).isEqualTo("deterministic");
        assertThat(payload(1)).isEqualTo(Json.parse("""
                {"id": "paid", "strategy": "deterministic", "config": {
                   "wind": {
                     "collect": [
                       {"as": "order", "match_type": "order.placed", "reduce": "latest", "standing": true},
                       {"as": "received", "match_type": ["card.paid", "cash.paid"], "reduce": "sum",
                        "value": "data.cents / 100", "unique_by": "data.id"},
                       {"as": "recent", "match_type": "card.paid", "reduce": "append", "value": "1",
                        "if": "received < order.amount", "within": "1h", "by": "data.at"}],
                     "until": "order.due", "expires_as": "order.lapsed"},
                   "condition": "received >= order.amount"}}"""));
    }

    @Test
    void withNoConditionItWantsEverySlotUnlessItOnlyExpires() {
        assertThat(payload(3).path("config").path("condition")).isEqualTo(Json.of("sale != null && night != null"));
        assertThat(payload(2).path("config")).isEqualTo(Json.parse("""
                {"wind": {"collect": [{"as": "last", "match_type": ["card.paid", "cash.paid"], "reduce": "latest"}],
                          "idle": "5m", "expires_as": "payer.silent"},
                 "condition": "false"}"""));
    }

    @Test
    void compilesEachFormOfBind() {
        assertThat(payload(8)).isEqualTo(Json.parse("""
                {"id": "audit", "subscribesTo": "paid",
                 "actionConfig": {"writes": "order.audited", "data": {"total": "received", "ok": "true", "by": "key"}}}"""));
        assertThat(payload(9)).isEqualTo(Json.parse("""
                {"id": "paid", "subscribesTo": "paid",
                 "actionConfig": {"writes": "order.paid", "key": "order.customer", "slots": true}}"""));
        assertThat(payload(10).path("operator")).isEqualTo(Json.parse("""
                {"on": "flag", "slots": true, "demands": [{"as": "most", "knot": "limit", "standing": true}],
                 "gates": [{"if": "sale.received > most.eur"}], "once": true,
                 "emit": {"writes": "order.flagged", "data": {"over": "sale.received - most.eur"}}}"""));
        assertThat(payload(11).path("operator")).isEqualTo(Json.parse("""
                {"on": "ship", "slots": true, "demands": [], "serial": true, "cancel_on": ["order.lapsed"],
                 "fails_as": "order.stuck",
                 "service": {"compute": "item.sku + key", "each": "sold.order.lines",
                   "emit": {"writes": "order.shipped", "key": "sold.order.shop", "carry": {"amount": "sold.received"}}}}"""));
    }

    @Test
    void anInputWithACronHasASchedule() {
        assertThat(PROGRAMME.inputs().get(5).schedule()).contains(new Programme.Schedule("0 2 * * *", "Europe/Paris"));
        assertThat(payload(7)).isEqualTo(Json.parse("""
                {"id": "cron:night", "strategy": "cron",
                 "config": {"cron": "0 2 * * *", "zone": "Europe/Paris", "key": "night", "writes": "night.fell"}}"""));

        Programme inUtc = Programme.parse("{pipeline: p, inputs: [{id: i, writes: w, cron: '* * * * *'}]}");

        assertThat(inUtc.inputs().get(0).schedule()).contains(new Programme.Schedule("* * * * *", "UTC"));
        assertThat(inUtc.definitions()
                        .get(0)
                        .payload()
                        .path("config")
                        .asObject()
                        .names())
                .containsExactly("cron", "key", "writes");
    }

    @Test
    void knowsTheFieldsThatExpressionsRead() {
        assertThat(PROGRAMME.fieldsOf(PROGRAMME.inputs().get(1))).containsExactly("at", "cents", "id");
        assertThat(PROGRAMME.fieldsOf(PROGRAMME.inputs().get(2))).containsExactly("cents", "id");
    }

    @Test
    void aWhenBindMayUnfold() {
        Programme programme = Programme.parse("""
                pipeline: p
                descriptors:
                  - id: plan
                    when: { brief: brief.given }
                    carry: { topic: brief.topic }
                    service:
                      instruction: Plan.
                      schema: { properties: { steps: { type: array } } }
                      emit:
                        unfold:
                          for_each: steps
                          knot:
                            id: "step.{index}"
                            strategy: semantic_evaluator
                            wind: { collect: [{ as: n, match: step.sown, value: "{index}" }] }
                            condition: { questions: ["{scope.brief.topic}"], threshold_grade: 1 }
                          head: { writes: step.sown }
                          close:
                            id: wrap
                            demands_from_items: { as: "s{index}", knot: "step.{index}" }
                            service: { instruction: Wrap., emit: { writes: wrapped } }
                """);

        JsonObject emit = programme
                .definitions()
                .get(1)
                .payload()
                .path("operator")
                .path("service")
                .path("emit")
                .asObject();

        assertThat(emit.names()).containsExactly("unfold", "carry");
        assertThat(emit.toString()).contains("\"value\":\"({index})\"");
    }

    @Test
    void refusesMoreSlotsThanOneConditionCanName() {
        String slots = IntStream.range(0, 1000).mapToObj(i -> "s" + i + ": t").collect(joining(", "));

        assertThat(onlyError(() -> Programme.parse(
                                "{pipeline: p, descriptors: [{id: b, writes: w, when: {" + slots + "}}]}"))
                        .message())
                .endsWith("give the bind a \"condition\"");
    }

    @Test
    void anErrorInASlotsNameStandsAtThatName() {
        assertThat(onlyError(() -> Programme.parse("""
                pipeline: p
                descriptors:
                  - { id: b, when: { a: x, order.placed: order.placed }, writes: w }
                """)))
                .hasToString("<text>:3:28: error: descriptors[0].when.\"order.placed\": "
                        + "a slot's name has only ASCII letters, digits, _ and -, and starts with a letter or _");
    }

    @ParameterizedTest(name = "{0} -> {1}")
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            cron: "0 2 * * *", | `` | inputs[5].zone | "zone" needs "cron"
            0 2 * * * | 0 25 * * * | inputs[5].cron | hour
            Europe/Paris | Paris | inputs[5].zone | the zone "Paris" is unknown
            id: quiet | id: cron:night | inputs[5].id | its schedule needs the name "cron:night"
            id: quiet | id: limit | descriptors[2].id | the knot that "when" makes needs the name "limit", which is already declared at knots[0].id
            id: quiet | id: paid | descriptors[2].id | the descriptor "paid" is already declared
            id: quiet | id: closes_on | descriptors[2].id | is kept for the programme's own closes_on
            condition: eur != null | condition: { questions: [Why?] } | knots[0] | needs strategy: semantic_evaluator
            on: paid, | `` | descriptors[0] | a bind with no "service" needs "when" or "on"
            on: paid, | on: paid, on_as: p, | descriptors[0].on_as | needs a "service"
            on: paid, | on: paid, condition: true, | descriptors[0].condition | needs "when"
            on: paid, | on: paid, wind: { idle: 1s }, | descriptors[0].wind | needs "when"
            on: paid, | on: paid, serial: true, | descriptors[0].serial | needs a "service"
            on: paid, | on: paid, cancel_on: [a], | descriptors[0].cancel_on | needs a "service"
            on: paid, | on: paid, fails_as: a, | descriptors[0].fails_as | needs a "service"
            on: paid, | on: paid, carry: { a: 1 }, | descriptors[0].carry | put the values in "data"
            on: paid, | on: paid, action: operator, | descriptors[0].action | an operator needs a "service"
            data: { total: received, ok: true, by: key } | service: { function: f } | descriptors[0].writes | goes under service.emit
            ok: true | ok: settled | descriptors[0].data.ok | (for the text itself, write "'settled'")
            ok: true | ok: paid in full now | descriptors[0].data.ok | write "'paid in full now'"
            ok: true | ok: [1] | descriptors[0].data.ok | found a list; put it in quotes
            match: order.placed, | as: o, match: order.placed, | descriptors[1].when.order.as | has no place under "when"
            match: order.placed, | `` | descriptors[1].when.order | "match" is missing
            standing: true } | standing: yes } | descriptors[1].when.order.standing | expected true or false
            standing: true } | by: data.at } | descriptors[1].when.order.by | needs reduce: append
            [card.paid, cash.paid], | [], | descriptors[1].when.received.match | the list is empty
            [card.paid, cash.paid], | [a, a], | descriptors[1].when.received.match[1] | already declared
            value: data.cents / 100, | `` | descriptors[1].when.received.reduce | needs the "field" to add up, or a "value"
            reduce: sum, | reduce: sum, field: f, | descriptors[1].when.received.value | cannot go with "field"
            reduce: sum, | reduce: count, | descriptors[1].when.received.value | to add values up, use sum
            unique_by: data.id | unique_by: id | descriptors[1].when.received.unique_by | unknown variable "id"
            by: data.at, | `` | descriptors[1].when.recent.within | needs "by"
            within: 1h | within: 60 | descriptors[1].when.recent.within | needs a unit, as in 60s
            reduce: append, | `` | descriptors[1].when.recent.within | needs reduce: append
            if: received | if: recieved | descriptors[1].when.recent.if | did you mean "received"?
            until: order.due | until: data.due | descriptors[1].wind.until | unknown slot "data"
            until: order.due | idle: 1s, until: order.due | descriptors[1].wind.until | cannot go with "idle"
            until: order.due, | `` | descriptors[1].wind.expires_as | needs a deadline
            until: order.due | collect: [], until: order.due | descriptors[1].wind.collect | cannot go with "when"
            as: order.lapsed | as: knot.lapsed | descriptors[1].wind.expires_as | only the machine writes
            { last: [card.paid, cash.paid] } | card.paid | descriptors[2].when | as in { order: order.placed }
            { last: [card.paid, cash.paid] } | {} | descriptors[2].when | expected slots
            when: { last | whem: { last | descriptors[2].whem | did you mean "when"?
            , expires_as: payer.silent | `` | descriptors[2] | the bind does nothing
            id: quiet | id: quiet\\n    once: true | descriptors[2].once | no effect without "writes"
            id: quiet | id: quiet\\n    action: emit | descriptors[2].action | needs "writes"
            once: true | on: limit | descriptors[3].on | cannot go with "when"
            once: true | on_as: a | descriptors[3].on_as | cannot go with "when"
            standing: true }] | standing: true }, { as: sale, knot: paid }] | descriptors[3].demands[1].as | already declared at descriptors[3].when.sale
            standing: true }] | standing: true }, { as: when, knot: paid }] | descriptors[3].demands[1].as | is kept
            if: sale.received > most.eur | scope: sale, min_grade: 1 | descriptors[3].gates[0].scope | unknown demand "sale"; expected most
            serial: true | action: emit | descriptors[4].action | a bind with a "service" is an operator
            serial: true | data: { a: 1 } | descriptors[4].data | cannot go with a "service"
            [order.lapsed] | order.lapsed | descriptors[4].cancel_on | expected a list
            as: order.stuck | as: service.stuck | descriptors[4].fails_as | only the machine writes
            { sold: order.paid } | { sold: order.paid, item: a } | descriptors[4].service.each | "each" needs the name "item"
            each: sold.order.lines | each: item.lines | descriptors[4].service.each | unknown scope name "item"
            , each: sold.order.lines | `` | descriptors[4].service.compute | unknown scope name "item"
            amount: sold.received | amount: item.price | descriptors[4].carry.amount | unknown scope name "item"
            lines }\\n    writes: order.shipped | lines, emit: { writes: a } } | descriptors[4].service.emit.writes | stands at the top
            writes: order.shipped | once: true | descriptors[4] | "writes" is missing
            """)
    void oneMistakeGivesOneError(String from, String to, String path, String message) throws IOException {
        String yaml = Files.readString(Samples.SHORT.resolve("pipeline.yaml"));
        int at = yaml.indexOf(from.translateEscapes());
        String spoilt = yaml.substring(0, at)
                + to.translateEscapes()
                + yaml.substring(at + from.translateEscapes().length());

        Diagnostic error = onlyError(() -> Programme.parse(spoilt));

        assertThat(error.path()).isEqualTo(path);
        assertThat(error.message()).contains(message);
        assertThat(error.line()).isPositive();
    }

    private static JsonObject payload(int index) {
        return PROGRAMME.definitions().get(index).payload();
    }
}
