package dev.bowline.actors;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/**
 * Runs {@link Simulation}s: {@code -Dbowline.seeds} of them, from {@code -Dbowline.first-seed}. A seed fixes the programme, the
 * input, the faults and the order of all tasks, so a failure recurs with its seed alone.
 */
class SimulationTest {
    private static final long FIRST = Long.getLong("bowline.first-seed", 0);
    private static final boolean THOROUGH = Boolean.getBoolean("bowline.thorough");
    private static final long SEEDS = Long.getLong("bowline.seeds", THOROUGH ? 300 : 20);
    private static final int AT_ONCE = Math.min(4, Runtime.getRuntime().availableProcessors());

    private final Map<String, Long> seen = new ConcurrentHashMap<>();
    private final AtomicLong begun = new AtomicLong();
    private final AtomicLong passed = new AtomicLong();

    @Test
    void nothingAcknowledgedIsLostAndNothingIsSentTwiceInSilence() throws Exception {
        ExecutorService threads = Executors.newFixedThreadPool(AT_ONCE);
        try {
            List<Callable<Object>> workers = Collections.nCopies(AT_ONCE, Executors.callable(this::work));
            for (Future<Object> worker : threads.invokeAll(workers)) {
                worker.get();
            }
        } finally {
            threads.shutdown();
            System.out.println(passed + " seeds passed, with " + new TreeMap<>(seen));
        }

        assertThat(seen)
                .containsKeys(
                        "kill",
                        "stop",
                        "unknown fate",
                        "answer checked",
                        "trim",
                        "renamed",
                        "bind.out",
                        "service.failed");
        if (THOROUGH) {
            assertAllWasSeen();
        }
    }

    private void assertAllWasSeen() {
        assertThat(seen)
                .containsKeys("WRITE_LOST", "WRITE_LANDED", "READ", "SNAPSHOT_LOST", "SNAPSHOT_DAMAGED", "unknown fate")
                .containsKeys("kill", "stop", "start from a snapshot")
                .containsKeys("failed write with submissions behind it", "kill with three submissions under way")
                .containsKeys("no answer", "late answer", "repeated answer")
                .containsKeys("timeout", "interrupted", "error", "invalid", "cancelled")
                .containsKeys("membrane.redelivered", "membrane.retry", "membrane.dismissed")
                .containsKeys("inference.response", "knot.expired")
                .containsKeys("answer checked", "gauges checked", "gauges checked with failures")
                .containsKeys("cancel_on as it is made")
                .containsKeys("bind.out", "bind.seeded", "bind.rejected", "in.end")
                .containsKeys(
                        "when", "data", "demands with no service", "gates with no service", "once with no service")
                .containsKeys("match list", "value", "standing", "unique_by", "within", "by")
                .containsKeys("idle moved", "until moved", "until in the past", "until in the future", "expires_as")
                .containsKeys("cron", "cron missed", "serial", "cancel_on", "fails_as")
                .containsKeys("each", "each of none", "each with failures")
                .containsKeys("trim", "trim killed early", "trim killed late", "commit during a trim", "kept request")
                .containsKeys("forgotten with requests", "key open again", "once lapsed", "unique_by lapsed")
                .containsKeys("load refused", "renamed", "short form", "long form", "going back", "ready on retest");
    }

    @Test
    void aSeedGivesTheSameRunEveryTimeAndNoOtherSeedGivesIt() {
        List<Simulation.Trace> first = LongStream.range(0, THOROUGH ? 20 : 2)
                .mapToObj(seed -> run(FIRST + seed))
                .toList();

        for (int seed = first.size() - 1; seed >= 0; seed--) {
            assertThat(run(FIRST + seed)).as("seed %d again", FIRST + seed).isEqualTo(first.get(seed));
        }
        assertThat(first).extracting(Simulation.Trace::journal).doesNotHaveDuplicates();
        assertThat(first).extracting(Simulation.Trace::replies).doesNotHaveDuplicates();
        assertThat(first.stream().map(Simulation.Trace::sends).filter(sends -> !sends.isEmpty()))
                .hasSizeGreaterThan(1)
                .doesNotHaveDuplicates();
    }

    private void work() {
        for (long next = begun.getAndIncrement(); next < SEEDS; next = begun.getAndIncrement()) {
            run(FIRST + next);
            if (passed.incrementAndGet() % 500 == 0) {
                System.out.println(passed + " seeds passed");
            }
        }
    }

    private Simulation.Trace run(long seed) {
        Simulation simulation = new Simulation(seed, event -> seen.merge(event, 1L, Long::sum));
        try {
            return simulation.run();
        } catch (RuntimeException | AssertionError e) {
            begun.set(SEEDS);
            throw new AssertionError("seed " + seed + " failed, on\n" + simulation, e);
        }
    }
}
