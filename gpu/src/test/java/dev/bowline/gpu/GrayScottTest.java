package dev.bowline.gpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Tiles, bands, halos and passes must not show in a result. */
class GrayScottTest {
    private static final double FEED = 0.04;
    private static final double KILL = 0.06;

    /** Among them are grids narrower than a halo, one cell more than whole tiles, and passes of unequal length. */
    @ParameterizedTest
    @CsvSource({"1, 1, 9", "1, 131, 8", "131, 1, 7", "2, 3, 23", "49, 97, 16", "63, 125, 1", "113, 67, 17"})
    void anySizeAndCountOfStepsFollowsTheFormula(int width, int height, int steps) {
        Reagents start = start(width, height);
        for (Edge edge : List.of(Edge.CLAMP, Edge.WRAP)) {
            double[][][] expected = {
                Oracles.rows(Way.CPU.<Grid>pull(start.u())), Oracles.rows(Way.CPU.<Grid>pull(start.v()))
            };
            for (int step = 0; step < steps; step++) {
                expected = step(expected[0], expected[1], edge);
            }
            Reagents end = start.reactionDiffusionStep(steps, FEED, KILL, edge);

            for (Way way : List.of(Way.CPU, Way.TIER_2)) {
                Result result = way.run(Job.of(end.u(), end.v()));

                assertThat(Oracles.largestDifference(Oracles.rows(result.<Grid>get(end.u())), expected[0]))
                        .as("u, %s, %s", edge, way)
                        .isLessThan(2e-6);
                assertThat(Oracles.largestDifference(Oracles.rows(result.<Grid>get(end.v())), expected[1]))
                        .as("v, %s, %s", edge, way)
                        .isLessThan(2e-6);
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void manyStepsInATickGiveTheBitsOfOneStepInEachOfManyTicks(Way way) {
        for (Edge edge : List.of(Edge.CLAMP, Edge.WRAP)) {
            Reagents start = start(113, 67);
            Reagents state = start.feedback();
            Reagents next = state.reactionDiffusionStep(1, FEED, KILL, edge);
            state.close(next);
            Way ticking = way == Way.TIER_1 ? Way.TIER_2 : way;

            assertThat(way.<Grid>pull(
                            start.reactionDiffusionStep(23, FEED, KILL, edge).v()))
                    .isEqualTo(ticking.run(Job.of(next.v()).steps(23)).get(next.v()));
        }
    }

    @ParameterizedTest
    @CsvSource({
        "du, 0.3, 8·du + feed) is 2.46",
        "du, 0.25, 8·du + feed) is 2.06",
        "dv, 0.24, 8·dv + feed + kill) is 2.042",
        "dt, 2, 8·du + feed) is 2.68",
        "kill, 3, kill) is 3.7"
    })
    void unstableRatesAreRefused(String rate, double value, String reason) {
        assertThatThrownBy(() -> step(start(4, 4), Map.of(rate, value)))
                .hasMessageContaining("it is unstable")
                .hasMessageContaining(reason);
    }

    @ParameterizedTest
    @EnumSource
    void stepsThatLeaveTheRangeFailTheRun(Way way) {
        way.requireDevice();
        Field negative = step(row(1, 1, 2), Map.of("steps", 1));
        Field aboveOne = step(row(0, 1, 0), Map.of("steps", 1, "du", 0, "feed", 1.2, "dv", 0));
        Field fromNegative = step(row(1, 1, -0.5f), Map.of("steps", 1));

        assertThatThrownBy(() -> way.pull(negative))
                .hasMessageContaining("it reaches u = -3.0 and v = ")
                .hasMessageContaining("row 1, column 1")
                .hasMessageContaining("lower dt");
        assertThatThrownBy(() -> way.pull(aboveOne)).hasMessageContaining("it reaches u = 1.2 ");
        assertThatThrownBy(() -> way.pull(fromNegative)).hasMessageContaining("it starts from u = 1.0 and v = -0.5");
    }

    @ParameterizedTest
    @EnumSource(names = {"CPU", "TIER_2"})
    void aChequerboardThatStaysInRangeFailsTheRunTooAndASmoothPatternDoesNot(Way way) {
        way.requireDevice();
        Reagents seed = new Graph().grayScottSeed(64, 64);

        assertThatThrownBy(() -> way.pull(step(seed, Map.of("du", 0.23, "steps", 1000))))
                .hasMessageContaining("it is unstable where u = ");
        assertThat(way.<Scalars>pull(
                                step(seed, Map.of("du", 0.22, "steps", 200)).statistics())
                        .get("min"))
                .isBetween(0.2, 0.5);
    }

    @ParameterizedTest
    @EnumSource(names = {"CPU", "TIER_2"})
    void oneInputOfDoublesMakesEveryStepOneOfDoubles(Way way) {
        Reagents start = start(7, 5);
        Field v = start.v().cast(DType.F64);

        Grid mixed = way.pull(step(new Reagents(start.u(), v), Map.of("steps", 19)));

        assertThat(mixed).isEqualTo(way.pull(step(new Reagents(start.u().cast(DType.F64), v), Map.of("steps", 19))));
    }

    @Test
    void onTheCpuAFadingVNeverHasASubnormalSquare() {
        Grid v = Way.CPU.pull(new Graph()
                .grayScottSeed(256, 8)
                .reactionDiffusionStep(200, FEED, KILL, Edge.CLAMP)
                .v());

        float[] cells = v.toArray();
        assertThat(IntStream.range(0, cells.length).mapToDouble(i -> cells[i]).filter(cell -> cell != 0))
                .anyMatch(cell -> cell < 1e-15)
                .allMatch(cell -> cell * cell >= Float.MIN_NORMAL);
    }

    @ParameterizedTest
    @EnumSource
    void aStartAboveOneMaySpread(Way way) {
        Grid u = way.pull(step(row(1, 3, 0), Map.of("steps", 1)));

        assertThat(u.toArray()).containsExactly(new float[] {1.32f, 2.56f}, within(1e-6f));
    }

    /** Two cells of u, with the same v. */
    private static Reagents row(float left, float right, float v) {
        Graph graph = new Graph();
        return new Reagents(graph.grid(2, 1, new float[] {left, right}), graph.grid(2, 1, new float[] {v, v}));
    }

    private static Field step(Reagents start, Map<String, ?> params) {
        return start.u()
                .graph()
                .op("reactionDiffusionStep", Map.of("u", start.u(), "v", start.v()), params)
                .get("u");
    }

    private static Reagents start(int width, int height) {
        Graph graph = new Graph();
        return new Reagents(
                graph.grid(width, height, RandomGraphs.cells(width * height, 1)),
                graph.grid(width, height, RandomGraphs.cells(width * height, 2)).times(0.4));
    }

    private static double[][][] step(double[][] u, double[][] v, Edge edge) {
        double[][][] next = new double[2][u.length][u[0].length];
        for (int y = 0; y < u.length; y++) {
            for (int x = 0; x < u[0].length; x++) {
                double reaction = u[y][x] * v[y][x] * v[y][x];
                next[0][y][x] = u[y][x] + 0.16 * laplacian(u, x, y, edge) - reaction + FEED * (1 - u[y][x]);
                next[1][y][x] = v[y][x] + 0.08 * laplacian(v, x, y, edge) + reaction - (FEED + KILL) * v[y][x];
            }
        }
        return next;
    }

    private static double laplacian(double[][] grid, int x, int y, Edge edge) {
        double sum = -4 * grid[y][x];
        for (int side : new int[] {-1, 1}) {
            sum += grid[y][onGrid(x + side, grid[0].length, edge)] + grid[onGrid(y + side, grid.length, edge)][x];
        }
        return sum;
    }

    private static int onGrid(int index, int size, Edge edge) {
        return edge == Edge.WRAP ? Math.floorMod(index, size) : Math.max(0, Math.min(size - 1, index));
    }
}
