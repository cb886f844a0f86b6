package dev.bowline.gpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class DTypeTest {
    private static final double[] TIMES = {1_700_000_000, 1_700_000_050, 1_700_000_050.1, 1e300};

    @Test
    void doublesAreKeptAndCopied() {
        double[] cells = TIMES.clone();
        Grid grid = Grid.of(2, 2, cells).in(new Box(0, 0, 5, 5));
        cells[0] = 0;
        grid.toDoubles()[1] = 0;

        assertThat(grid.shape().dtype()).isEqualTo(DType.F64);
        assertThat(grid.toDoubles()).containsExactly(TIMES);
        assertThat(Matrix.of(1, 1, new float[] {0.1f}).toDoubles()).containsExactly(0.1f);
        assertThat(Matrix.of(1, 1, new double[] {0.1}).toArray()).containsExactly(0.1f);
        assertThatThrownBy(() -> Matrix.of(1, 2, new double[] {1, Double.NEGATIVE_INFINITY}))
                .hasMessage("row 1, column 2 is -Infinity, not a finite number");
    }

    @Test
    void onlyAnInputOfDoublesWritesItsDtype() {
        Graph graph = new Graph();
        graph.grid(1, 1, new float[1]);
        graph.points(new double[1], new double[1]);
        assertThat(graph.toJson().toString()).doesNotContain("dtype");

        String id = graph.matrix(2, 2, TIMES).node();
        assertThat(Graph.fromJson(graph.toJson()).field(id).shape().dtype()).isEqualTo(DType.F64);
    }

    @Test
    void aBoundValueTakesTheDtypeOfItsInput() {
        Box box = new Box(0, 0, 5, 5);
        assertThat(bound(DType.F64, Grid.of(1, 1, new float[] {0.1f}).in(box)))
                .isEqualTo(Grid.of(1, 1, new double[] {0.1f}).in(box));
        assertThat(bound(DType.F32, row(0.1, 1e11, 1_700_000_000, 6.02214076e23)))
                .isEqualTo(Grid.of(4, 1, new float[] {0.1f, (float) 1e11, 1.7e9f, (float) 6.02214076e23}));

        assertThatThrownBy(() -> bound(DType.F32, row(0.5, 1_700_000_050)))
                .hasMessage("node 'in': row 1, column 2 is 1700000050, which f32 would round to 1700000000;"
                        + " give the input the dtype f64, and add a cast where an op needs f32");
        assertThatThrownBy(() -> bound(DType.F32, row(-16_777_217, 1_700_000_050.5)))
                .hasMessageContaining("column 1 is -16777217, which f32 would round to -16777216");
        assertThatThrownBy(() -> bound(DType.F32, row(1e39))).hasMessageContaining("too large for a 32-bit float");
    }

    @Test
    void timesWithFractionsAreRefusedTooThoughSomeAreMissing() {
        assertThatThrownBy(() -> bound(DType.F32, row(0, 1_700_000_050.25, 0, 0, 1_730_000_000.5)))
                .hasMessageContaining(
                        "column 2 is 1700000050.25, which f32 would round to 1700000000; give the input the dtype f64");
        assertThat(bound(DType.F32, row(0.5, 1_700_000_050.25, 7)).get(0, 1)).isEqualTo(1.7e9);
    }

    @Test
    void largeMeasurementsAreRoundedThoughSomeAreWholeByChance() {
        double[] cells = new Random(1).doubles(10_000, 1e13, 2e13).toArray();
        assertThat(Arrays.stream(cells).filter(DType.F32::alters).count()).isPositive();

        assertThat(bound(DType.F32, row(cells)).get(0, 7)).isEqualTo((double) (float) cells[7]);
    }

    @ParameterizedTest
    @EnumSource
    void feedbackDelayAndSavedStateKeepEveryDigit(Way way) {
        Graph graph = new Graph();
        Field now = graph.feedback(graph.grid(2, 2, new double[4]));
        now.close(graph.grid(2, 2, TIMES));
        Field before = graph.delay(graph.grid(2, 2, new double[4]), 2);
        before.close(now);

        Result first = way.run(Job.of(before).steps(3).from(new State()));
        Result second = way.run(Job.of(before).from(State.restore(first.state().save())));

        assertThat(first.<Grid>get(before).toDoubles()).containsOnly(0);
        assertThat(second.<Grid>get(before).toDoubles()).containsExactly(TIMES);
    }

    @ParameterizedTest
    @EnumSource
    void statisticsOfDoublesAgreeWithExactArithmetic(Way way) {
        double[] offset = new Random(2).doubles(20_000, 1.7e9, 1.7e9 + 0.01).toArray();
        double[] hotCorner = new Random(3).doubles(20_000, 0, 1e-3).toArray();
        hotCorner[0] = 1e6;
        double[] constant = new double[100];
        Arrays.fill(constant, 1_700_000_050.1);
        double[][] cases = {offset, hotCorner, constant, {1e200, 3e200, -2e199, 0}, {1e-200, 3e-200}};

        for (double[] cells : cases) {
            Scalars found =
                    way.pull(new Graph().matrix(2, cells.length / 2, cells).statistics());

            BigDecimal count = BigDecimal.valueOf(cells.length);
            BigDecimal sum = Arrays.stream(cells).mapToObj(BigDecimal::new).reduce(BigDecimal.ZERO, BigDecimal::add);
            BigDecimal mean = sum.divide(count, new MathContext(60));
            BigDecimal variance = Arrays.stream(cells)
                    .mapToObj(cell -> new BigDecimal(cell).subtract(mean).pow(2))
                    .reduce(BigDecimal.ZERO, BigDecimal::add)
                    .divide(count, MathContext.DECIMAL128);
            double std = variance.sqrt(MathContext.DECIMAL128).doubleValue();
            assertThat(found.get("sum")).isCloseTo(sum.doubleValue(), withinPercentage(1e-10));
            assertThat(found.get("mean")).isCloseTo(mean.doubleValue(), withinPercentage(1e-10));
            assertThat(found.get("std")).isCloseTo(std, withinPercentage(1e-10));
            assertThat(found.get("min")).isEqualTo(Arrays.stream(cells).min().orElseThrow());
            assertThat(found.get("max")).isEqualTo(Arrays.stream(cells).max().orElseThrow());
        }
    }

    @ParameterizedTest
    @EnumSource
    void aPeakOfDoublesTellsCloseCellsApart(Way way) {
        Scalars peak = way.pull(
                new Graph().input("in", row(1.7e9, 1.7e9 + 1, 1.7e9 + 0.5)).peak());

        assertThat(peak.get("value")).isEqualTo(1.7e9 + 1);
        assertThat(peak.get("x")).isEqualTo(1.5);
    }

    private static Grid row(double... cells) {
        return Grid.of(cells.length, 1, cells);
    }

    private static Value bound(DType dtype, Value value) {
        Field input = new Graph().input("in", Kind.GRID, dtype);
        return Way.CPU.run(Job.of(input).bind("in", value)).get(input);
    }
}
