package dev.bowline.core.internal.processor;

import static dev.bowline.core.internal.Bench.definition;
import static dev.bowline.core.internal.Bench.knot;
import static dev.bowline.core.internal.Bench.operator;
import static dev.bowline.core.internal.Bench.semantic;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.bowline.core.Cause;
import dev.bowline.core.Emission;
import dev.bowline.core.Kind;
import dev.bowline.core.internal.Bench;
import dev.bowline.core.internal.log.Change;
import dev.bowline.core.internal.log.OpenRequest;
import dev.bowline.core.internal.log.Submission;
import dev.bowline.core.reading.KeyState;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ErasureTest {
    private static final String UNFOLD = "'unfold':{'for_each':'items','head':{'writes':'head'},"
            + "'knot':{'id':'line-{item}','strategy':'deterministic','config':{'condition':'false','wind':{'collect':[{'as':'h','match_type':'head'}]}}},"
            + "'close':{'id':'close','demands_from_items':{'as':'l{index}','knot':'line-{item}'},'service':{'instruction':'go','emit':{'writes':'closed'}}}}";

    private final Bench bench = new Bench(
            definition(Kind.KNOT_DEFINED, "{'id':'closes_on','strategy':'closes_on','config':{'types':['end']}}"),
            knot("a", "a"),
            knot(
                    "held",
                    "'collect':[{'as':'it','match_type':'a','reduce':'sum','field':'n','unique_by':'data.who'}],'idle':'1h'",
                    "false"),
            knot(
                    "watch",
                    "'collect':[{'as':'it','match_type':['service.failed','sys.forgotten','timer.cancelled']}]",
                    "false"),
            semantic("think", "'collect':[{'as':'a','match_type':'a'}],'integrate':'through_world'", 0.9),
            operator(
                    "ask",
                    "'on':'a','once':true,'fails_as':'oops'",
                    "'writes':'asked','carry':{'who':'activation.it.who'}"),
            operator("fail", "'on':'a'", "'writes':'failed','carry':{'who':'activation.it.who'}"),
            operator("join", "'on':'a','demands':[{'as':'b','knot':'held'}]"),
            operator("gated", "'on':'a','gates':[{'if':'timestamp(activation.it.who) > timestamp(0)'}]"),
            operator("sow", "'on':'a'", UNFOLD),
            definition(
                    Kind.DESCRIPTOR_DEFINED,
                    "{'id':'each','operator':{'on':'a','service':{'instruction':'go','each':'[activation.it.who, 1]','emit':{'writes':'all'}}}}"),
            definition(
                    Kind.DESCRIPTOR_DEFINED,
                    "{'id':'sim','operator':{'on':'a','service':{'graph':{},'emit':{'writes':'ran'}}}}"));

    private void live(String key, String who, int number) {
        bench.fact(key, "a", "{'n':1,'who':'" + who + "'}");
        bench.fail(key, "fail#" + number);
        bench.serve(key, "sow#" + number, "{'items':['" + who + "']}");
        bench.serve(key, "each#" + number + ".2", "{'who':'" + who + "'}");
        bench.serve(key, "sim#" + number, "{'tick':1,'state':'" + who + "'}");
    }

    private String state() {
        return Bench.rows(bench.state).toString();
    }

    @Test
    void nothingOfTheKeyIsLeftInTheStateAndAllOfAnother() {
        live("other", "Kept Street", 1);
        KeyState other = bench.stateOf("other");
        long footprint = bench.state.footprint();
        live("secret-key", "Secret Street", 2);
        OpenRequest sent = bench.open("secret-key", "ask#2");
        assertThat(state()).contains("secret-key", "line-Secret Street");

        assertThat(bench.submit(new Submission.Erasure("secret-key")))
                .singleElement()
                .asString()
                .startsWith("timer.cancelled");
        assertThat(bench.changes).filteredOn(Change.Closed.class::isInstance).hasSize(3);
        assertThat(state()).doesNotContainIgnoringCase("secret");
        assertThat(bench.state.footprint()).isEqualTo(footprint);
        assertThat(bench.stateOf("other")).isEqualTo(other);
        assertThatThrownBy(() ->
                        bench.submit(new Submission.FinalAnswer(sent, List.of(sent.failure(Cause.ERROR, "late")))))
                .hasMessageContaining("already has its answer");
        bench.assertReplaysAlike();
    }

    @Test
    void itMayEndMoreDeadlinesThanAWaveMayDerive() {
        Bench many = new Bench(IntStream.rangeClosed(0, Bench.WAVE_TUPLES)
                .mapToObj(n -> knot("k" + n, "'collect':[{'as':'it','match_type':'t" + n + "'}],'idle':'1h'", "false"))
                .toArray(Emission[]::new));
        IntStream.rangeClosed(0, Bench.WAVE_TUPLES).forEach(n -> many.fact("secret-key", "t" + n));

        assertThat(many.submit(new Submission.Erasure("secret-key")))
                .hasSize(Bench.WAVE_TUPLES + 1)
                .allMatch(name -> name.startsWith("timer.cancelled"));
        assertThat(Bench.rows(many.state).toString()).doesNotContain("secret");
        many.assertReplaysAlike();
    }

    @Test
    void theKeyIsNewAgainThoughItWasClosedOrHadActedOnce() {
        live("spent", "one", 1);
        bench.fact("closed", "end");
        for (String key : List.of("spent", "closed")) {
            bench.submit(new Submission.Erasure(key));
            assertThat(bench.fact(key, "a", "{'n':1,'who':'one'}"))
                    .anyMatch(name -> name.startsWith("service.request ask#"))
                    .contains("inference.request think#1");
        }
        bench.assertReplaysAlike();
    }
}
