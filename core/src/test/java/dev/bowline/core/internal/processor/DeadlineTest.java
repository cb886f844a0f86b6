package dev.bowline.core.internal.processor;

import static dev.bowline.core.internal.Bench.json;
import static dev.bowline.core.internal.Bench.knot;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.core.Emission;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.Bench;
import dev.bowline.core.internal.log.Submission;
import dev.bowline.core.internal.log.Timer;
import dev.bowline.core.internal.step.MachineState;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class DeadlineTest {
    private static final Emission SLOW = knot(
            "k",
            "'timeout':'30m','reset_on':['wipe'],'collect':[{'as':'a','match_type':'a'},{'as':'b','match_type':'b'}]",
            "a != null && b != null");

    private final Bench bench = new Bench(SLOW);

    private Timer timer() {
        return bench.ledger().timers().soonestFirst().findFirst().orElseThrow();
    }

    @Test
    void theFirstFactSetsATimerThatIsDueFromItsSubmission() {
        assertThat(bench.fact("x", "a")).containsExactly("timer.set k@1");
        assertThat(bench.fact("x", "a")).isEmpty();
        assertThat(timer().due()).isEqualTo(bench.entries.get(1).time().plus(Duration.ofMinutes(30)));
        assertThat(bench.ledger().openWork().nextDeadline()).contains(timer().due());
        bench.assertReplaysAlike();
    }

    @Test
    void readinessAResetAndARedefinitionEachCancelItAndNoUidRecurs() {
        bench.fact("x", "a");
        assertThat(bench.fact("x", "b")).containsExactly("ready k", "timer.cancelled k@1");
        bench.fact("x", "a");
        assertThat(bench.fact("x", "wipe")).containsExactly("timer.cancelled k@6");
        bench.fact("x", "a");
        assertThat(bench.submit(SLOW)).containsExactly("timer.cancelled k@10");
        assertThat(bench.ledger().timers().soonestFirst()).isEmpty();
        bench.assertReplaysAlike();
    }

    @Test
    void firingExpiresTheClewOnce() {
        bench.fact("x", "a", "{'v':1}");
        assertThat(bench.advance(Duration.ofMinutes(29))).isEmpty();
        assertThat(bench.advance(Duration.ofMinutes(1))).containsExactly("timer.fired k@1", "knot.expired");
        assertThat(bench.last("knot.expired")).isEqualTo(json("{'knotId':'k','understanding':{'a':{'v':1}}}"));
        assertThat(bench.fact("x", "b")).containsExactly("timer.set k@5");
        bench.advance(Duration.ZERO);
        assertThat(bench.all("timer.fired")).hasSize(1);
        bench.assertReplaysAlike();
    }

    @Test
    void whatIsDueFiresBeforeALaterFactIsWoundEvenIfNothingWokeTheMachine() {
        bench.fact("x", "a");
        bench.fact("y", "a");
        bench.sleep(Duration.ofMinutes(30).minusSeconds(2));

        assertThat(bench.fact("x", "b")).as("at the very time").doesNotContain("ready k");
        assertThat(bench.all("knot.expired")).extracting(Tuple::key).containsExactly("x");
        bench.sleep(Duration.ofSeconds(-1).minusMillis(1));
        assertThat(bench.fact("y", "b")).as("just in time").contains("ready k");
        bench.assertReplaysAlike();
    }

    @Test
    void timersThatFillManyCommitsAllFireBeforeTheSubmission() {
        IntStream.range(0, 10).forEach(n -> bench.fact("k" + n, "a"));
        Submission late = new Submission.Emissions(List.of(Emission.fact("k9", "b", json("{}"))), null, null);
        List<MachineState.Stamped> group =
                List.of(new MachineState.Stamped(late, bench.now().plusSeconds(3600)));
        MachineState.Writer small = new MachineState.Writer("epoch", List.of(), Bench.LIMITS, 4, 1 << 20, 1 << 20);

        for (int commit = 0; commit < 5; commit++) {
            assertThat(bench.state.step(group, small).outcomes()).isEmpty();
        }
        assertThat(bench.state.step(group, small).commit().orElseThrow().tuples())
                .extracting(tuple -> tuple.fact().type())
                .containsExactly("b", "timer.set");
    }

    @Test
    void aQuestionOrALoadFiresNothing() {
        bench.fact("x", "a");
        bench.sleep(Duration.ofHours(1));
        bench.step(new Submission.Question(model -> model.state("x")));
        bench.load(false, SLOW);

        assertThat(bench.all("timer.fired")).isEmpty();
    }

    @Test
    void anotherUidIsIgnored() {
        bench.fact("x", "a");
        assertThat(bench.append(Emission.fact("x", "timer.fired", json("{'knotId':'k','uid':'k@0'}"))))
                .isEmpty();
        assertThat(bench.fact("x", "b")).contains("ready k");
    }

    @Test
    void aClewThatIsReadyAtOnceSetsNone() {
        bench.submit(knot("k", "'timeout':'1s','collect':[{'as':'a','match_type':'a'}]", "a != null"));
        assertThat(bench.fact("x", "a")).containsExactly("ready k");
    }
}
