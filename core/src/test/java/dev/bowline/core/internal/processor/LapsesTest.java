package dev.bowline.core.internal.processor;

import static dev.bowline.core.internal.Bench.definition;
import static dev.bowline.core.internal.Bench.knot;
import static dev.bowline.core.internal.Bench.operator;
import static java.time.Duration.ofDays;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.core.Emission;
import dev.bowline.core.Kind;
import dev.bowline.core.internal.Bench;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Test;

class LapsesTest {
    private static final Emission SUM =
            knot("sum", "'collect':[{'as':'n','match_type':'a','reduce':'count','unique_by':'data.id'}]", "n > 0");

    private static Emission closer(String more) {
        return definition(
                Kind.KNOT_DEFINED, "{'id':'closes_on','strategy':'closes_on','config':{'types':['end']" + more + "}}");
    }

    private static void sleepUntil(Bench bench, Instant time) {
        bench.sleep(Duration.between(bench.now(), time));
    }

    @Test
    void aKeyIsClosedForTheSpanToTheMillisecondAndIsThenNew() {
        Bench first = new Bench(closer(",'remember_for':'30d'"), knot("a", "a"), operator("j", "'on':'a','once':true"));
        first.fact("x", "a");
        Instant end = first.now().plus(ofDays(30));
        first.fact("x", "end");
        first.fact("y", "end");
        Bench bench = first.restored();

        sleepUntil(bench, end.minusMillis(1));
        assertThat(bench.fact("x", "a")).isEmpty();
        assertThat(bench.state.openWork().nextDeadline()).contains(end);
        sleepUntil(bench, end);
        assertThat(bench.fact("x", "a")).containsExactly("ready a", "service.request j#2");
        assertThat(bench.stateOf("y").closed()).isTrue();
        bench.assertReplaysAlike();
    }

    @Test
    void whatWasThereBeforeTheSpanCountsFromItsLoadAndStaysIfItIsTakenAway() {
        Bench bench = new Bench(closer(""), SUM);
        long empty = bench.state.footprint();
        bench.fact("closed", "end");
        bench.fact("open", "a", "{'id':1}");
        bench.advance(ofDays(100));
        bench.load(false, closer(",'remember_for':'2d'"), SUM);
        assertThat(bench.advance(ofDays(1))).isEmpty();
        bench.fact("kept", "end");
        assertThat(bench.advance(ofDays(1))).containsExactly("sys.lapsed");
        assertThat(bench.stateOf("closed").closed()).isFalse();
        assertThat(bench.stateOf("open").seen()).isEmpty();

        bench.load(false, closer(""), SUM);
        assertThat(bench.advance(ofDays(100))).isEmpty();
        assertThat(bench.stateOf("kept").closed()).isTrue();
        assertThat(bench.state.footprint()).isEqualTo(empty + 30);
        bench.assertReplaysAlike();
    }

    @Test
    void eachValueOfUniqueByIsRememberedFromWhenItWasSeen() {
        Bench bench = new Bench(closer(",'remember_for':'20d'"), SUM);
        for (int day = 0; day < 60; day++) {
            assertThat(bench.fact("x", "a", "{'id':" + day + "}")).containsExactly("ready sum");
            assertThat(bench.fact("x", "a", "{'id':" + Math.max(0, day - 19) + "}"))
                    .isEmpty();
            bench.sleep(ofDays(1));
        }
        assertThat(bench.fact("x", "a", "{'id':40}")).containsExactly("ready sum");
        assertThat(bench.stateOf("x").seen()).isEqualTo(Map.of("sum", Map.of("n", 20)));
        bench.assertReplaysAlike();
    }

    @Test
    void aMarkOfOnceLastsItsSpanAndADeadlineBeforeItsEndStillMeetsIt() {
        Bench bench = new Bench(
                knot("a", "a"),
                knot("wait", "'collect':[{'as':'it','match_type':'b'}],'timeout':'1d','expires_as':'a'", "false"),
                operator("j", "'on':'a','once':'2d'"));
        bench.fact("x", "a");
        bench.fact("x", "b");

        assertThat(bench.advance(ofDays(3)))
                .containsSubsequence("ready a", "sys.lapsed")
                .doesNotContain("service.request j#2");
        assertThat(bench.fact("x", "a")).contains("service.request j#2");
        assertThat(bench.fact("x", "a")).containsExactly("ready a");
        bench.assertReplaysAlike();
    }
}
