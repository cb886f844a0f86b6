package dev.bowline.core.internal.processor;

import static dev.bowline.core.internal.Bench.definition;
import static dev.bowline.core.internal.Bench.json;
import static dev.bowline.core.internal.Bench.knot;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.core.Emission;
import dev.bowline.core.Kind;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.Bench;
import dev.bowline.core.internal.Limits;
import dev.bowline.core.internal.Partition;
import dev.bowline.core.internal.log.OpenRequest;
import dev.bowline.core.internal.step.MachineState;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ExpiryTest {
    private static final String RENEWALS = """
            'until':'timestamp(start) + duration(string(n * step) + `h`)','expires_as':'due','collect':[
            {'as':'start','match_type':'start','field':'at','standing':true},
            {'as':'step','match_type':'start','field':'step','standing':true},
            {'as':'n','match_type':['start','%s'],'reduce':'count','standing':true}]""";

    private Bench bench;

    @AfterEach
    void replaysAlike() {
        bench.assertReplaysAlike();
    }

    @Test
    void anIdleClewExpiresAfterItsLatestFactAndSaysWhatItHeld() {
        bench = new Bench(
                knot("k", "'idle':'5m','expires_as':'silent','collect':[{'as':'last','match_type':'beat'}]", "false"));
        for (int n = 0; n < 3; n++) {
            assertThat(bench.fact("a", "beat", "{'n':" + n + "}")).containsExactly("timer.set k@1");
            assertThat(bench.advance(Duration.ofMinutes(4))).isEmpty();
        }
        assertThat(bench.reading().describe(5)).contains("[a] knot k has last and waits for its deadline");
        assertThat(bench.advance(Duration.ofMinutes(1))).containsExactly("timer.fired k@1", "knot.expired", "silent");
        assertThat(bench.last("silent")).isEqualTo(json("{'last':{'n':2}}"));
        assertThat(bench.reading().finished()).isTrue();
    }

    @Test
    void idleOutlastsAReadinessOnlyIfSomethingIsLeft() {
        bench = new Bench(
                knot("kept", "'idle':'5m','reset':'never','collect':[{'as':'it','match_type':'x'}]", "it != null"),
                knot("spent", "'idle':'5m','collect':[{'as':'it','match_type':'x'}]", "it != null"));
        assertThat(bench.fact("a", "x")).containsExactly("ready kept", "timer.set kept@2", "ready spent");
        assertThat(bench.advance(Duration.ofMinutes(5))).contains("knot.expired");
        assertThat(bench.stateOf("a").clews()).isEmpty();
    }

    @Test
    void untilFollowsTheSlots() {
        bench = new Bench(knot(
                "k",
                "'until':'plan.ends','collect':[{'as':'plan','match_type':'plan'},{'as':'x','match_type':'x'}]",
                "false"));
        assertThat(bench.fact("a", "x")).isEmpty();
        assertThat(bench.fact("a", "plan", "{'ends':'2030-01-02'}")).containsExactly("timer.set k@2");
        bench = bench.restored();
        assertThat(bench.fact("a", "x")).isEmpty();
        assertThat(bench.fact("a", "plan", "{'ends':'soon'}")).containsExactly("knot.failed");
        assertThat(bench.reading().describe(5)).contains("[a] knot k expires at 2030-01-02T00:00:00Z");
        assertThat(bench.fact("a", "plan", "{'ends':null}")).containsExactly("timer.cancelled k@2");
        bench.fact("a", "plan", "{'ends':'2030-01-03T00:00:00.0001Z'}");
        assertThat(bench.stateOf("a").timers().get(0).due()).hasToString("2030-01-03T00:00:00.001Z");
        assertThat(bench.advance(Duration.ofDays(1))).isEmpty();
        assertThat(bench.advance(Duration.ofDays(1))).contains("knot.expired");
    }

    @Test
    void timesInThePastFireAtOnceAndInTheirOrder() {
        bench = new Bench(knot("k", RENEWALS.formatted("due"), "false"));
        bench.fact("a", "start", "{'at':'2029-12-31T00:00:00Z','step':10}");
        assertThat(bench.all("due")).hasSize(2);
        bench.fact("b", "start", "{'at':'2030-01-01T00:00:00Z','step':9}");
        bench.advance(Duration.ofHours(20));
        assertThat(bench.all("due")).extracting(Tuple::key).containsExactly("a", "a", "a", "b", "a", "b");
    }

    @Test
    void aLoopOfDeadlinesInThePastIsHaltedAndItsKeyGoesOn() {
        bench = new Bench(knot("k", RENEWALS.formatted("due"), "false"));
        Limits limits = new Limits(10_000, 64, 100, 50, 100_000, 64 << 20, 20);
        bench.writer = new MachineState.Writer("epoch", List.of(), limits, 1000, 1_000_000, 64 << 20);
        bench.fact("a", "start", "{'at':'2029-12-31T00:00:00Z','step':0}");

        assertThat(bench.all("due")).hasSize(20);
        assertThat(bench.reading().failures()).singleElement().satisfies(failure -> {
            assertThat(failure.reason()).contains("knot k", "bowline.limits.chain-size");
            assertThat(failure.unhandled()).isTrue();
        });
        assertThat(bench.stateOf("a").timers()).isEmpty();
        assertThat(Bench.rows(bench.state)).noneMatch(row -> row.tag().equals("chain"));
        assertThat(bench.fact("a", "start", "{'at':'2031-01-01T00:00:00Z','step':0}"))
                .hasSize(1);
    }

    @Test
    void aDeadlineInThePastContinuesItsChainOfRequests() {
        bench = new Bench(
                knot("k", RENEWALS.formatted("charge.done"), "false"),
                knot("due", "due"),
                Bench.operator("charge", "'on':'due'"));
        bench.fact("a", "start", "{'at':'2029-12-31T00:00:00Z','step':0}");
        bench.serve("a", "charge#1", "{}");
        bench.serve("a", "charge#2", "{}");
        assertThat(bench.open("a", "charge#3").lineage().depth()).isEqualTo(3);
    }

    @Test
    void deadlinesThatSwampTheStateWithRequestsWaitForTheAnswers() {
        bench = new Bench(
                knot("k", "'idle':'1h','expires_as':'silent','collect':[{'as':'last','match_type':'beat'}]", "false"),
                knot("silent", "silent"),
                definition(
                        Kind.DESCRIPTOR_DEFINED,
                        "{'id':'page','operator':{'on':'silent','service':{'function':'f','each':'lists.range(20)','emit':{'writes':'x'}}}}"));
        IntStream.range(0, 30).forEach(n -> bench.fact("k" + n, "beat"));
        long limit = bench.state.footprint();
        bench.writer = new MachineState.Writer("epoch", List.of(), Bench.LIMITS, 1000, 1_000_000, limit);
        bench.advance(Duration.ofHours(2));
        assertThat(bench.all("silent")).hasSizeBetween(1, 5);

        for (List<OpenRequest> open = bench.openRequests(); !open.isEmpty(); open = bench.openRequests()) {
            assertThat(bench.state.footprint()).isLessThan(2 * limit);
            open.forEach(request -> bench.serve(request.key(), request.uid(), "{}"));
        }
        assertThat(bench.all("x")).hasSize(30);
    }

    private static Emission schedule(String key, String cron) {
        return definition(
                Kind.KNOT_DEFINED,
                "{'id':'cron:" + key + "','strategy':'cron','config':{'cron':'" + cron + "','key':'" + key
                        + "','writes':'night'}}");
    }

    private void assertScheduleSurvives() {
        assertThat(bench.restored().reading()).isEqualTo(bench.reading());
    }

    @Test
    void aScheduleFiresFromItsLoadAndOnceForAllThatItMissed() {
        bench = new Bench();
        bench.load(false, schedule("n", "0 2 * * *"));
        assertThat(bench.advance(Duration.ofHours(1))).isEmpty();
        assertThat(bench.advance(Duration.ofHours(1))).containsExactly("timer.fired", "night");
        assertThat(bench.last("night")).isEqualTo(json("{'due':'2030-01-01T02:00:00Z','missed':0}"));
        assertThat(bench.reading().finished()).isTrue();
        assertScheduleSurvives();

        bench.sleep(Duration.ofDays(3));
        assertThat(bench.load(false, schedule("n", "0 2 * * *"))).isEmpty();
        assertThat(bench.advance(Duration.ZERO)).containsExactly("timer.fired", "night");
        assertThat(bench.last("night")).isEqualTo(json("{'due':'2030-01-04T02:00:00Z','missed':2}"));
        assertThat(bench.stateOf("n").schedules().get(0).due()).hasToString("2030-01-05T02:00:00Z");

        bench.load(false);
        assertThat(bench.advance(Duration.ofDays(3))).isEmpty();
    }

    @Test
    void aScheduleRunsOnlyInThePartitionOfItsKey() {
        bench = new Bench();
        bench.writer = new MachineState.Writer(
                "epoch", List.of(), Bench.LIMITS, 1000, 1_000_000, 64 << 20, new Partition(1, 2));
        List<String> keys = List.of("a", "b", "c", "d", "e", "f");
        bench.load(false, keys.stream().map(key -> schedule(key, "0 2 * * *")).toArray(Emission[]::new));
        assertScheduleSurvives();
        bench.advance(Duration.ofDays(1));
        List<String> own = keys.stream().filter(new Partition(1, 2)::holds).toList();
        assertThat(own).isNotEmpty().hasSizeLessThan(keys.size());
        assertThat(bench.all("night")).extracting(Tuple::key).isEqualTo(own);
        bench.load(false);
    }
}
