package dev.bowline.gpu;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.gpu.example.Dilate;
import dev.bowline.gpu.internal.run.Engine;
import dev.bowline.gpu.op.Registry;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Which jobs {@code auto} keeps from the GPU. */
class SmallJobTest {
    private final Graph graph = new Graph(Registry.standard().with(new Dilate()));
    private final Field grid = graph.grid(100, 100, RandomGraphs.cells(100 * 100, 1));

    @Test
    void aSmallJobRunsOnTheCpuWithNoFallbackAndDoesNotLookForDevices() {
        Job job = Job.of(points(600).splatDensity(80, 50, 10).getisOrd(2).peak());

        assertThat(looksForDevices(job)).isFalse();
        try (Engine engine = new WatchedDevice().engine(GraphSettings.defaults())) {
            Result result = WatchedDevice.run(engine, job);
            assertThat(result.report().device()).isEqualTo("cpu");
            assertThat(result.report().fallbacks()).isEmpty();
            assertThat(result.values()).isEqualTo(Way.CPU.run(job).values());
        }
    }

    @Test
    void whatMakesAnOpCostlyCounts() {
        Reagents seed = graph.grayScottSeed(100, 100);

        tipsOver(sigma -> Job.of(points(2000).splatDensity(100, 100, sigma)), 1, 1000);
        tipsOver(radius -> Job.of(grid.boxSum(radius)), 2, 1024);
        tipsOver(count -> Job.of(points(count).fuzzyAdjacency(1, 3)), 100, 1100);
        tipsOver(k -> Job.of(points(1000).kthNeighborDistance(k)), 1, 128);
        tipsOver(
                steps -> Job.of(seed.reactionDiffusionStep(steps, 0.06, 0.062, Edge.WRAP)
                        .v()),
                20,
                1200);
    }

    @Test
    void ticksCountOnlyForWhatChangesWithThem() {
        Field state = graph.feedback(grid);
        state.close(state.invert());

        tipsOver(ticks -> Job.of(state).steps(ticks), 10, 1200);
        assertThat(looksForDevices(Job.of(grid.invert()).steps(1200))).isFalse();
    }

    @Test
    void aUsersKernelAlwaysGoesToTheGpu() {
        assertThat(looksForDevices(Job.of(graph.op1("dilate", Map.of("grid", grid), Map.of("radius", 1)))))
                .isTrue();
    }

    @Test
    void smallJobsAndOthersDoNotBorrowEachOthersValues() {
        Field shared = grid.invert();
        Job small = Job.of(shared.invert());
        Job large = Job.of(shared.boxSum(1024));

        for (List<Job> order : List.of(List.of(small, large), List.of(large, small))) {
            try (Engine engine =
                    new WatchedDevice().engine(GraphSettings.defaults().withCacheBytes(1 << 20))) {
                for (boolean again : List.of(false, true)) {
                    for (Job job : order) {
                        Report report = WatchedDevice.run(engine, job).report();
                        assertThat(report.tier()).isEqualTo(job.equals(small) ? 0 : 2);
                        assertThat(report.cached()).hasSize(again ? 1 : 0);
                    }
                }
            }
        }
    }

    private Field points(int count) {
        return graph.points(
                IntStream.range(0, count).asDoubleStream().toArray(),
                IntStream.range(0, count).mapToDouble(i -> i * 37 % count).toArray());
    }

    private static void tipsOver(IntFunction<Job> job, int small, int large) {
        assertThat(looksForDevices(job.apply(small))).as("at %d", small).isFalse();
        assertThat(looksForDevices(job.apply(large))).as("at %d", large).isTrue();
    }

    private static boolean looksForDevices(Job job) {
        AtomicBoolean looked = new AtomicBoolean();
        try (Engine engine = new Engine(
                GraphSettings.defaults(),
                () -> {
                    looked.set(true);
                    return List.of();
                },
                info -> null)) {
            WatchedDevice.run(engine, job);
        }
        return looked.get();
    }
}
