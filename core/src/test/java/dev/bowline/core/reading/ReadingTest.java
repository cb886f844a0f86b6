package dev.bowline.core.reading;

import static dev.bowline.core.internal.Bench.json;
import static dev.bowline.core.internal.Bench.knot;
import static dev.bowline.core.internal.Bench.operator;
import static dev.bowline.core.internal.Bench.semantic;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.bowline.core.Emission;
import dev.bowline.core.Kind;
import dev.bowline.core.Strategies;
import dev.bowline.core.internal.Bench;
import dev.bowline.core.internal.Labels;
import dev.bowline.core.internal.read.Causes;
import dev.bowline.core.internal.read.History;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class ReadingTest {
    private final Bench bench = new Bench(
            knot(
                    "paid",
                    "'timeout':'30m','collect':[{'as':'order','match_type':'placed'},{'as':'money','match_type':'payment'}]",
                    "order != null && money != null"),
            knot("packed", "packed"),
            operator("ship", "'on':'paid','on_as':'sale','demands':[{'as':'box','knot':'packed'}]"));

    private List<Long> causesOf(long offset) {
        CauseFinder finder = new CauseFinder(Strategies.standard(), offset);
        bench.log.forEach(finder::accept);
        List<CauseFinder.Step> found = finder.chain();
        assertThat(Causes.chain(History.of(bench.entries), offset, Integer.MAX_VALUE))
                .isEqualTo(found);
        return found.stream().map(step -> step.tuple().offset()).toList();
    }

    private List<String> labelsBehindTheLastTuple() {
        return causesOf(bench.log.size() - 1).stream()
                .map(offset -> bench.log.get(offset.intValue()))
                .map(tuple -> tuple.key() + " " + Labels.of(tuple.emission()))
                .toList();
    }

    @Test
    void itNamesWhatEachClewAndBarrierLacks() {
        bench.fact("x", "placed");
        bench.fact("x", "packed");
        assertThat(bench.reading().finished()).isFalse();
        assertThat(bench.reading().describe(9))
                .containsExactly(
                        "[x] knot paid has order and lacks money (payment), for order != null && money != null",
                        "[x] bind ship has box and awaits knot paid (payment)",
                        "[x] knot paid expires 30m after offset 4");
    }

    @Test
    void aRequestIsOpenThenFailedThenOpenAgainThenDone() {
        List.of("placed", "payment", "packed").forEach(type -> bench.fact("x", type));
        assertThat(bench.reading().describe(9)).containsExactly("[x] request ship#1 is open, for a model (offset 10)");
        assertThat(bench.state
                        .readModel()
                        .explain(null)
                        .complete(offset -> offset == 10, null)
                        .unanswered())
                .extracting(Reading.Unanswered::status)
                .containsExactly(Reading.Status.UNCLAIMED);
        bench.fail("x", "ship#1");
        assertThat(bench.reading().finished()).isFalse();
        assertThat(bench.reading().toJson().path("failures").asArray())
                .containsExactly(
                        json(
                                "{'key':'x','offset':11,'factType':'service.failed','subject':'ship#1','reason':'down','unhandled':true,'uid':'ship#1'}"));
        bench.retry("x", "ship#1");
        assertThat(bench.reading().finished()).isFalse();
        bench.serve("x", "ship#1", "{}");
        assertThat(bench.reading()).hasToString("finished after 14 tuples");
        assertThat(bench.reading().activity())
                .extracting(Reading.Activity::id, Reading.Activity::heard, Reading.Activity::acted)
                .containsExactly(tuple("paid", 2L, 1L), tuple("packed", 1L, 1L), tuple("ship", 2L, 1L));
    }

    @Test
    void aReaderMayKeepToOneKeyAndRefusesAGap() {
        bench.fact("x", "placed");
        bench.fact("y", "packed");
        LogReader reader = new LogReader(Strategies.standard(), "y");
        bench.log.forEach(reader::accept);
        assertThat(reader.reading().describe(9))
                .containsExactly("[y] bind ship has box and awaits knot paid (placed, payment)");
        assertThatThrownBy(() -> Reading.of(List.of(bench.log.get(0), bench.log.get(2))))
                .hasMessage("expected offset 1 but found 2");
    }

    @Test
    void causesFollowAKnotThroughItsChangesOfId() {
        String slots = "'collect':[{'as':'n','match_type':'seen','reduce':'count'}]";
        Bench renamed = new Bench(knot("one", slots, "n == 3"));
        for (List<String> ids : List.of(List.of("one", "two"), List.of("two", "three"))) {
            renamed.fact("x", "seen");
            Emission next = knot(ids.get(1), slots, "n == 3");
            renamed.load(false, new Emission(next.kind(), null, next.payload().with("was", ids.get(0))));
        }
        renamed.fact("x", "seen");
        assertThat(Causes.chain(History.of(renamed.entries), renamed.log.size() - 1, 99))
                .extracting(CauseFinder.Step::label)
                .containsExactly("seen", "seen", "seen", "readiness of three");
    }

    @Test
    void causesFollowKeysAndUidsAndNeverAdjacency() {
        for (String type : List.of("placed", "noise", "packed", "payment")) {
            bench.fact("x", type);
            bench.fact("y", type);
        }
        bench.serve("y", "ship#2", "{}");
        bench.serve("x", "ship#1", "{}");
        assertThat(labelsBehindTheLastTuple())
                .containsExactly(
                        "x placed",
                        "x packed",
                        "x readiness of packed",
                        "x payment",
                        "x readiness of paid",
                        "x service.request ship#1",
                        "x ship.done ship#1");
        long submitted = bench.all("payment").get(1).offset();
        assertThat(causesOf(submitted)).containsExactly(submitted);
        assertThatThrownBy(() -> causesOf(999)).hasMessage("the log has no offset 999");
    }

    @Test
    void whatAnEarlierRoundUsedOrAReadinessReplacedIsNoCause() {
        List.of("placed", "payment", "packed", "packed").forEach(type -> bench.fact("x", type));
        long start = bench.log.size();
        List.of("packed", "placed", "payment").forEach(type -> bench.fact("x", type));
        assertThat(causesOf(bench.log.size() - 1)).hasSize(6).allMatch(offset -> offset >= start);
    }

    @Test
    void anExpiryComesFromItsTimerAndWhatTheClewHeld() {
        bench.fact("x", "placed");
        bench.fact("y", "packed");
        bench.advance(Duration.between(
                bench.now(), bench.ledger().openWork().nextDeadline().orElseThrow()));
        assertThat(labelsBehindTheLastTuple())
                .containsExactly("x placed", "x timer.set paid@3", "x timer.fired paid@3", "x knot.expired");
    }

    @Test
    void causesCrossKeysAndAnAnswerAfterARetryComesFromItsRequest() {
        bench.submit(
                knot("moved", "move"),
                Bench.definition(
                        Kind.DESCRIPTOR_DEFINED,
                        "{'id':'e','subscribesTo':'moved','actionConfig':{'writes':'packed','key':'it.to'}}"),
                operator("label", "'on':'packed'"));
        bench.fact("x", "move", "{'to':'y'}");
        bench.fail("y", "label#1");
        bench.retry("y", "label#1");
        List<String> asked = List.of(
                "x move", "x readiness of moved", "y packed", "y readiness of packed", "y service.request label#1");
        assertThat(labelsBehindTheLastTuple())
                .hasSize(6)
                .containsSequence(asked)
                .endsWith("y membrane.retry label#1");

        bench.serve("y", "label#1", "{}");
        assertThat(labelsBehindTheLastTuple())
                .hasSize(6)
                .containsSequence(asked)
                .endsWith("y label.done label#1");
    }

    @Test
    void aBarrierThatSurvivesRedefinitionKeepsItsCauses() {
        bench.fact("x", "packed");
        bench.submit(
                operator("ship", "'on':'paid','on_as':'sale','demands':[{'as':'box','knot':'packed'}],'once':true"));
        bench.fact("x", "placed");
        bench.fact("x", "payment");
        assertThat(labelsBehindTheLastTuple()).contains("x packed");
    }

    @Test
    void aKnotAndABindThatShareAUidKeepTheirAnswersApart() {
        bench.submit(
                operator("twin", "'on':'packed'"),
                semantic("twin", "'integrate':'through_world','collect':[{'as':'a','match_type':'note'}]", 1));
        bench.fact("x", "packed");
        bench.fact("x", "note");
        bench.serve("x", "twin#1", "{}");
        assertThat(labelsBehindTheLastTuple())
                .containsExactly("x packed", "x readiness of packed", "x service.request twin#1", "x twin.done twin#1");
    }
}
