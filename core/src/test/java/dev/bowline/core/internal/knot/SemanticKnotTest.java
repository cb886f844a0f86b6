package dev.bowline.core.internal.knot;

import static dev.bowline.core.internal.Bench.json;
import static dev.bowline.core.internal.Bench.semantic;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.core.Emission;
import dev.bowline.core.Fact;
import dev.bowline.core.Integrator;
import dev.bowline.core.Knot;
import dev.bowline.core.Strategies;
import dev.bowline.core.internal.Bench;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.reading.Reading;
import java.util.List;
import org.junit.jupiter.api.Test;

class SemanticKnotTest {
    private static final String TWO_SLOTS =
            "'collect':[{'as':'a','match_type':'a','field':'t','reduce':'append'},{'as':'b','match_type':'b','field':'t'}]";
    private static final String WORLD =
            "'integrate':'through_world','collect':[{'as':'a','match_type':'a','field':'t'}]";

    @Test
    void theDefaultIntegratorJoinsSlotsInTheOrderFirstFilled() {
        Bench bench = new Bench(semantic("k", TWO_SLOTS + ",'reset':'never'", 1));
        bench.fact("x", "b", "{'t':'replaced'}");
        assertThat(bench.fact("x", "b", "{'t':'one'}")).isEmpty();
        assertThat(bench.fact("x", "a", "{'t':'two'}")).containsExactly("ready k");
        bench.fact("x", "a", "{'t':3,'u':true}");
        assertThat(bench.understanding())
                .isEqualTo(JsonObject.of("state", "[b] one [a] two [a] {\"t\":3,\"u\":true}", "grade", 1));
        bench.assertReplaysAlike();
    }

    @Test
    void anInstalledIntegratorSeesQuestionsSlotsAndDeltas() {
        Integrator echo =
                (questions, slots, deltas) -> new Integrator.Understanding(questions + " " + slots + " " + deltas, 0.5);
        Bench bench = new Bench(Strategies.standard().withIntegrator(echo), semantic("k", TWO_SLOTS, 0.5));
        bench.fact("x", "b", "{'t':'one'}");
        assertThat(bench.understanding()).isEqualTo(json("{'state':'[why?] [a, b] {b=[[b] one]}','grade':0.5}"));
    }

    @Test
    void deltasQueueWhileARequestIsOutAndReadinessWaitsForThem() {
        Bench bench = new Bench(semantic("k", WORLD + ",'lane':'left'", 0.9));
        assertThat(bench.fact("x", "a", "{'t':'one'}")).containsExactly("inference.request k#1");
        assertThat(bench.fact("x", "a", "{'t':'two'}")).isEmpty();
        assertThat(bench.fact("x", "a", "{'t':'three'}")).isEmpty();
        bench.assertReplaysAlike();
        assertThat(bench.infer("x", "k#1", "first", 1)).containsExactly("inference.request k#2");
        assertThat(bench.last("inference.request"))
                .isEqualTo(
                        json(
                                "{'knotId':'k','uid':'k#2','questions':['why?'],'state':'first','deltas':['two','three'],'lane':'left'}"));
        assertThat(bench.infer("x", "k#2", "second", 0.9)).containsExactly("ready k");
        assertThat(bench.understanding()).isEqualTo(json("{'state':'second','grade':0.9}"));
    }

    @Test
    void aKnotsOwnResponseIsNeverADeltaButAnothersIs() {
        Bench bench = new Bench(
                semantic("other", WORLD, 1),
                semantic(
                        "k",
                        "'integrate':'through_world','collect':[{'as':'heard','match_type':'inference.response','field':'state'}]",
                        1));
        bench.fact("x", "a", "{'t':'one'}");
        assertThat(bench.infer("x", "other#1", "news", 0)).containsExactly("inference.request k#1");
        assertThat(bench.append(Emission.fact(
                        "x", "inference.response", json("{'knotId':'k','uid':'k#7','state':'stray','grade':1}"))))
                .isEmpty();
        assertThat(bench.infer("x", "k#1", "own", 1)).containsExactly("ready k");
    }

    @Test
    void aSpentBudgetStallsTheClewUntilItIsReset() {
        Bench bench = new Bench(semantic("k", WORLD + ",'budget':1,'reset_on':['wipe']", 1));
        bench.fact("x", "a");
        bench.infer("x", "k#1", "little", 0.1);
        assertThat(bench.fact("x", "a")).isEmpty();
        assertThat(bench.reading().describe(9))
                .containsExactly(
                        "[x] knot k is stalled: it needs grade 0.1 to reach 1.0, but its budget of 1 is spent");
        assertThat(bench.fact("y", "a")).containsExactly("inference.request k#1");
        bench.fact("x", "wipe");
        assertThat(bench.fact("x", "a")).containsExactly("inference.request k#1");
        assertThat(bench.last("inference.request").text("state")).isEmpty();
    }

    @Test
    void aFailureStallsTheClewAndTheAnswerToARetryFreesIt() {
        Bench bench = new Bench(semantic("k", WORLD, 1));
        bench.fact("x", "a");
        bench.fail("x", "k#1");
        assertThat(bench.fact("x", "a")).isEmpty();
        assertThat(bench.reading().clews()).singleElement().matches(Reading.Clew::stalled);
        bench.assertReplaysAlike();

        bench.retry("x", "k#1");
        assertThat(bench.reading().clews())
                .singleElement()
                .matches(clew -> !clew.stalled(), "waits for the retry's answer");
        assertThat(bench.reading().failures()).isEmpty();
        assertThat(bench.infer("x", "k#1", "late", 0.5)).containsExactly("inference.request k#2");
        assertThat(bench.infer("x", "k#2", "whole", 1)).containsExactly("ready k");
        assertThat(bench.reading().finished()).isTrue();
        bench.assertReplaysAlike();
    }

    @Test
    void afterAResetANumberThatIsStillOpenIsSkippedAndItsAnswerIgnored() {
        Bench bench = new Bench(semantic("k", WORLD + ",'reset_on':['a'],'budget':1", 1));
        bench.fact("x", "a");
        assertThat(bench.fact("x", "a")).containsExactly("inference.request k#2");
        assertThat(bench.infer("x", "k#1", "stale", 1)).isEmpty();
        assertThat(bench.fact("x", "a")).containsExactly("inference.request k#1");
        bench.assertReplaysAlike();
    }

    @Test
    void aRetriedNumberIsOpenAgain() {
        Bench bench = new Bench(semantic("k", WORLD + ",'reset_on':['a']", 1));
        bench.fact("x", "a");
        bench.fail("x", "k#1");
        bench.retry("x", "k#1");
        assertThat(bench.fact("x", "a")).containsExactly("inference.request k#2");
    }

    @Test
    void aLocalKnotJoinsItsDeltasOnlyWhenTheyAreWanted() {
        Knot<?> knot = Strategies.standard()
                .named("semantic_evaluator")
                .create(
                        "k",
                        json("{'wind':{'collect':[{'as':'a','match_type':'a','reduce':'append','field':'t'}]},"
                                + "'condition':{'questions':['q'],'threshold_grade':1}}"));
        LocalKnot local = (LocalKnot) knot;
        LocalKnot.Clew clew = local.emptyClew();
        for (String text : List.of("one", "two")) {
            clew = local.wind(clew, Fact.of("a", json("{'t':'" + text + "'}")), null);
        }

        assertThat(clew.state()).isNull();
        assertThat(local.understanding(local.load(local.save(clew)))).isEqualTo(json("{'state':'one two','grade':1}"));
    }
}
