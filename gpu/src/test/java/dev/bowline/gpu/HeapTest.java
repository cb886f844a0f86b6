package dev.bowline.gpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonNumber;
import dev.bowline.gpu.internal.run.Engine;
import java.util.Collections;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A run that does not fit its share of the heap is refused by the name of a node. */
class HeapTest {
    private static final int LIMIT = 1 << 20;

    private final Graph graph = new Graph();

    @ParameterizedTest
    @EnumSource
    void valuesThatDoNotFitAreRefused(Way way) {
        assertRefused(way, Job.of(graph.grayScottSeed(2048, 2048).u()), "grayScottSeed1");
    }

    @Test
    void whatStaysOnTheDeviceTakesNoHeap() {
        Job job = Job.of(graph.grayScottSeed(600, 600).u().statistics());

        assertThat(run(Way.TIER_2, job).report().fallbacks()).isEmpty();
        assertRefused(Way.CPU, job, "grayScottSeed1");
    }

    @Test
    void aDelayCountsAValueForEachTickThatItHolds() {
        Field late = graph.delay(graph.grayScottSeed(100, 100).u(), 100);
        late.close(late.invert());

        assertThat(run(Way.CPU, Job.of(late).steps(5)).report().ticks()).isEqualTo(5);
        assertRefused(Way.CPU, Job.of(late).steps(100), "delay1");
    }

    @Test
    void thePlanItselfIsCounted() {
        Reagents seed = graph.grayScottSeed(1, 1);
        Field late = graph.delay(seed.u(), 1024);

        assertRefused(Way.CPU, Job.of(late), "delay1");
        assertRefused(
                Way.TIER_2,
                Job.of(seed.reactionDiffusionStep(10_000, 0.06, 0.062, Edge.WRAP)
                        .u()),
                "reactionDiffusionStep1");
    }

    @Test
    void scratchIsCountedWhileItsOpRuns() {
        Field points = graph.points(new double[30_000], new double[30_000]);
        Field few = graph.points(new double[20_000], new double[20_000]);

        assertRefused(Way.CPU, Job.of(points.kthNeighborDistance(1)), "kthNeighborDistance1");
        assertRefused(Way.TIER_1, Job.of(points.kthNeighborDistance(1)), "kthNeighborDistance2");
        assertRefused(Way.CPU, Job.of(points.splatDensity(2, 2, 1)), "splatDensity1");
        assertRefused(
                Way.CPU,
                Job.of(graph.matrix(320, 320, new float[320 * 320]).vietorisRipsPersistence()),
                "vietorisRipsPersistence1");
        assertThat(run(Way.CPU, Job.of(few.kthNeighborDistance(1), few.kthNeighborDistance(2)))
                        .values())
                .hasSize(2);
    }

    @Test
    void oneRowThatIsListedManyTimesIsRefusedBeforeItIsCopied() {
        JsonArray row = JsonArray.copyOf(Collections.nCopies(50_000, JsonNumber.of(1)));
        JsonArray rows = JsonArray.copyOf(Collections.nCopies(50_000, row));

        assertThatThrownBy(() -> ValueJson.read(rows, Kind.MATRIX, DType.F32, null))
                .hasMessageStartingWith("50000 rows of 50000 numbers are more than");
    }

    @Test
    void theCacheGivesWayToARun() {
        Field grid = graph.grid(250, 250, new float[250 * 250]);

        try (Engine engine = engine(Way.CPU.settings().withCacheBytes(1L << 40))) {
            assertThat(Stream.of(1, 1, 2, 3, 4, 4, 1)
                            .map(factor -> WatchedDevice.run(engine, Job.of(grid.times(factor)))
                                    .report()
                                    .cached()
                                    .size()))
                    .containsExactly(0, 1, 0, 0, 0, 1, 0);
            Field chain = grid.invert().invert().invert().invert().invert();
            assertThat(WatchedDevice.run(engine, Job.of(chain)).<Grid>get(chain).get(0, 0))
                    .isEqualTo(1);
        }
    }

    @Test
    void largeRunsOfDifferentExecutorsTakeTurnsAndSmallOnesDoNotWait() {
        Job large = Job.of(graph.grayScottSeed(200, 200).u());
        AtomicInteger frames = new AtomicInteger();

        run(Way.CPU, large.frames(1, (tick, sinks) -> {
            frames.incrementAndGet();
            try (Engine other = engine(Way.CPU.settings())) {
                AtomicInteger asked = new AtomicInteger();
                AtomicInteger progress = new AtomicInteger();
                assertThatThrownBy(() -> large.runOn(
                                other, () -> asked.incrementAndGet() > 3, done -> progress.incrementAndGet()))
                        .isInstanceOf(CancellationException.class);
                assertThat(progress).hasValue(0);
                assertThat(WatchedDevice.run(
                                        other, Job.of(graph.grayScottSeed(2, 2).u()))
                                .values())
                        .hasSize(1);
            }
        }));

        assertThat(frames).hasValue(1);
        assertThat(run(Way.CPU, large).values()).hasSize(1);
    }

    @Test
    void aRunMayBorrowItsWorkingSpaceButNotRoomForItsResults() {
        Job both = Job.of(graph.grayScottSeed(600, 600).u());
        assertThatThrownBy(() -> run(Way.CPU, both)).hasMessageContaining("but may use 1.0 MiB");

        try (Engine lent = engine(Way.CPU.settings().withLoan(() -> 3 * LIMIT))) {
            Result result = WatchedDevice.run(lent, both);

            GraphController.requireRoomToStore(result, 2 * LIMIT);
            assertThatThrownBy(() -> GraphController.requireRoomToStore(result, LIMIT))
                    .hasMessageStartingWith("its results and state take 1.4 MiB of heap, but may use 1.0 MiB");
        }
    }

    private static void assertRefused(Way way, Job job, String node) {
        way.requireDevice();
        assertThatThrownBy(() -> run(way, job))
                .isInstanceOf(GraphException.class)
                .hasMessageStartingWith("node '" + node + "': with it the run needs ")
                .hasMessageContaining("but may use 1.0 MiB");
    }

    private static Result run(Way way, Job job) {
        try (Engine engine = engine(way.settings())) {
            return WatchedDevice.run(engine, job);
        }
    }

    private static Engine engine(GraphSettings settings) {
        return new Engine(settings.withHeapBytesMax(LIMIT), new AtomicLong());
    }
}
