package dev.bowline.core.internal.log;

import static dev.bowline.core.internal.Bench.definition;
import static dev.bowline.core.internal.Bench.emit;
import static dev.bowline.core.internal.Bench.json;
import static dev.bowline.core.internal.Bench.knot;
import static dev.bowline.core.internal.Bench.operator;
import static dev.bowline.core.internal.Bench.semantic;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.bowline.core.Cause;
import dev.bowline.core.Emission;
import dev.bowline.core.Kind;
import dev.bowline.core.internal.Bench;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LogStateTest {
    private final Bench bench = new Bench(knot("a", "a"), operator("j", "'on':'a'"));

    @ParameterizedTest
    @ValueSource(
            strings = {
                "sys.x",
                "inference.response",
                "service.failed",
                "bind.x",
                "knot.x",
                "timer.fired",
                "wave.x",
                "membrane.retry"
            })
    void neitherCallersNorBindsMayWriteAReservedType(String type) {
        assertThatThrownBy(() -> bench.submit(Emission.fact("x", "a", Map.of()), Emission.fact("x", type, Map.of())))
                .hasMessage("emission 1: only the machine may write " + type);
        assertThatThrownBy(() -> bench.submit(emit("e", "a", type))).hasMessageContaining("only the machine may write");
    }

    @Test
    void callersMayNotSubmitReadinessOrWhatIsTooLarge() {
        assertThatThrownBy(() -> bench.submit(definition(Kind.KNOT_READY, "{'knotId':'a'}")))
                .hasMessageContaining("sys.knot.ready");
        assertThatThrownBy(() -> bench.fact("x", "a", "{'v':'" + "v".repeat(10_000) + "'}"))
                .hasMessageContaining("payload-bytes");
    }

    @Test
    void aRepeatedIdGetsTheFirstReceiptAndOtherContentIsRefused() {
        Function<String, Submission> withData =
                data -> new Submission.Emissions(List.of(Emission.fact("x", "a", json(data))), "id", null);
        bench.submit(withData.apply("{'v':1,'w':2}"));
        assertThat(bench.step(withData.apply("{'w':2.0,'v':1}"))).isEqualTo(new Outcome.Appended(2, 1));
        assertThatThrownBy(() -> bench.submit(withData.apply("{'v':2}"))).hasMessageContaining("used at offset 2");
    }

    @Test
    void oneFinalAnswerEntersTheLogAndARetryAllowsOneMoreUnderTheSameIdempotencyKey() {
        bench.fact("x", "a");
        OpenRequest request = bench.open("x", "j#1");
        Submission late = new Submission.FinalAnswer(request, List.of(request.failure(Cause.TIMEOUT, "late")));
        bench.fail("x", "j#1");
        assertThatThrownBy(() -> bench.submit(late)).hasMessageContaining("already has its answer");

        bench.retry("x", "j#1");
        assertThat(bench.last("membrane.retry")).isEqualTo(json("{'uid':'j#1','request':4}"));
        assertThat(bench.open("x", "j#1").idempotencyKey()).isEqualTo(request.idempotencyKey());
        bench.serve("x", "j#1", "{}");
        assertThatThrownBy(() -> bench.retry("x", "j#1")).hasMessageContaining("no open or failed request");
    }

    @Test
    void eachResendIsRecordedOnce() {
        bench.fact("x", "a");
        Submission resend = new Submission.Redelivery(bench.open("x", "j#1"));
        bench.submit(resend);
        bench.submit(resend);
        assertThat(bench.all("membrane.redelivered"))
                .extracting(tuple -> tuple.fact().data())
                .containsExactly(json("{'uid':'j#1','request':4,'attempt':2}"));
        bench.assertReplaysAlike();
    }

    @Test
    void cancellingFailsTheOpenRequestsOfOneKey() {
        List.of("x", "y", "x").forEach(key -> bench.fact(key, "a"));
        bench.submit(new Submission.Cancellation("x", "no longer wanted"));
        assertThat(bench.all("service.failed"))
                .extracting(tuple -> tuple.fact().data().text("cause"))
                .containsExactly("cancelled", "cancelled");
        assertThat(bench.openRequests()).extracting(OpenRequest::uid).containsExactly("j#2");
    }

    @Test
    void aKnotAndABindMayShareAUid() {
        bench.submit(semantic("j", "'integrate':'through_world','collect':[{'as':'a','match_type':'a'}]", 1));
        assertThat(bench.fact("x", "a")).contains("inference.request j#1", "service.request j#1");
        bench.infer("x", "j#1", "known", 1);
        assertThat(bench.open("x", "j#1").isInference()).isFalse();
    }

    @Test
    void aChainCountsItsDepthAndItsBranchesUntilARetryStartsANewOne() {
        bench.submit(
                knot("again", "j.done"),
                operator("left", "'on':'again'", "'writes':'j.done'"),
                operator("right", "'on':'again'"));
        bench.fact("x", "a");
        long root = bench.open("x", "j#1").offset();
        bench.serve("x", "j#1", "{}");
        assertThat(bench.open("x", "right#1").lineage()).isEqualTo(new Lineage(root, 2, 3));
        bench.serve("x", "right#1", "{}");
        bench.serve("x", "left#1", "{}");
        assertThat(bench.open("x", "right#2").lineage()).isEqualTo(new Lineage(root, 3, 5));
        bench.assertReplaysAlike();

        bench.fact("x", "a");
        assertThat(bench.open("x", "j#2").lineage().depth()).isOne();
        bench.fail("x", "left#2");
        bench.retry("x", "left#2");
        assertThat(bench.open("x", "left#2").lineage().depth()).isOne();
    }

    @Test
    void aCallersAnswerEndsAChain() {
        bench.submit(
                definition(
                        Kind.DESCRIPTOR_DEFINED,
                        "{'id':'j','operator':{'on':'a','service':{'instruction':'ask','via':'caller','emit':{'writes':'a'}}}}"));
        bench.fact("x", "a");
        bench.serve("x", "j#1", "{}");
        assertThat(bench.open("x", "j#2").lineage().depth()).isOne();
    }
}
