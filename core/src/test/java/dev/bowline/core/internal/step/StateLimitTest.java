package dev.bowline.core.internal.step;

import static dev.bowline.core.internal.Bench.definition;
import static dev.bowline.core.internal.Bench.knot;
import static dev.bowline.core.internal.Bench.operator;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.core.Emission;
import dev.bowline.core.Kind;
import dev.bowline.core.internal.Bench;
import dev.bowline.core.internal.log.Outcome;
import dev.bowline.core.internal.log.Submission;
import dev.bowline.core.json.JsonObject;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class StateLimitTest {
    private static final int LIMIT = 400_000;

    private final Bench bench = new Bench(
            definition(Kind.KNOT_DEFINED, "{'id':'closes_on','strategy':'closes_on','config':{'types':['end']}}"),
            knot(
                    "pair",
                    "'timeout':'1d','reset_on':['wipe'],'collect':[{'as':'a','match_type':'a','reduce':'append'},"
                            + "{'as':'b','match_type':'b'}]",
                    "b != null"),
            operator("j", "'on':'pair'"));

    @BeforeEach
    void limitTheState() {
        bench.writer = new MachineState.Writer("epoch", List.of(), Bench.LIMITS, 1000, 1 << 20, LIMIT);
    }

    private Outcome send(String key, String type) {
        Emission fact = Emission.fact(key, type, JsonObject.of("text", "x".repeat(1000)));
        return bench.step(new Submission.Emissions(List.of(fact), null, null));
    }

    private Outcome sendUntilTurnedAway(String key) {
        for (int n = 0; n < 1000; n++) {
            Outcome outcome = send(key.replace("#", "" + n), "a");
            if (!(outcome instanceof Outcome.Appended)) {
                return outcome;
            }
        }
        throw new AssertionError("nothing was turned away");
    }

    @Test
    void aFullMachineTakesNoNewKeyButLetsThoseUnderWayFinish() {
        assertThat(sendUntilTurnedAway("k#"))
                .isInstanceOfSatisfying(
                        Outcome.Full.class, full -> assertThat(full.reason()).contains("state-bytes"));
        assertThat(bench.state.footprint()).isBetween(LIMIT * 3L / 4, (long) LIMIT);

        for (String key : List.of("k0", "k1", "k2", "k3")) {
            assertThat(send(key, "b")).isInstanceOf(Outcome.Appended.class);
        }
        assertThat(send("new", "a")).isInstanceOf(Outcome.Appended.class);
        bench.assertReplaysAlike();
    }

    @Test
    void aKeyThatHoardsIsRefusedAloneAndCanStillBeEmptied() {
        for (String ending : List.of("wipe", "end")) {
            assertThat(sendUntilTurnedAway("hog"))
                    .isInstanceOfSatisfying(
                            Outcome.Rejected.class,
                            refused -> assertThat(refused.reason()).startsWith("the key hog holds"));
            assertThat(send("other " + ending, "a")).isInstanceOf(Outcome.Appended.class);

            assertThat(send("hog", ending)).isInstanceOf(Outcome.Appended.class);
            assertThat(bench.state.footprint()).isLessThan(LIMIT / 10);
        }
    }

    @Test
    void keysThatHaveFilledTheStateBetweenThemCanEachStillFinish() {
        List<Outcome> turnedAway = new ArrayList<>();
        for (int n = 0; n < 400; n++) {
            Optional.of(send("k" + n % 10, "a"))
                    .filter(outcome -> !(outcome instanceof Outcome.Appended))
                    .ifPresent(turnedAway::add);
        }
        assertThat(turnedAway).isNotEmpty().hasOnlyElementsOfType(Outcome.Full.class);

        IntStream.range(0, 10).forEach(n -> assertThat(send("k" + n, "b")).isInstanceOf(Outcome.Appended.class));
        assertThat(bench.state.footprint()).isLessThan(LIMIT / 10);
    }

    @Test
    void aBindThatGetsNoAnswersLeavesRoomForKeysThatDoNotLeadToIt() {
        bench.submit(knot("first", "start"), Bench.emit("on", "first", "b"));
        int open = 0;
        while (send("k" + open, "start") instanceof Outcome.Appended && open < 1000) {
            open++;
        }

        assertThat(send("next", "b"))
                .isInstanceOfSatisfying(
                        Outcome.Full.class, full -> assertThat(full.reason()).startsWith("b leads to bind j"));
        bench.submit(knot("apart", "'collect':[{'as':'it','match_type':'other'}]", "false"));
        assertThat(send("next", "other")).isInstanceOf(Outcome.Appended.class);
    }

    @Test
    void aKeyThatHoardsFailuresIsRefusedAlone() {
        bench.submit(operator("j", "'on':'pair'", "'writes':'done','carry':{'all':'activation'}"));
        int sent = 0;
        while (send("hog", "b") instanceof Outcome.Appended && sent < 1000) {
            bench.fail("hog", "j#" + ++sent);
        }

        assertThat(send("hog", "b")).isInstanceOf(Outcome.Rejected.class);
        assertThat(send("other", "b")).isInstanceOf(Outcome.Appended.class);
    }

    @Test
    void largeAnswersStopShortOfFillingTheHeap() {
        bench.submit(knot("hoard", "'collect':[{'as':'it','match_type':'j.done'}]", "false"));
        IntStream.range(0, 60).forEach(n -> send("k" + n, "b"));
        String result = "{'text':'" + "x".repeat(9000) + "'}";
        bench.openRequests().forEach(request -> bench.serve(request.key(), request.uid(), result));

        assertThat(bench.state.footprint()).isBetween((long) LIMIT, LIMIT * 5L / 4);
        assertThat(bench.last("service.failed").text("cause")).isEqualTo("limit");
        bench.assertReplaysAlike();
    }

    @Test
    void whatHasFinishedIsNoLongerCountedButForThirtyBytesAClosedKey() {
        long before = bench.state.footprint();
        for (int n = 1; n <= 20; n++) {
            send("k" + n, "a");
            send("k" + n, "b");
            bench.fail("k" + n, "j#" + n);
            bench.retry("k" + n, "j#" + n);
            assertThat(bench.state.footprint()).isGreaterThan(before + 30L * n);
            bench.serve("k" + n, "j#" + n, "{}");
            bench.submit(
                    new Emission(Kind.KNOT_DEFINED, "k" + n, knot("own", "a").payload()));
            send("k" + n, "a");
            send("k" + n, "end");
        }

        assertThat(bench.state.footprint()).isEqualTo(before + 20 * 30);
    }
}
