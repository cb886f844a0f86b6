package dev.bowline.core.internal.step;

import static dev.bowline.core.internal.Bench.START;
import static dev.bowline.core.internal.Bench.knot;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.core.Emission;
import dev.bowline.core.internal.Bench;
import dev.bowline.core.internal.FactTypes;
import dev.bowline.core.internal.log.Outcome;
import dev.bowline.core.internal.log.Submission;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class DeadlineHoldsTest {
    private final DeadlineHolds holds = new DeadlineHolds(Duration.ofSeconds(100));

    /** The deadline of the keys k and other is at about 10 s. */
    private final Bench bench = new Bench(knot(
            "paid",
            "'timeout':'10s','collect':[{'as':'a','match_type':'start'},{'as':'b','match_type':'pay'}]",
            "a != null && b != null"));

    DeadlineHoldsTest() {
        bench.submit(Emission.fact("k", "start", Map.of()), Emission.fact("other", "start", Map.of()));
        holds.report("a", Instant.MIN);
        holds.report("b", Instant.MIN);
    }

    private static Instant at(int seconds) {
        return START.plusSeconds(seconds);
    }

    private MachineState.Stamped from(String source, int taken, int now, String type, String... keys) {
        List<Emission> facts =
                Stream.of(keys).map(key -> Emission.fact(key, type, Map.of())).toList();
        return holds.stamp(
                new Submission.Emissions(facts, null, null), at(now), source, new MachineState.Intake(at(taken), now));
    }

    private Instant horizonAt(int now) {
        return holds.stamp(new Submission.Tick(), at(now)).horizon();
    }

    private MachineState.Stepped step(MachineState.Stamped... group) {
        return bench.state.step(List.of(group), Bench.WRITER);
    }

    private static List<String> results(MachineState.Stepped step) {
        return step.commit().stream()
                .flatMap(commit -> commit.tuples().stream())
                .filter(tuple -> tuple.kind() != dev.bowline.core.Kind.FACT || tuple.isFact(FactTypes.KNOT_EXPIRED))
                .map(tuple -> tuple.key() + (tuple.isFact(FactTypes.KNOT_EXPIRED) ? " expired" : " paid"))
                .toList();
    }

    @Test
    void aFactTakenInTimeWinsHoweverLongTheLogWasAwayAndALateOneLoses() {
        holds.up(at(5000));

        MachineState.Stepped late = step(from("a", 20, 5000, "pay", "other"));
        MachineState.Stepped early = step(from("b", 5, 5001, "pay", "k"));
        holds.report("b", at(5001));
        MachineState.Stepped again = step(from("a", 20, 5002, "pay", "other"));

        assertThat(late.outcomes()).containsExactly(new Outcome.Postponed());
        assertThat(results(early)).containsExactly("k paid");
        assertThat(results(again)).containsExactly("other expired");
    }

    @Test
    void whatFollowsAPostponedSubmissionOnItsKeysWaitsTooAndNothingElse() {
        MachineState.Stepped step = step(
                from("a", 20, 30, "note", "k", "second"),
                from("a", 21, 30, "note", "second"),
                from("a", 22, 30, "note", "third"));

        assertThat(step.outcomes()).map(Outcome.Postponed.class::isInstance).containsExactly(true, true, false);
    }

    @Test
    void nothingIsWrittenBehindARefusalOnItsKeyInTheSameBatch() {
        MachineState.Stamped refused = new MachineState.Stamped(
                new Submission.Dismissal("new", 0), at(2), at(1), at(1), new MachineState.Intake(at(1), 2));

        MachineState.Stepped first =
                step(refused, refused, from("a", 1, 2, "note", "new"), from("a", 1, 2, "note", "k"));
        MachineState.Stepped next = step(from("a", 1, 3, "note", "new"));

        assertThat(first.outcomes())
                .hasExactlyElementsOfTypes(
                        Outcome.Rejected.class,
                        Outcome.Rejected.class,
                        Outcome.Postponed.class,
                        Outcome.Appended.class);
        assertThat(next.outcomes()).hasExactlyElementsOfTypes(Outcome.Appended.class);
    }

    @Test
    void aTimelyFactThatWaitsBehindARefusalKeepsItsDeadlineFromFiring() {
        holds.report("b", Instant.MAX);
        MachineState.Stamped refused = new MachineState.Stamped(
                new Submission.Dismissal("k", 0), at(30), at(4), at(4), new MachineState.Intake(at(4), 30));

        MachineState.Stepped first = step(refused, from("a", 5, 30, "pay", "k"), from("a", 20, 30, "note", "third"));

        assertThat(first.outcomes()).map(Outcome.Postponed.class::isInstance).containsExactly(false, true, false);
        assertThat(results(first)).isEmpty();
        assertThat(results(step(from("a", 5, 31, "pay", "k")))).containsExactly("k paid");
    }

    private Outcome send(String id, int now) {
        Submission note = new Submission.Emissions(List.of(Emission.fact("x", "note", Map.of())), id, null);
        return step(holds.stamp(note, at(now))).outcomes().get(0);
    }

    @Test
    void noIdIsKeptForAFeedThatIsBehind() {
        holds.report("a", Instant.MAX);
        holds.report("b", Instant.MAX);
        holds.feeds().report("feed", at(0), at(1));
        Outcome first = send("old", 1);
        IntStream.range(0, 300).forEach(n -> send("other " + n, 20));

        assertThat(send("old", 21)).isNotEqualTo(first);
        assertThat(horizonAt(21)).isEqualTo(at(0));
    }

    @Test
    void idsBeyondTheWindowAreKeptUntilEveryNodeHasHadItsReplies() {
        Outcome first = send("unanswered", 1);
        assertThat(IntStream.range(0, 300).mapToObj(n -> send("other " + n, 2))).doesNotHaveDuplicates();
        long held = bench.state.footprint();

        assertThat(send("unanswered", 3)).isEqualTo(first);

        for (int now = 4; now < 7; now++) {
            holds.report("a", at(now - 1));
            holds.report("b", at(now - 1).plusMillis(1));
            assertThat(send("later " + now, now)).isInstanceOf(Outcome.Appended.class);
        }
        assertThat(bench.state.footprint()).isLessThan(held);
        assertThat(send("unanswered", 7)).isNotEqualTo(first);
    }

    @Test
    void aSourceThatNeverCatchesUpHoldsADeadlineForABoundedTime() {
        holds.up(at(50));

        assertThat(holds.releaseOf(at(10))).isEqualTo(at(150));
        assertThat(horizonAt(149)).isBefore(at(10));
        assertThat(horizonAt(150)).isEqualTo(at(50));
        assertThat(holds.releaseOf(at(70))).isEqualTo(at(170));
    }

    @Test
    void timeInWhichTheLogIsDownCountsAgainstNoSource() {
        holds.up(at(0));
        holds.down();

        assertThat(horizonAt(1000)).isBefore(at(10));
        assertThat(holds.releaseOf(at(10))).isEqualTo(Instant.MAX);
    }

    @Test
    void aSourceThatHasCaughtUpOrGoneHoldsNothing() {
        holds.report("a", at(12));
        holds.report("b", Instant.MAX);

        assertThat(holds.releaseOf(at(10))).isEqualTo(at(10));
        assertThat(horizonAt(30)).isEqualTo(at(12));
    }
}
