package dev.bowline.core.internal.step;

import static dev.bowline.core.internal.Bench.definition;
import static dev.bowline.core.internal.Bench.json;
import static dev.bowline.core.internal.Bench.knot;
import static dev.bowline.core.internal.Bench.operator;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.core.Emission;
import dev.bowline.core.Kind;
import dev.bowline.core.Strategies;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.Bench;
import dev.bowline.core.internal.FactTypes;
import dev.bowline.core.internal.Partition;
import dev.bowline.core.internal.log.Arrived;
import dev.bowline.core.internal.log.Change;
import dev.bowline.core.internal.log.Forward;
import dev.bowline.core.internal.log.OpenRequest;
import dev.bowline.core.internal.log.Outcome;
import dev.bowline.core.internal.log.Submission;
import dev.bowline.core.json.JsonObject;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Two partitions with no actors. The test carries their facts. */
class ForwardingTest {
    private static final String HERE = keyIn(0);
    private static final String THERE = keyIn(1);

    /** Each {@code go} is passed on, as a {@code passed}, to the key in its field {@code to}. */
    private static final Emission[] PASS = {
        knot("go", "go"),
        passing("go", "passed", "it.to"),
        knot("got", "passed"),
        operator("ask", "'demands':[{'as':'it','knot':'got'}]")
    };

    private static String keyIn(int partition) {
        return IntStream.range(0, 100)
                .mapToObj(n -> "k" + n)
                .filter(key -> Partition.indexOf(key, 2) == partition)
                .findFirst()
                .orElseThrow();
    }

    private static Emission passing(String knot, String writes, String key) {
        return definition(
                Kind.DESCRIPTOR_DEFINED,
                "{'id':'" + knot + "-on','subscribesTo':'" + knot + "','actionConfig':{'writes':'" + writes
                        + "','key':'" + key + "'}}");
    }

    private static Bench partition(int index, Emission... programme) {
        Bench bench = new Bench(Strategies.standard(), new MachineState(Strategies.standard(), 100));
        bench.writer = new MachineState.Writer(
                "epoch", List.of(), Bench.LIMITS, 1000, 1_000_000, 64 << 20, new Partition(index, 2));
        bench.load(false, programme);
        return bench;
    }

    private static List<Forward> undelivered(Bench bench) {
        return bench.ledger().afterRestart().stream()
                .filter(Change.Forwarded.class::isInstance)
                .map(change -> ((Change.Forwarded) change).forward())
                .toList();
    }

    private static Outcome offer(Bench from, Bench to, Forward forward) {
        return to.step(new Submission.Arrival(
                1 - forward.to(), from.ledger().forwards().sent(forward.to()), forward));
    }

    private static int carry(Bench from, Bench to) {
        List<Forward> all = undelivered(from);
        for (Forward forward : all) {
            assertThat(offer(from, to, forward)).isInstanceOf(Outcome.Appended.class);
            from.step(new Submission.Delivery(forward.to(), forward.sequence()));
        }
        return all.size();
    }

    @Test
    void aKeyBelongsToThePartitionOfItsCrc() {
        // The check value of CRC-32C is E3069283.
        assertThat(Partition.indexOf("123456789", 1000)).isEqualTo((int) (0xE3069283L % 1000));
        assertThat(Partition.indexOf(null, 7)).isZero();
    }

    @Test
    void aFactForAnotherPartitionIsLoggedAndWoundOnlyThere() {
        Bench first = partition(0, PASS);
        Bench second = partition(1, PASS);

        assertThat(first.fact(HERE, "go", "{'to':'" + THERE + "'}")).containsExactly("ready go", "sys.forwarded");
        assertThat(first.reading().finished()).isFalse();
        assertThat(first.reading().describe(9)).containsExactly("facts on their way to other partitions: 1");
        assertThat(undelivered(first.restored())).isEqualTo(undelivered(first));
        assertThat(carry(first, second)).isOne();
        first.assertReplaysAlike();

        assertThat(first.all("passed")).isEmpty();
        assertThat(second.all("passed")).extracting(Tuple::key).containsExactly(THERE);
        assertThat(second.openRequests()).hasSize(1);
        Tuple marker = second.all(FactTypes.ARRIVED).get(0);
        assertThat(second.entries.get((int) marker.offset() + 1).cause()).isEqualTo(marker.offset());
        assertThat(Arrived.in(marker).orElseThrow().offset())
                .isEqualTo(first.all(FactTypes.FORWARDED).get(0).offset());
        second.assertReplaysAlike();
    }

    @Test
    void aFactForThisPartitionIsWoundInItsWave() {
        assertThat(partition(0, PASS).fact(HERE, "go", "{'to':'" + HERE + "'}"))
                .containsExactly("ready go", "passed", "ready got", "service.request ask#1");
    }

    @Test
    void eachIsTakenOnceAndInOrderHoweverItIsSent() {
        Bench first = partition(0, PASS);
        Bench second = partition(1, PASS);
        IntStream.range(0, 3).forEach(n -> first.fact(HERE, "go", "{'to':'" + THERE + "','n':" + n + "}"));
        List<Forward> sent = undelivered(first);

        assertThat(offer(first, second, sent.get(1))).isInstanceOf(Outcome.Rejected.class);
        IntStream.of(0, 0, 1, 0, 2, 1).forEach(n -> offer(first, second, sent.get(n)));
        Bench restarted = second.restored();
        offer(first, restarted, sent.get(2));

        assertThat(restarted.all("passed"))
                .extracting(fact -> fact.fact()
                        .data()
                        .path("understanding")
                        .path("it")
                        .path("n")
                        .asLong())
                .containsExactly(0L, 1L, 2L);
    }

    @Test
    void aDeliveredFactTakesNoMoreMemoryAfterReplayEither() {
        Bench first = partition(0, PASS);
        long before = first.state.footprint();
        first.fact(HERE, "go", "{'to':'" + THERE + "'}");
        assertThat(first.state.footprint()).isGreaterThan(before);

        carry(first, partition(1, PASS));

        assertThat(first.state.footprint()).isEqualTo(before);
        assertThat(first.ledger().forwards().delivered(1)).isOne();
        first.assertReplaysAlike();
    }

    @Test
    void aSenderThatHasLostFactsIsNotTakenForOneThatRepeatsThem() {
        Bench first = partition(0, PASS);
        Bench second = partition(1, PASS);
        Bench earlier = partition(0, PASS);
        IntStream.range(0, 2).forEach(n -> first.fact(HERE, "go", "{'to':'" + THERE + "'}"));
        carry(first, second);
        earlier.fact(HERE, "go", "{'to':'" + THERE + "','new':true}");

        assertThat(offer(earlier, second, undelivered(earlier).get(0)))
                .isEqualTo(new Outcome.Rejected(
                        "it has had 2 facts from partition 0, which has sent 1 and now sends number 1"));
    }

    @Test
    void anAnswerOnAnotherPartitionsKeyClosesItsRequestHere() {
        Bench first = partition(0, knot("go", "go"), operator("ask", "'demands':[{'as':'it','knot':'go'}]"));
        first.fact(HERE, "go");
        OpenRequest request = first.open(HERE, "ask#1");
        JsonObject data =
                request.correlation().put("result", 7).put("requestKey", HERE).build();

        first.submit(new Submission.FinalAnswer(request, List.of(Emission.fact(THERE, "ask.done", data))));

        assertThat(first.openRequests()).isEmpty();
        assertThat(first.all("ask.done")).isEmpty();
        assertThat(undelivered(first))
                .extracting(Forward::fact)
                .containsExactly(Emission.fact(THERE, "ask.done", data));
        assertThat(first.entries.get(first.entries.size() - 1).cause()).isEqualTo(request.offset());
        first.step(new Submission.Delivery(1, 1));
        first.assertReplaysAlike();
    }

    @Test
    void aRequestThatFollowsKeepsItsIdempotencyKeyWhenBothLogsDeriveItAgain() {
        Function<Integer, String> keyAfter = others -> {
            Bench first = partition(0, PASS);
            Bench second = partition(1, PASS);
            IntStream.range(0, others).forEach(n -> first.fact(HERE, "go", "{'to':'" + THERE + "'}"));
            first.submit(new Submission.Emissions(
                    List.of(Emission.fact(HERE, "go", json("{'to':'" + THERE + "'}"))), "mine", null));
            carry(first, second);
            assertThat(second.openRequests())
                    .extracting(OpenRequest::idempotencyKey)
                    .doesNotHaveDuplicates();
            return second.openRequests().get(others).idempotencyKey();
        };

        assertThat(keyAfter.apply(3)).isEqualTo(keyAfter.apply(0));
    }

    @Test
    void aLoopBetweenPartitionsIsHaltedThoughItDoubles() {
        Emission[] loop = {
            knot("a", "ping"),
            passing("a", "pong", "`" + THERE + "`"),
            knot("b", "ping"),
            passing("b", "pong", "`" + THERE + "`"),
            knot("c", "'collect':[{'as':'n','match_type':'pong','field':'triggeredBy'}]", "n != null"),
            passing("c", "ping", "`" + HERE + "`")
        };
        Bench first = partition(0, loop);
        Bench second = partition(1, loop);
        first.fact(HERE, "ping");

        int carried = 0;
        for (int more = 1; more > 0 && carried < 2000; carried += more) {
            more = carry(first, second) + carry(second, first);
        }

        assertThat(carried).isLessThan(2000);
        assertThat(Stream.of(first, second).flatMap(bench -> bench.reading().failures().stream()))
                .isNotEmpty()
                .allMatch(failure -> failure.reason().contains("over 50 facts that follow from one"));
        first.assertReplaysAlike();
        second.assertReplaysAlike();
    }

    @Test
    void aFullPartitionLeavesTheFactWithItsSender() {
        Bench first = partition(0, PASS);
        Bench second = partition(1, PASS);
        first.fact(HERE, "go", "{'to':'" + THERE + "'}");
        second.writer =
                new MachineState.Writer("epoch", List.of(), Bench.LIMITS, 1000, 1_000_000, 100, new Partition(1, 2));

        assertThat(offer(first, second, undelivered(first).get(0))).isInstanceOf(Outcome.Full.class);
        assertThat(second.ledger().forwards().received(0)).isZero();
    }
}
