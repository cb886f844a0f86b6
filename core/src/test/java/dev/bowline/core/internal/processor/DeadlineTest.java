package dev.bowline.core.internal.processor;

import static dev.bowline.core.internal.Bench.json;
import static dev.bowline.core.internal.Bench.knot;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.core.Emission;
import dev.bowline.core.internal.Bench;
import dev.bowline.core.internal.log.Change;
import dev.bowline.core.internal.log.Submission;
import dev.bowline.core.internal.log.Timer;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class DeadlineTest {
    private static final Emission SLOW = knot(
            "k",
            "'timeout':'30m','reset_on':['wipe'],'collect':[{'as':'a','match_type':'a'},{'as':'b','match_type':'b'}]",
            "a != null && b != null");

    private final Bench bench = new Bench(SLOW);

    private Timer timer() {
        return bench.ledger().timers().iterator().next();
    }

    @Test
    void theFirstFactSetsATimerThatIsDueFromItsSubmission() {
        assertThat(bench.fact("x", "a")).containsExactly("timer.set k@1");
        assertThat(bench.fact("x", "a")).isEmpty();
        assertThat(timer().due()).isEqualTo(bench.entries.get(1).time().plus(Duration.ofMinutes(30)));
        assertThat(bench.ledger().afterRestart()).containsExactly(new Change.TimerSet(timer()));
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
        assertThat(bench.ledger().timers()).isEmpty();
        bench.assertReplaysAlike();
    }

    @Test
    void firingExpiresTheClewOnce() {
        bench.fact("x", "a", "{'v':1}");
        Submission firing = new Submission.Firing(timer());
        assertThat(bench.submit(firing)).containsExactly("knot.expired");
        assertThat(bench.last("knot.expired")).isEqualTo(json("{'knotId':'k','understanding':{'a':{'v':1}}}"));
        assertThat(bench.fact("x", "b")).containsExactly("timer.set k@5");
        bench.submit(firing);
        assertThat(bench.all("timer.fired")).hasSize(1);
        bench.assertReplaysAlike();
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
