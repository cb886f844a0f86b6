package dev.bowline.gpu;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Some hundreds of runs, which take too long for every build. */
class RandomGraphIT {
    @Test
    void onADeviceFusedGraphsEqualUnfusedOnesAndTierOne() {
        int leaps = 0;
        for (int seed = 100; seed < 110; seed++) {
            leaps += RandomGraphTest.assertFusingChangesNoBit(Way.TIER_2, seed) ? 1 : 0;
            RandomGraphTest.assertTiersAgree(RandomGraphs.simulation(seed, false));
            RandomGraphTest.assertTiersAgree(RandomGraphs.job(seed).steps(4).from(new State()));
        }
        assertThat(leaps).isGreaterThan(2);
    }

    @ParameterizedTest
    @EnumSource(names = {"CPU", "TIER_2"})
    void aRunThatIsCutUpAndSavedEndsWhereAWholeOneDoes(Way way) {
        // A device builds new kernels for each graph.
        for (int seed = 100; seed < (way == Way.CPU ? 160 : 110); seed++) {
            Job job = RandomGraphs.job(seed);
            Result whole = way.run(job.steps(6).from(new State()));

            Result part = way.run(job.from(new State()));
            part = way.run(job.steps(3).from(State.restore(part.state().save())));
            part = way.run(job.steps(2).from(part.state()));

            assertThat(part.values()).as("seed %d", seed).isEqualTo(whole.values());
            assertThat(part.state().save())
                    .as("seed %d", seed)
                    .isEqualTo(whole.state().save());
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"CPU", "TIER_2"})
    void aCacheThatIsForeverEvictingChangesNoResult(Way way) {
        int runs = way == Way.CPU ? 90 : 24;
        int hits = 0;
        try (GraphExecutor cached = GraphExecutor.start(way.settings().withCacheBytes(12_000))) {
            for (int i = 0; i < runs; i++) {
                Job job = RandomGraphs.job(i / 3).steps(1 + i % 2);
                Result result = cached.run(job);
                assertThat(result.values())
                        .as("run %d", i)
                        .isEqualTo(way.run(job).values());
                hits += result.report().cached().size();
            }
        }
        assertThat(hits).isGreaterThan(runs / 3);
    }
}
