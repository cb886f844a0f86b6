package dev.bowline.core.internal.step;

import static dev.bowline.core.internal.Bench.definition;
import static dev.bowline.core.internal.Bench.emit;
import static dev.bowline.core.internal.Bench.knot;
import static dev.bowline.core.internal.Bench.operator;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.core.Emission;
import dev.bowline.core.Kind;
import dev.bowline.core.Strategies;
import dev.bowline.core.Trace;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.Bench;
import dev.bowline.core.internal.Limits;
import dev.bowline.core.internal.log.Ledger;
import dev.bowline.core.internal.log.LogState;
import dev.bowline.core.internal.processor.Processor;
import dev.bowline.core.internal.waiting.WaitIndex;
import dev.bowline.core.json.JsonObject;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A key that passes a limit of the wave is halted, and no other is. */
class HaltTest {
    private static final Ledger NO_WORK = new LogState(new WaitIndex(), 1, request -> JsonObject.EMPTY).ledger();

    private static final Emission HISTORY = knot(
            "history", "'reset':'never','collect':[{'as':'xs','match_type':'note','reduce':'append'}]", "xs != null");

    private final Bench bench = new Bench(
            HISTORY,
            emit("tell", "history", "seen"),
            knot("paid", "payment"),
            operator("ship", "'on':'paid','once':true"));

    private void limit(int tuples, long bytes, long memory) {
        Limits limits = new Limits(10_000, 64, 1000, tuples, bytes, memory, 10_000);
        bench.writer = new MachineState.Writer("epoch", List.of(), limits, 100_000, 1 << 30, 1 << 30);
    }

    private static Stream<Emission> facts(int count, String key, String type) {
        return IntStream.range(0, count)
                .mapToObj(n ->
                        Emission.fact(key.replace("#", "" + n), type, JsonObject.of("text", "x".repeat(300) + n)));
    }

    private void append(Stream<Emission> first, Stream<Emission> then) {
        bench.append(Stream.concat(first, then).toArray(Emission[]::new));
    }

    @ParameterizedTest
    @ValueSource(strings = {"wave-tuples", "wave-bytes"})
    void aHotKeyThatComesFirstLeavesTheOthersTheirWork(String setting) {
        limit(setting.equals("wave-tuples") ? 20 : 1000, setting.equals("wave-bytes") ? 100_000 : 1 << 30, 1 << 30);
        append(facts(100, "hot", "note"), facts(50, "o#", "payment"));

        assertThat(bench.all("service.request")).hasSize(50);
        assertThat(bench.all("wave.halted")).extracting(Tuple::key).containsExactly("hot");
        assertThat(bench.last("wave.halted").text("reason")).contains(setting);
        assertThat(bench.stateOf("hot").clews().get("history").path("xs").asArray())
                .as("its own facts are all wound")
                .hasSize(100);
        bench.assertReplaysAlike();
    }

    @Test
    void aCostlyClewIsNotEvaluatedAgainForEveryFactOfAWave() {
        limit(1000, 1 << 30, 1 << 30);
        bench.submit(knot(
                "costly",
                "'collect':[{'as':'text','match_type':'big','field':'text'},{'as':'n','match_type':'poke','reduce':'count'}]",
                "text.contains(text.substring(50000) + `b`)"));
        Emission big = Emission.fact("hot", "big", JsonObject.of("text", "a".repeat(100_000)));
        append(Stream.concat(Stream.of(big), facts(100, "hot", "poke")), facts(1, "other", "payment"));

        assertThat(bench.all("knot.failed")).hasSize(26);
        assertThat(bench.last("wave.halted").text("reason")).contains("steps of expressions");
        assertThat(bench.stateOf("hot").clews().get("costly").path("n").asLong())
                .isEqualTo(100);
        assertThat(bench.all("service.request")).hasSize(1);
        bench.assertReplaysAlike();
    }

    @Test
    void aClewThatIsTooLargeToAnnounceStillEndsAtItsDeadline() {
        bench.submit(knot("slow", "'timeout':'1m','collect':[{'as':'a','match_type':'wait'}]", "false"));
        append(facts(1, "x", "wait"), Stream.empty());
        limit(1000, 100, 1 << 30);

        assertThat(bench.advance(Duration.ofMinutes(1))).containsExactly("timer.fired slow@5", "wave.halted");
        assertThat(bench.stateOf("x").clews()).isEmpty();
        bench.assertReplaysAlike();
    }

    @Test
    void manyKeysMayTogetherDeriveMoreTuplesThanOneMay() {
        limit(2, 1 << 30, 1 << 30);
        append(facts(50, "o#", "payment"), Stream.empty());

        assertThat(bench.all("wave.halted")).isEmpty();
        assertThat(bench.all("service.request")).hasSize(50);
    }

    @Test
    void aRequestThatIsLeftOutDoesNotSpendItsOnce() {
        limit(1, 1 << 30, 1 << 30);
        assertThat(bench.fact("x", "payment")).containsExactly("ready paid", "wave.halted");
        assertThat(bench.last("wave.halted").text("leftOut")).isEqualTo("service.request");

        limit(2, 1 << 30, 1 << 30);
        assertThat(bench.fact("x", "payment")).containsExactly("ready paid", "service.request ship#1");
    }

    @Test
    void aClewThatAHaltLeavesWaitingGetsItsDeadline() {
        bench.submit(knot("slow", "'timeout':'1m','collect':[{'as':'a','match_type':'payment'}]", "false"));
        limit(0, 1 << 30, 1 << 30);

        assertThat(bench.fact("x", "payment")).containsExactly("wave.halted", "timer.set slow@5");
        bench.assertReplaysAlike();
    }

    @Test
    void aBareLogExpectsTheExpiryOfAClewWhoseReadinessWasLeftOut() {
        bench.submit(knot(
                "slow", "'timeout':'1m','expires_as':'lapsed','collect':[{'as':'a','match_type':'a'}]", "a != null"));
        limit(0, 1 << 30, 1 << 30);
        append(facts(2, "x#", "a"), Stream.empty());
        limit(9, 1 << 30, 1 << 30);

        assertThat(bench.advance(Duration.ofMinutes(1))).contains("lapsed");
        bench.assertReplaysAlike();
    }

    @Test
    void aKeyThatManyFeedIsHaltedAndTheyAreNot() {
        bench.submit(definition(
                Kind.DESCRIPTOR_DEFINED,
                "{'id':'total','subscribesTo':'paid','actionConfig':{'writes':'note','key':'`hot`'}}"));
        limit(10, 1 << 30, 1 << 30);
        append(facts(50, "o#", "payment"), Stream.empty());

        assertThat(bench.all("service.request")).hasSize(50);
        assertThat(bench.all("wave.halted")).extracting(Tuple::key).containsExactly("hot");
        bench.assertReplaysAlike();
    }

    @Test
    void manyKeysTogetherAreHeldToTheWavesMemory() {
        List<Emission> notes = facts(100, "k#", "note").toList();
        WaveBudget budget = new WaveBudget(Bench.LIMITS, 20_000, notes);
        Winding winding = new Winding(processorOf(HISTORY), NO_WORK, 1, notes, Bench.START, Trace.NONE, budget);

        assertThat(budget.memory()).isBetween(15_000L, 25_000L);
        assertThat(winding.entries)
                .as("each key is ready, or is told that it was halted")
                .hasSize(200);
    }

    @Test
    void aListThatGrowsIsChargedForItsNewItemsOnly() {
        // A hundred readinesses of 30 kB on average would not fit.
        List<Emission> notes = facts(100, "hot", "note").toList();
        Limits small = new Limits(10_000, 64, 1000, 1000, 1 << 30, 0, 10_000);
        Winding winding = new Winding(
                processorOf(HISTORY),
                NO_WORK,
                1,
                notes,
                Bench.START,
                Trace.NONE,
                new WaveBudget(small, 300_000, notes));
        assertThat(winding.entries)
                .hasSize(200)
                .noneMatch(entry -> entry.tuple().isFact("wave.halted"));

        Winding tight = new Winding(
                processorOf(HISTORY), NO_WORK, 1, notes, Bench.START, Trace.NONE, new WaveBudget(small, 30_000, notes));
        assertThat(tight.entries
                        .get(tight.entries.size() - 1)
                        .tuple()
                        .fact()
                        .data()
                        .text("reason"))
                .contains("-Xmx");
    }

    private static Processor processorOf(Emission definition) {
        var processor = new Processor(Strategies.standard(), new WaitIndex());
        List<Emission> one = List.of(definition);
        var unused = new Winding(
                processor, NO_WORK, 0, one, Bench.START, Trace.NONE, new WaveBudget(Bench.LIMITS, 1 << 20, one));
        return processor;
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5, 6, 7, 8})
    void replayFollowsHaltsWithoutKnowingTheLimits(int seed) {
        Random random = new Random(seed);
        bench.submit(
                knot(
                        "again",
                        "'timeout':'9s','reset_on':['seen'],'collect':[{'as':'h','match_type':'wave.halted'},"
                                + "{'as':'p','match_type':'payment'}]",
                        "h != null"),
                emit("more", "again", "note"),
                emit("loop", "history", "payment"),
                emit("back", "paid", "note"));
        for (int wave = 0; wave < 12; wave++) {
            limit(random.nextInt(12), 1 + random.nextInt(20_000), 1 << 30);
            List<Emission> facts = new ArrayList<>();
            for (int left = random.nextInt(1, 6); left > 0; left--) {
                facts.add(Emission.fact(
                        "k" + random.nextInt(4), random.nextBoolean() ? "note" : "payment", JsonObject.EMPTY));
            }
            bench.append(facts.toArray(Emission[]::new));
        }

        Bench replayed = new Bench(Strategies.standard(), new MachineState(Strategies.standard(), 100));
        bench.commits.forEach(replayed::replay);
        assertThat(bench.all("wave.halted")).anyMatch(halt -> halt.fact().data().has("final"));
        assertThat(replayed.entries).isEqualTo(bench.entries);
        assertThat(Bench.rows(replayed.state)).containsExactlyInAnyOrderElementsOf(Bench.rows(bench.state));
    }
}
