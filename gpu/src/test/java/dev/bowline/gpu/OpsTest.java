package dev.bowline.gpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;
import static org.assertj.core.api.Assertions.within;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** The ops and the odd inputs that the oracles leave out. */
class OpsTest {
    @ParameterizedTest
    @EnumSource
    void aLaplacianMayWrapAtTheEdges(Way way) {
        Field grid = new Graph().grid(3, 3, new float[] {1, 0, 0, 0, 0, 0, 0, 0, 0});

        assertThat(way.<Grid>pull(grid.laplacian(Edge.WRAP)).toArray()).containsExactly(-4, 1, 1, 1, 0, 0, 1, 0, 0);
    }

    private static final float[] CELLS = {1, 4, 9, 2, 0, 7};

    private final Graph graph = new Graph();

    @ParameterizedTest
    @EnumSource
    void arithmeticWorksCellByCell(Way way) {
        Field a = graph.matrix(1, 3, new float[] {1, -2, 0.25f});
        Field b = graph.matrix(1, 3, new float[] {4, -3, 0.5f});

        Result result = way.run(Job.of(a.plus(b), a.minus(b), a.times(b), a.min(b), a.max(b), a.times(-2), a.invert()));

        assertThat(result.values().values().stream().map(value -> ((Matrix) value).toArray()))
                .containsExactly(
                        new float[] {5, -5, 0.75f},
                        new float[] {-3, 1, -0.25f},
                        new float[] {4, 6, 0.125f},
                        new float[] {1, -3, 0.25f},
                        new float[] {4, -2, 0.5f},
                        new float[] {-2, 4, -0.5f},
                        new float[] {0, 3, 0.75f});
    }

    /** From ndimage.laplace, and the hypot of ndimage.correlate1d with [-0.5, 0, 0.5], both in mode nearest. */
    @ParameterizedTest
    @EnumSource
    void derivativesFollowScipy(Way way) {
        Field grid = graph.grid(3, 2, CELLS);

        assertThat(way.<Grid>pull(grid.laplacian()).toArray()).containsExactly(4, -2, -7, -3, 13, -5);
        assertThat(way.<Grid>pull(grid.gradientMagnitude()).toArray())
                .containsExactly(
                        new float[] {1.5811388f, 4.472136f, 2.6925824f, 1.118034f, 3.2015622f, 3.640055f},
                        within(1e-6f));
    }

    /** From numpy.histogram. */
    @ParameterizedTest
    @EnumSource
    void histogramsFollowNumpy(Way way) {
        Field grid = graph.grid(3, 2, CELLS);
        Field constant = graph.grid(2, 1, new float[] {5, 5});

        Result result = way.run(Job.of(grid.histogram(3), grid.histogram(3, 1, 4), constant.histogram(2)));

        assertThat(result.values().values().stream().map(Oracles::rows))
                .containsExactly(
                        new double[][] {{0, 3, 3}, {3, 6, 1}, {6, 9, 2}},
                        new double[][] {{1, 2, 1}, {2, 3, 1}, {3, 4, 1}},
                        new double[][] {{4.5, 5, 0}, {5, 5.5, 2}});
    }

    /** From numpy.histogram, of float32. */
    @ParameterizedTest
    @EnumSource
    void aCellOnAnEdgeIsInTheBinThatStartsThere(Way way) {
        Field tenths = graph.grid(5, 1, new float[] {0.7f, 0.8f, 0.9f, 1, 1.1f});
        Field signed = graph.grid(5, 1, new float[] {-1, -0.2f, 0, 0.6f, 1});

        assertThat(counts(way, tenths.histogram(4, 0.7, 1.1))).containsExactly(1, 1, 1, 2);
        assertThat(counts(way, signed.histogram(10, -1, 1))).containsExactly(1, 0, 0, 0, 1, 1, 0, 0, 1, 1);
        assertThat(counts(way, graph.grid(4, 1, new float[] {0, 0.7f, 0.9f, 2}).histogram(20)))
                .containsExactly(1, 0, 0, 0, 0, 0, 0, 1, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1);
        assertThat(way.<Table>pull(tenths.histogram(4, 0.7, 1.1)).column("low")).startsWith(0.7);
    }

    @ParameterizedTest
    @EnumSource
    void binsFinerOrWiderThanFloatsLoseNoCell(Way way) {
        assertThat(counts(way, graph.grid(2, 1, new float[] {1e10f, 1e10f}).histogram(3)))
                .containsExactly(0, 2, 0);
        assertThat(counts(way, graph.grid(3, 1, new float[] {-3e38f, 1, 3e38f}).histogram(3)))
                .containsExactly(1, 1, 1);
        assertThat(counts(way, graph.grid(1, 1, new float[] {1}).histogram(5, 1, 1 + 1e-12)))
                .containsExactly(0, 0, 0, 0, 1);
    }

    private static double[] counts(Way way, Field histogram) {
        return way.<Table>pull(histogram).column("count");
    }

    @ParameterizedTest
    @EnumSource
    void aClusterGivesTheSameNumbersHoweverFarAwayTheOtherPointsLie(Way way) {
        for (double far : new double[] {5e5, 1e12}) {
            // In 4096ths, which a double holds exactly even that far out.
            double[] xs =
                    new Random(1).ints(50, 0, 4096).mapToDouble(i -> i / 4096.0).toArray();
            double[] ys =
                    new Random(2).ints(50, 0, 4096).mapToDouble(i -> i / 4096.0).toArray();
            List<Value> alone = measure(way, Arrays.copyOf(xs, 20), Arrays.copyOf(ys, 20), 0);
            for (int i = 0; i < 20; i++) {
                xs[i] += far;
                ys[i] += far;
            }
            List<Value> apart = measure(way, xs, ys, far);

            assertThat(Points.of(xs, ys).x(0)).isEqualTo(xs[0]);
            for (int i = 0; i < alone.size(); i++) {
                Shape shape = alone.get(i).shape();
                double[][] corner = Arrays.stream(Oracles.rows(apart.get(i)), 0, shape.rows())
                        .map(row -> Arrays.copyOf(row, shape.columns()))
                        .toArray(double[][]::new);
                assertThat(Oracles.largestDifference(corner, Oracles.rows(alone.get(i))))
                        .as("%s at %s", shape, far)
                        .isLessThan(1e-6);
            }
        }
    }

    private List<Value> measure(Way way, double[] xs, double[] ys, double corner) {
        Field points = graph.points(xs, ys);
        Field rho = points.kthNeighborDistance(2);
        Box box = new Box(corner, corner, corner + 1, corner + 1);
        Job job = Job.of(
                rho,
                points.fuzzyAdjacency(0.1, 3),
                points.fuzzyAdjacencyAdaptive(rho, 1),
                points.splatDensity(10, 10, 0.1, box),
                points.splatDensity(10, 10, 0.02, box));
        return List.copyOf(way.run(job).values().values());
    }

    @ParameterizedTest
    @EnumSource
    void pairsOnTheCutOffAllBelongTogether(Way way) {
        double[] xs = IntStream.range(0, 30).mapToDouble(i -> 1000 + i * 0.3).toArray();

        Matrix membership = way.pull(graph.points(xs, new double[30]).fuzzyAdjacency(0.1, 3));

        assertThat(IntStream.range(1, 30).mapToDouble(i -> membership.get(i, i - 1)))
                .allSatisfy(entry -> assertThat(entry).isCloseTo(Math.exp(-4.5), within(1e-7)));
    }

    @ParameterizedTest
    @EnumSource
    void aLargeMeanDoesNotSwampASmallVariance(Way way) {
        float[] cells = new float[701 * 503];
        float[] raised = new float[cells.length];
        for (int i = 0; i < cells.length; i++) {
            cells[i] = i % 7 - 3 + (i % 1000 == 999 ? 4 : 0);
            raised[i] = cells[i] + 8_000_000;
        }
        double mean = IntStream.range(0, cells.length)
                .mapToDouble(i -> cells[i])
                .average()
                .orElseThrow();
        double variance = IntStream.range(0, cells.length)
                .mapToDouble(i -> Math.pow(cells[i] - mean, 2))
                .average()
                .orElseThrow();
        Field grid = graph.grid(701, 503, raised);

        Scalars statistics = way.pull(grid.statistics());

        assertThat(statistics.toMap())
                .containsEntry("count", 701.0 * 503)
                .containsEntry("min", 7_999_997.0)
                .containsEntry("max", 8_000_007.0);
        assertThat(statistics.get("mean")).isCloseTo(8_000_000 + mean, within(1e-8));
        assertThat(statistics.get("sum")).isCloseTo(cells.length * (8_000_000 + mean), within(0.01));
        assertThat(statistics.get("std")).isCloseTo(Math.sqrt(variance), within(1e-9));
        assertThat(difference(
                        way.pull(grid.getisOrd(2)),
                        Way.CPU.pull(graph.grid(701, 503, cells).getisOrd(2))))
                .isLessThan(1e-4);
        assertThat(way.<Scalars>pull(grid.peak()).toMap())
                .as("the first of equal peaks, at index 999 + 1000·k with index % 7 = 6")
                .containsExactly(entry("value", 8_000_007.0), entry("x", 6999 % 701 + 0.5), entry("y", 503 - 9.5));
    }

    @ParameterizedTest
    @EnumSource
    void theSeedIsASquareInTheMiddle(Way way) {
        Reagents seed = graph.grayScottSeed(48, 32);

        Result result = way.run(Job.of(seed.u(), seed.v()));

        for (int cell = 0; cell < 48 * 32; cell++) {
            boolean inside = Math.abs(cell % 48 - 24) <= 3 && Math.abs(cell / 48 - 16) <= 3;
            assertThat(result.<Grid>get(seed.u()).get(cell / 48, cell % 48)).isEqualTo(inside ? 0.5 : 1);
            assertThat(result.<Grid>get(seed.v()).get(cell / 48, cell % 48)).isEqualTo(inside ? 0.25 : 0);
        }
    }

    @ParameterizedTest
    @EnumSource
    void noPointsAndOnePointGiveDefinedResults(Way way) {
        Field none = graph.points(new double[0], new double[0]).splatDensity(4, 4, 2);
        Field one = graph.points(new double[] {5e6}, new double[] {-3}).splatDensity(3, 3, 1);

        assertThat(way.<Grid>pull(none)).isEqualTo(Grid.of(4, 4, new float[16]).in(new Box(0, 0, 1, 1)));
        Scalars peak = way.pull(one.peak());
        assertThat(new double[] {peak.get("value"), peak.get("x"), peak.get("y")})
                .containsExactly(new double[] {1, 5e6, -3}, within(1e-6));
    }

    @ParameterizedTest
    @EnumSource
    void aConstantGridAndAWindowThatCoversAllHaveNoHotspot(Way way) {
        float[] cells = new float[35];
        Arrays.fill(cells, 0.1f);

        assertThat(way.<Grid>pull(graph.grid(7, 5, cells).getisOrd(1)).toArray())
                .containsOnly(0);
        assertThat(way.<Grid>pull(graph.grid(3, 2, CELLS).getisOrd(2)).toArray())
                .containsOnly(0);
    }

    @ParameterizedTest
    @CsvSource({"1, 1", "1, 131", "131, 1", "37, 11", "257, 3"})
    void kernelsAgreeWithTheCpuOnThinGridsAndSizesThatDivideByNothing(int width, int height) {
        Field grid = graph.grid(width, height, RandomGraphs.cells(width * height, width));
        Reagents reacted = new Reagents(grid, graph.grayScottSeed(width, height).v())
                .reactionDiffusionStep(3, 0.06, 0.062, Edge.WRAP);
        Random random = new Random(height);
        Field points =
                graph.points(random.doubles(333).toArray(), random.doubles(333).toArray());
        Job job = Job.of(
                grid.boxSum(3),
                grid.gaussianBlur(40, 0),
                grid.getisOrd(2),
                grid.getisOrd(2, Edge.CLAMP),
                grid.laplacian(),
                grid.gradientMagnitude(),
                grid.threshold(0.5),
                grid.histogram(7),
                grid.statistics(),
                grid.peak(),
                reacted.u(),
                reacted.v(),
                points.splatDensity(width, height, 0.03),
                points.splatDensity(width, height, 0.002, new Box(0.2, 0.2, 0.6, 0.6)),
                points.splatDensity(width, height, 0.1, new Box(1.2, 0.5, 1.201, 0.501)));

        Result cpu = Way.CPU.run(job);

        Way.TIER_2
                .run(job)
                .values()
                .forEach((field, value) -> assertThat(difference(value, cpu.get(field)))
                        .as("%s", field)
                        .isLessThan(1e-4));
    }

    @ParameterizedTest
    @CsvSource({"2, 1", "17, 16", "33, 2", "1500, 1", "1500, 128"})
    void neighboursAreThoseOfAllPairsAmongClustersDuplicatesAndStrays(int count, int k) {
        Random random = new Random(count);
        double[] xs = IntStream.range(0, count)
                .mapToDouble(i -> i % 5 == 0 ? 1 : i % 3 * 50 + random.nextGaussian())
                .toArray();
        double[] ys = IntStream.range(0, count)
                .mapToDouble(i -> i % 5 == 0 ? 1 : i == 1 ? 1e7 : random.nextGaussian())
                .toArray();
        Points points = Points.of(xs, ys);
        Field rho = graph.input("points", points).kthNeighborDistance(k);
        double[] expected = IntStream.range(0, count)
                .mapToDouble(i -> IntStream.range(0, count)
                        .mapToDouble(j -> Math.hypot(points.x(i) - points.x(j), points.y(i) - points.y(j)))
                        .sorted()
                        .skip(k)
                        .findFirst()
                        .orElseThrow())
                .toArray();

        for (Way way : List.of(Way.CPU, Way.TIER_2)) {
            float[] actual = way.<Matrix>pull(rho).toArray();
            for (int i = 0; i < count; i++) {
                assertThat((double) actual[i])
                        .as("%s, point %d", way, i)
                        .isCloseTo(expected[i], within(1e-6 * expected[i]));
            }
        }
    }

    @Test
    void aLargeSetOfPointsGivesTheSameBitsEveryTimeAndAgreesWithTheCpu() {
        Random random = new Random(4);
        Field points = graph.points(
                random.doubles(70_000).map(x -> x * x).toArray(),
                random.doubles(70_000).toArray());
        Job job = Job.of(points.splatDensity(100, 90, 0.005), points.kthNeighborDistance(3));

        Result cpu = Way.CPU.run(job);
        Result device = Way.TIER_2.run(job);

        assertThat(Way.CPU.run(job).values()).isEqualTo(cpu.values());
        assertThat(Way.TIER_2.run(job).values()).isEqualTo(device.values());
        device.values()
                .forEach((field, value) ->
                        assertThat(difference(value, cpu.get(field))).isLessThan(value instanceof Grid ? 1e-4 : 1e-8));
    }

    @Test
    void whatHasNoMeaningIsRefusedByName() {
        Field one = graph.points(new double[1], new double[1]);
        Field three = graph.points(new double[3], new double[3]);

        assertThatThrownBy(() -> three.kthNeighborDistance(3))
                .hasMessageEndingWith("k is 3, so it needs at least 4 points, but has 3");
        assertThatThrownBy(() -> one.fuzzyAdjacency(1, 3))
                .hasMessageEndingWith("it needs at least 2 points, but has 1");
        assertThatThrownBy(() -> three.fuzzyAdjacencyAdaptive(graph.matrix(2, 1, new float[2]), 1))
                .hasMessageContaining("a row for each point");
        assertThatThrownBy(() -> graph.matrix(2, 3, CELLS).membershipToDistance())
                .hasMessageContaining("square");
        assertThatThrownBy(() -> one.splatDensity(4, 4, 1, new Box(0, 0, 0, 1))).hasMessageContaining("no area");
        assertThatThrownBy(() -> graph.grid(3, 2, CELLS).histogram(2, 1, 1)).hasMessageContaining("range must rise");
        assertThatThrownBy(() -> Grid.of(2, 1, new float[] {0, Float.NaN}))
                .hasMessage("row 1, column 2 is NaN, not a finite number");
        assertThatThrownBy(() -> Points.of(new double[] {0, 1}, new double[] {0, 1 / 0.0}))
                .hasMessageStartingWith("point 2 is (1.0, Infinity)");
        assertThatThrownBy(() -> Grid.of(16_385, 1, new float[16_385])).hasMessageContaining("limit of 16,384");
        assertThatThrownBy(() ->
                        graph.points(new double[20_000], new double[20_000]).fuzzyAdjacency(1, 3))
                .hasMessageContaining("limit");
    }

    private static double difference(Value a, Value b) {
        return Oracles.largestDifference(Oracles.rows(a), Oracles.rows(b));
    }
}
