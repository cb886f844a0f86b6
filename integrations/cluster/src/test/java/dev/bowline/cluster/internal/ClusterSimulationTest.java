package dev.bowline.cluster.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/**
 * Runs {@link ClusterSimulation}s: {@code -Dbowline.seeds} of them, from {@code -Dbowline.first-seed}. A seed fixes the settings,
 * the input, the faults and the order of all tasks, so a failure recurs with its seed alone.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ClusterSimulationTest {
    private static final long FIRST = Long.getLong("bowline.first-seed", 0);
    private static final boolean THOROUGH = Boolean.getBoolean("bowline.thorough");
    private static final long SEEDS = Long.getLong("bowline.seeds", THOROUGH ? 8 : 1);

    /** More seeds than were asked for are run, up to this many, until all of {@link #WANTED} have occurred. */
    private static final long SEEDS_TO_SEE_ALL = 60;

    private static final List<String> COMMON = List.of("move", "Receipt", "quiescence", "forwarded hop.4");

    private static final List<String> ALL = Stream.of(
                    List.of("call lost", "call repeated", "call overtaken", "call cut off"),
                    List.of("answer lost", "answer repeated", "answer overtaken", "answer cut off"),
                    List.of("status lost", "status repeated", "status overtaken", "status cut off"),
                    List.of("echo", "move", "kill", "leave", "two owners"),
                    List.of("WRITE_LOST", "WRITE_LANDED", "disk out", "write hung", "snapshot"),
                    List.of("Receipt", "Refused", "Unknown", "Overloaded by state", "quiescence"),
                    List.of("reader repeated", "batch lost", "batch landed"),
                    List.of("Respond", "Cancel", "Retry", "Forget", "forgotten with requests"),
                    List.of("trim", "trim killed early", "trim killed late", "deploy", "renamed", "retest"),
                    List.of("forwarded hop.1", "forwarded hop.2", "forwarded hop.4", "forwarded decided"),
                    List.of(
                            "forwarded hop.booked",
                            "forwarded hop.priced",
                            "forwarded hop.withdrawn",
                            "forwarded heard"),
                    List.of("until in the past", "until in the future", "each", "cancel_on", "fails_as", "cron"),
                    List.of("delayed fact won", "delayed forwarded fact won", "late fact lost"))
            .flatMap(List::stream)
            .toList();

    private static final List<String> WANTED = THOROUGH ? ALL : COMMON;

    private final Map<String, Long> seen = new TreeMap<>();

    /** The runs that both tests need. */
    private final Map<Long, ClusterSimulation.Trace> firstRuns = new TreeMap<>();

    @Test
    void noTroubleLosesRepeatsOrReordersAFactOrDecidesADeadline() {
        long passed = 0;
        try {
            for (;
                    passed < SEEDS
                            || (passed < SEEDS_TO_SEE_ALL && !seen.keySet().containsAll(WANTED));
                    passed++) {
                firstRun(FIRST + passed);
            }
        } finally {
            System.out.println(passed + " seeds passed, with " + seen);
        }

        assertThat(seen.keySet()).containsAll(WANTED);
    }

    @Test
    void aSeedGivesTheSameRunEveryTimeAndNoOtherSeedGivesIt() {
        List<ClusterSimulation.Trace> first = LongStream.range(0, THOROUGH ? 2 : 1)
                .mapToObj(seed -> firstRun(FIRST + seed))
                .toList();

        for (int seed = first.size() - 1; seed >= 0; seed--) {
            assertThat(run(FIRST + seed)).as("seed %d again", FIRST + seed).isEqualTo(first.get(seed));
        }
        assertThat(first).extracting(ClusterSimulation.Trace::journals).doesNotHaveDuplicates();
        assertThat(first).extracting(ClusterSimulation.Trace::replies).doesNotHaveDuplicates();
    }

    private ClusterSimulation.Trace firstRun(long seed) {
        return seed < FIRST + 2 ? firstRuns.computeIfAbsent(seed, this::run) : run(seed);
    }

    private ClusterSimulation.Trace run(long seed) {
        ClusterSimulation simulation = new ClusterSimulation(seed, event -> seen.merge(event, 1L, Long::sum));
        try {
            return simulation.run();
        } catch (RuntimeException | AssertionError e) {
            throw new AssertionError("seed " + seed + " failed, with\n" + simulation, e);
        }
    }
}
