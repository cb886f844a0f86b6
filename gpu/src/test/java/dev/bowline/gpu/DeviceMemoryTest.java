package dev.bowline.gpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.bowline.gpu.internal.run.Engine;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DeviceMemoryTest {
    private static final int GRID_BYTES = 4 * 64 * 64;

    private final WatchedDevice device = new WatchedDevice();
    private final Graph graph = new Graph();
    private final Field start = graph.grid(64, 64, RandomGraphs.cells(64 * 64, 1));

    @Test
    void aThousandTicksMoveNothingBetweenTheFirstUploadAndTheLastDownload() {
        Reagents state = new Reagents(start, graph.grayScottSeed(64, 64).v()).feedback();
        Reagents next = state.reactionDiffusionStep(1, 0.06, 0.062, Edge.WRAP);
        state.close(next);
        Job job = Job.of(next.v()).steps(1000);

        Result result = run(Way.TIER_2.settings(), job);

        assertThat(device.calls.stream().filter(call -> call.endsWith("load"))).containsExactly("upload", "download");
        assertThat(device.calls.stream().filter("copy"::equals))
                .as("only the two seeds are copied")
                .hasSize(2);
        assertThat(result.report())
                .extracting(Report::uploads, Report::downloads)
                .containsExactly(1, 1);
        assertThat(Oracles.largestDifference(
                        Oracles.rows(result.<Grid>get(next.v())),
                        Oracles.rows(Way.CPU.run(job).<Grid>get(next.v()))))
                .isLessThan(1e-3);
    }

    @Test
    void aChainOfFiftyOpsRunsInTheMemoryOfFourGrids() {
        Result result = run(Way.TIER_2.settings(), Job.of(chain()));

        assertThat(result.report().nodes()).hasSize(50).allMatch(Report.NodeRun::onDevice);
        assertThat(device.peakBytes).isEqualTo(result.report().peakBytes()).isLessThanOrEqualTo(4 * GRID_BYTES);
    }

    @Test
    void memoryIsReleasedOnSuccessFailureAndCancellation() {
        Field state = graph.feedback(start);
        state.close(state.invert());
        Job endless = Job.of(state).steps(Job.STEPS_MAX);
        AtomicBoolean cancelled = new AtomicBoolean();
        try (Engine engine = device.engine(Way.TIER_2.settings())) {
            WatchedDevice.run(engine, Job.of(state).steps(3).from(new State()));
            assertThat(device.held).isEmpty();

            assertThatThrownBy(() ->
                            WatchedDevice.run(engine, Job.of(start.times(1e38).times(1e38))))
                    .isInstanceOf(GraphException.class);
            assertThat(device.held).isEmpty();

            assertThatThrownBy(() ->
                            endless.runOn(engine, cancelled::get, fraction -> cancelled.set(!device.held.isEmpty())))
                    .isInstanceOf(CancellationException.class);
            assertThat(device.held).isEmpty();
        }
    }

    @Test
    void aGraphThatCannotFitRunsOnTheCpuUnderAuto() {
        Field end = chain().gaussianBlur(1024, 1).gaussianBlur(1024, 1).gaussianBlur(1024, 1); // Worth a GPU.

        Result result =
                run(Way.TIER_2.settings().withDevice(DeviceChoice.AUTO).withDeviceBytesMax(GRID_BYTES), Job.of(end));

        assertThat(result.<Grid>get(end)).isEqualTo(Way.CPU.pull(end));
        assertThat(result.report().device()).isEqualTo("cpu");
        assertThat(result.report().fallbacks()).hasSize(53);
        assertThat(result.report().summary()).contains("fell back to the CPU: the graph needs ");
        assertThat(device.calls).doesNotContain("allocate");
    }

    @ParameterizedTest
    @CsvSource({"GPU, 2", "OPENCL, 2", "OPENCL, 1"})
    void otherwiseItIsRefusedBeforeItAllocatesWithTheSizeItNeeds(DeviceChoice choice, int tier) {
        GraphSettings settings =
                Way.TIER_2.settings().withDevice(choice).withTier(tier).withDeviceBytesMax(GRID_BYTES);

        assertThatThrownBy(() -> run(settings, Job.of(start.invert())))
                .isInstanceOf(GraphException.class)
                .hasMessageStartingWith("the graph needs 32.0 KiB on ")
                .hasMessageEndingWith("where it may use 16.0 KiB");
        assertThat(device.calls).doesNotContain("allocate", "execute");
    }

    @Test
    void theCacheStaysWithinItsBoundAndGivesWayToAGraphThatNeedsTheRoom() {
        GraphSettings settings =
                Way.TIER_2.settings().withCacheBytes(3 * GRID_BYTES).withDeviceBytesMax(6 * GRID_BYTES);
        try (Engine engine = device.engine(settings)) {
            for (int factor = 2; factor < 9; factor++) {
                WatchedDevice.run(engine, Job.of(start.times(factor)));
            }
            assertThat(device.heldBytes()).isEqualTo(3 * GRID_BYTES);

            Field wide = start.invert()
                    .plus(start.laplacian().plus(start.gradientMagnitude().plus(start.times(9))));
            assertThat(WatchedDevice.run(engine, Job.of(wide)).report().fallbacks())
                    .isEmpty();
            assertThat(device.peakBytes).isLessThanOrEqualTo(6 * GRID_BYTES);
            WatchedDevice.run(engine, Job.of(start.times(2)));
        }
        assertThat(device.held).isEmpty();
    }

    @Test
    void anArrayThatIsLargerThanThePinnedMemoryComesBackWhole() {
        Field large = graph.grid(3001, 3203, RandomGraphs.cells(3001 * 3203, 2)).invert();

        assertThat(Way.TIER_2.<Grid>pull(large)).isEqualTo(Way.CPU.pull(large));
    }

    @Test
    void theJvmStillTrapsDivisionByZeroOnceOpenClIsLoaded() {
        int zero = Way.TIER_2.<Grid>pull(start.invert()).width() - 64;

        assertThatThrownBy(() -> Integer.valueOf(1 / zero)).isInstanceOf(ArithmeticException.class);
    }

    private Field chain() {
        Field field = start;
        for (int i = 0; i < 10; i++) {
            field = field.gaussianBlur(2, 1)
                    .laplacian()
                    .getisOrd(1)
                    .softThreshold(0, 1)
                    .invert();
        }
        return field;
    }

    private Result run(GraphSettings settings, Job job) {
        try (Engine engine = device.engine(settings)) {
            return WatchedDevice.run(engine, job);
        }
    }
}
