package dev.bowline.core.internal.read;

import static dev.bowline.core.internal.Bench.definition;
import static dev.bowline.core.internal.Bench.emit;
import static dev.bowline.core.internal.Bench.json;
import static dev.bowline.core.internal.Bench.knot;
import static dev.bowline.core.internal.Bench.operator;
import static dev.bowline.core.internal.Bench.semantic;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.bowline.core.Emission;
import dev.bowline.core.Kind;
import dev.bowline.core.internal.Bench;
import dev.bowline.core.internal.log.OpenWork;
import dev.bowline.core.internal.log.Submission;
import dev.bowline.core.json.Json;
import dev.bowline.core.reading.KeyState;
import dev.bowline.core.reading.Reading;
import dev.bowline.core.reading.Waiting;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReadModelTest {
    private static final Waiting.Query ALL = Waiting.Query.ALL;
    private static final Emission PAIR = knot(
            "pair",
            "'timeout':'1m','collect':[{'as':'a','match_type':'a','field':'v'},{'as':'b','match_type':'b'}]",
            "a != null && b != null");

    record Pair(Integer a, Json b) {}

    private final Bench bench = new Bench(
            definition(Kind.KNOT_DEFINED, "{'id':'closes_on','strategy':'closes_on','config':{'types':['end']}}"),
            PAIR,
            knot("go", "go"),
            knot("half", "half"),
            operator("ask", "'on':'go'"),
            operator("join", "'on':'half','demands':[{'as':'other','knot':'pair'}]"));

    private void failOnX() {
        bench.fact("x", "go");
        bench.fail("x", "ask#1");
    }

    private void oneOfEachKind() {
        failOnX();
        bench.fact("x", "a", "{'v':7}");
        bench.fact("y", "go");
        bench.fact("x", "half");
    }

    @Test
    void aKeysStateHasAllThatIsHeldOnItUntilItCloses() {
        oneOfEachKind();
        KeyState state = bench.stateOf("x");

        assertThat(state.clews()).isEqualTo(Map.of("pair", json("{'a':7}")));
        assertThat(state.clew("pair", Pair.class).orElseThrow().a()).isEqualTo(7);
        assertThat(state.barriers()).isEqualTo(Map.of("join", json("{'activation':{'it':{}}}")));
        assertThat(state.timers()).containsExactly(new KeyState.Timer("pair", Bench.START.plusSeconds(63)));
        assertThat(state.failures()).extracting(Reading.Failure::uid).containsExactly("ask#1");
        assertThat(bench.stateOf("y").requests())
                .extracting(Reading.Unanswered::uid)
                .containsExactly("ask#2");
        bench.fact("x", "end");
        assertThat(bench.stateOf("x"))
                .isEqualTo(
                        new KeyState(Map.of(), Map.of(), Map.of(), List.of(), List.of(), List.of(), List.of(), true));
        assertThat(bench.waiting()).containsExactly("y request ask");
    }

    @Test
    void whatWaitsIsListedOldestFirstAndFilteredAlsoAfterASnapshot() {
        oneOfEachKind();
        for (Bench each : List.of(bench, bench.restored())) {
            assertThat(each.waiting())
                    .containsExactly("x failure ask", "x clew pair", "y request ask", "x barrier join");
            assertThat(Bench.names(each.waiting(ALL.id("ask")))).containsExactly("x failure ask", "y request ask");
            assertThat(Bench.names(each.waiting(ALL.kind(Waiting.Kind.CLEW)))).containsExactly("x clew pair");
            assertThat(Bench.names(each.waiting(ALL.key("x").id("ask")))).containsExactly("x failure ask");
            assertThat(Bench.names(each.waiting(ALL.olderThan(Duration.ofSeconds(3)))))
                    .containsExactly("x failure ask", "x clew pair");
            assertThat(each.ledger().openWork())
                    .extracting(OpenWork::requests, OpenWork::oldestRequest, OpenWork::unhandledFailures)
                    .containsExactly(1, Optional.of(Bench.START.plusSeconds(4)), 1);
        }
        assertThatThrownBy(() -> bench.waiting(ALL.after("nonsense"))).hasMessageContaining("after must be");
    }

    @Test
    void aReadingThatIsCutKeepsTheOldestAndCountsTheRest() {
        List<String> keys = List.of("c", "b", "a");
        for (String key : keys) {
            bench.fact(key, "a", "{'v':7}");
            bench.fact(key, "go");
            bench.fail(key, "ask#" + (keys.indexOf(key) + 1));
        }

        Reading cut = bench.state.readModel().explain(null, 2).complete(offset -> false, null);

        assertThat(cut.clews()).extracting(Reading.Clew::key).containsExactly("b", "c");
        assertThat(cut.timers()).extracting(Reading.Deadline::key).containsExactly("c", "b");
        assertThat(cut.failures())
                .allMatch(Reading.Failure::unhandled)
                .extracting(Reading.Failure::key)
                .containsExactly("c", "b");
        assertThat(cut.omitted()).isEqualTo(Map.of("clews", 1, "timers", 1, "failures", 1));
        assertThat(cut.describe(1)).contains("... and 2 more half-filled knots");
        assertThat(bench.reading().omitted()).isEmpty();
    }

    @Test
    void aChainThatIsCutIsTheEndOfTheWholeAndKeepsNoMoreCausesThanItNeeds() {
        Bench sums = new Bench(
                knot("total", "'collect':[{'as':'n','match_type':'sale','field':'v','reduce':'sum'}]", "n >= 50"));
        for (int i = 0; i < 50; i++) {
            sums.fact("x", "sale", "{'v':1}");
        }
        History history = History.of(sums.entries);
        var whole = Causes.chain(history, sums.entries.size() - 1, Integer.MAX_VALUE);

        var cut = Causes.chain(history, sums.entries.size() - 1, 5);

        assertThat(whole).hasSize(51);
        assertThat(cut)
                .map(step -> step.tuple())
                .isEqualTo(
                        whole.subList(46, 51).stream().map(step -> step.tuple()).toList());
        assertThat(cut.get(4).causes()).isEqualTo(whole.get(50).causes().subList(44, 50));
    }

    @Test
    void aFailureLeavesWhenItIsDismissedOrRetried() {
        failOnX();
        Submission dismissal = new Submission.Dismissal("x", bench.log.size() - 1);
        bench.submit(dismissal);
        assertThat(bench.waiting()).isEmpty();
        assertThatThrownBy(() -> bench.submit(dismissal)).hasMessageContaining("no unhandled failure");
        bench.assertReplaysAlike();

        bench.retry("x", "ask#1");
        bench.fail("x", "ask#1");
        assertThat(bench.waiting()).containsExactly("x failure ask");
        bench.retry("x", "ask#1");
        assertThat(bench.waiting()).containsExactly("x request ask");
    }

    @Test
    void aFailureThatIsCancelledOrCollectedNeverEnters() {
        bench.fact("y", "go");
        bench.submit(new Submission.Cancellation("y", "not wanted"));
        bench.submit(knot("alarm", "service.failed"));
        bench.fact("x", "go");
        bench.fail("x", "ask#2");

        assertThat(bench.waiting()).isEmpty();
        assertThat(bench.reading().failures()).hasSize(2);
    }

    @Test
    void aKnotDoesNotHandleItsOwnFailureAndHasOnlyItsLatest() {
        bench.submit(
                semantic("sense", "'integrate':'through_world','collect':[{'as':'a','match_type':'note'}]", 1),
                knot("total", "'collect':[{'as':'n','match_type':'sale','field':'v','reduce':'sum'}]", "n > 1"));
        bench.fact("x", "note");
        bench.fail("x", "sense#1");
        bench.fact("y", "sale");
        bench.fact("y", "sale");

        assertThat(bench.waiting()).containsExactly("x clew sense", "x failure sense", "y failure total");
        assertThat(bench.stateOf("y").failures())
                .extracting(Reading.Failure::offset)
                .containsExactly(bench.log.size() - 1L);
    }

    @Test
    void whatRestsIsStateButDoesNotWaitAndStaysACause() {
        Bench resting = new Bench(
                knot("rate", "'reset':'never','collect':[{'as':'r','match_type':'rate'}]", "r != null"),
                knot("go", "go"),
                knot("half", "half"),
                operator(
                        "j",
                        "'on':'go','demands':[{'as':'rate','knot':'rate','standing':true},{'as':'half','knot':'half'}]"));
        resting.fact("x", "rate");
        resting.fact("x", "rate");
        assertThat(resting.waiting()).isEmpty();
        assertThat(resting.stateOf("x").clews()).containsOnlyKeys("rate");
        assertThat(resting.stateOf("x").barriers()).containsOnlyKeys("j");

        List.of("go", "half", "go").forEach(type -> resting.fact("x", type));
        assertThat(resting.waiting()).containsExactly("x request j", "x barrier j");
        resting.fact("x", "half");
        assertThat(Causes.chain(History.of(resting.entries), 17, 99))
                .extracting(step -> step.tuple().offset())
                .containsExactly(4L, 6L, 7L, 13L, 14L, 15L, 16L, 17L);
    }

    @Test
    void nothingStaysListedOfADefinitionThatHasEnded() {
        oneOfEachKind();
        bench.submit(PAIR, operator("join", "'on':'half'"));
        for (Emission bind : List.of(
                emit("first", "half", "done"),
                operator("second", "'on':'half','demands':[{'as':'other','knot':'go'}]"))) {
            bench.submit(new Emission(bind.kind(), "z", bind.payload().with("emittedBy", "plan#1")));
        }
        bench.fact("z", "half");

        assertThat(bench.waiting()).containsExactly("x failure ask", "y request ask", "z request join");
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void pagesFollowAPlainListWhileItemsComeAndGo(int seed) {
        Random random = new Random(seed);
        Bench clews = new Bench(knot("k", "'reset_on':['b'],'collect':[{'as':'a','match_type':'a'}]", "false"));
        TreeMap<Integer, String> model = new TreeMap<>();
        String cursor = null;
        int seen = -1;
        for (int turn = 0, age = 0; turn < 150; turn++) {
            boolean come = random.nextInt(3) > 0;
            int from = random.nextInt(200);
            for (int i = from + random.nextInt(40); i >= from; i--) {
                String name = "k" + i + " clew k";
                clews.fact("k" + i, come ? "a" : "b");
                if (!come) {
                    model.values().remove(name);
                } else if (!model.containsValue(name)) {
                    model.put(age++, name);
                }
            }
            clews = turn % 50 == 49 ? clews.restored() : clews;
            int limit = 1 + random.nextInt(20);
            List<Integer> rest = List.copyOf(model.tailMap(seen, false).keySet());
            Waiting page = clews.waiting(ALL.limit(limit).after(cursor));

            assertThat(clews.waiting()).containsExactlyElementsOf(model.values());
            assertThat(Bench.names(page))
                    .isEqualTo(rest.stream().limit(limit).map(model::get).toList());
            assertThat(page.next() != null).isEqualTo(rest.size() > limit);
            cursor = page.next();
            seen = cursor == null ? -1 : rest.get(limit - 1);
        }
    }
}
