package dev.bowline.core.internal.step;

import static dev.bowline.core.internal.Bench.definition;
import static dev.bowline.core.internal.Bench.emit;
import static dev.bowline.core.internal.Bench.knot;
import static dev.bowline.core.internal.Bench.operator;
import static dev.bowline.core.internal.Bench.semantic;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.core.Emission;
import dev.bowline.core.Kind;
import dev.bowline.core.Strategies;
import dev.bowline.core.internal.Bench;
import dev.bowline.core.internal.Row;
import dev.bowline.core.internal.log.OpenRequest;
import dev.bowline.core.internal.log.Outcome;
import dev.bowline.core.internal.log.Rules;
import dev.bowline.core.internal.log.Submission;
import dev.bowline.core.reading.Entry;
import dev.bowline.core.reading.Waiting;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MachineStateTest {
    /** Facts, answers, failures, retries, firings and closings on a few keys, one to a commit. */
    private static Bench randomRun(int seed) {
        Random random = new Random(seed);
        Bench bench = new Bench(
                definition(Kind.KNOT_DEFINED, "{'id':'closes_on','strategy':'closes_on','config':{'types':['end']}}"),
                knot(
                        "pair",
                        "'timeout':'1m','collect':[{'as':'a','match_type':'a'},{'as':'b','match_type':'b'}]",
                        "a != null && b != null"),
                knot("rate", "'reset':'never','collect':[{'as':'n','match_type':'c','reduce':'count'}]", "n > 1"),
                semantic("sense", "'integrate':'through_world','collect':[{'as':'a','match_type':'b'}]", 1),
                emit("echo", "pair", "c"),
                operator("j", "'on':'pair','demands':[{'as':'rate','knot':'rate','standing':true}]"));
        for (int i = 0; i < 200; i++) {
            String key = "k" + random.nextInt(6);
            List<OpenRequest> open = bench.openRequests();
            int choice = random.nextInt(100);
            if (choice < 25 && !open.isEmpty()) {
                OpenRequest request = open.get(random.nextInt(open.size()));
                if (choice < 8) {
                    bench.fail(request.key(), request.uid());
                } else if (request.isInference()) {
                    bench.infer(request.key(), request.uid(), "known", choice % 2);
                } else {
                    bench.serve(request.key(), request.uid(), "{}");
                }
            } else if (choice < 35) {
                bench.stateOf(key).failures().forEach(failure -> bench.retry(key, failure.uid()));
            } else if (choice < 40) {
                bench.advance(Duration.ofSeconds(20));
            } else {
                bench.fact(key, choice == 99 ? "end" : List.of("a", "b", "c").get(choice % 3));
            }
        }
        return bench;
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5})
    void theLogDoesNotDependOnGroupsCommitsOrSnapshots(int seed) {
        Bench single = randomRun(seed);
        single.assertReplaysAlike();
        Random random = new Random(seed);
        MachineState state = new MachineState(Strategies.standard(), 100);
        List<Entry> entries = new ArrayList<>();
        for (int next = 0; next < single.submitted.size(); ) {
            int end = Math.min(single.submitted.size(), next + 1 + random.nextInt(30));
            MachineState.Stepped stepped = state.step(
                    single.submitted.subList(next, end),
                    new MachineState.Writer(
                            "epoch",
                            List.of(),
                            Bench.LIMITS,
                            1 + random.nextInt(40),
                            1 + random.nextInt(5000),
                            64 << 20));
            stepped.commit().ifPresent(commit -> commit.entries().forEach(entries::add));
            next += stepped.outcomes().size();
            if (random.nextInt(3) == 0) {
                List<Row> rows = Bench.rows(state);
                state = new MachineState(Strategies.standard(), 100);
                state.restore(rows::forEach);
            }
        }
        assertThat(entries).isEqualTo(single.entries);
        assertThat(single.answer(state.readModel().waiting(Waiting.Query.ALL, single.now())))
                .isEqualTo(single.waiting(Waiting.Query.ALL));
    }

    @Test
    void aDeadlineThatAFiringSetsInThePastFiresAtThatFiringsTime() {
        Bench bench = new Bench(
                knot(
                        "first",
                        "'timeout':'1m','expires_as':'lapsed','collect':[{'as':'at','match_type':'a','field':'at'}]",
                        "false"),
                knot("second", "'until':'at','collect':[{'as':'at','match_type':'lapsed','field':'at'}]", "false"));
        bench.fact("x", "a", "{'at':'2020-01-01T00:00:00Z'}");

        bench.advance(Duration.ofHours(1));

        assertThat(bench.all("timer.fired")).hasSize(2);
        assertThat(bench.entries).extracting(Entry::time).isSorted();
    }

    @Test
    void aBareLogKeepsACancellationInTheWaveOfItsFactThoughOthersFollowThat() {
        Bench bench = new Bench(knot("go", "go"), operator("b", "'on':'go','cancel_on':['stop']"));
        Emission[] facts = {Emission.fact("x", "stop", Map.of()), Emission.fact("y", "other", Map.of())};
        bench.fact("x", "go");

        assertThat(bench.submit(facts)).containsExactly("service.failed b#1");
        bench.retry("x", "b#1");
        assertThat(bench.submit(facts)).containsExactly("service.failed b#1");
        assertThat(bench.submit(facts)).isEmpty();

        bench.assertReplaysAlike();
    }

    @Test
    void aCommitIsCutByWhatWasDerivedAndNeverWithinAWave() {
        Bench bench = new Bench(knot("k", "a"), emit("e", "k", "b"));
        List<MachineState.Stamped> group = Collections.nCopies(
                4,
                new MachineState.Stamped(
                        new Submission.Emissions(List.of(Emission.fact("x", "a", Map.of())), null, null), Bench.START));

        MachineState.Stepped byTuples = bench.state.step(
                group, new MachineState.Writer("epoch", List.of(), Bench.LIMITS, 4, 1_000_000, 64 << 20));
        assertThat(byTuples.outcomes()).containsExactly(new Outcome.Appended(2, 1), new Outcome.Appended(5, 1));
        assertThat(byTuples.commit().orElseThrow().tuples()).hasSize(6);
        assertThat(bench.state
                        .step(
                                group,
                                new MachineState.Writer(
                                        "epoch", List.of(), Bench.LIMITS, 1000, byTuples.weight() + 1, 64 << 20))
                        .outcomes())
                .hasSize(3);
    }

    @Test
    void aDeadlineIsTheSameAfterASnapshotThoughTheClockIsFinerThanThat() {
        Bench bench = new Bench(knot("k", "'timeout':'1s','collect':[{'as':'a','match_type':'a'}]", "false"));
        Submission fact = new Submission.Emissions(List.of(Emission.fact("x", "a", Map.of())), null, null);
        bench.state.step(List.of(new MachineState.Stamped(fact, Bench.START.plusNanos(1234))), Bench.WRITER);

        assertThat(bench.restored().stateOf("x").timers())
                .hasSize(1)
                .isEqualTo(bench.stateOf("x").timers());
    }

    @Test
    void theRulesNumberIsTiedToTheConformanceLogs() throws Exception {
        MessageDigest digest = MessageDigest.getInstance("SHA-256");
        Path folder = Path.of(System.getProperty("bowline.root"), "actors/src/test/resources/conformance");
        for (String name : List.of("nest-demo", "order-join", "unfold")) {
            Files.readAllLines(folder.resolve(name).resolve("expected.jsonl"))
                    .forEach(line -> digest.update(line.getBytes(UTF_8)));
        }
        Map<Integer, String> digestsByRules =
                Map.of(4, "a311ad9bce23d372669b0adb599b87977be4cebf1b5a195120b4c3b3de4ac386");

        assertThat(HexFormat.of().formatHex(digest.digest()))
                .as("when a conformance log changes, raise Rules.TODAY and add its digest")
                .isEqualTo(digestsByRules.get(Rules.TODAY));
    }
}
