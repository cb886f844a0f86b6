package dev.bowline.gpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.DoubleBinaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class FormulaTest {
    private static final double[] AS = {-2, -0.5, 0, 0, 0.25, 1, 3, 0x1p-100};
    private static final double[] BS = {-2, 4, 0, 1, 0.125, -1, 2, 0};

    private final Graph graph = new Graph();

    private static Map<String, DoubleBinaryOperator> meanings() {
        Map<String, DoubleBinaryOperator> all = new LinkedHashMap<>();
        all.put("1 - a - b * 2 / 4 + -a * -(b + .5e1)", (a, b) -> 1 - a - b / 2 + a * (b + 5));
        all.put(
                "(a < b) + 2*(a <= b) + 4*(a > b) + 8*(a >= b) + 16*(a == b) + 32*(a != b)",
                (a, b) -> a < b ? 35 : a > b ? 44 : 26);
        all.put("a > 0 ? log(a) : b > 0 ? sqrt(b) : 7", (a, b) -> a > 0 ? Math.log(a) : b > 0 ? Math.sqrt(b) : 7);
        all.put("a > 0 && log(a) < 1 || !b", (a, b) -> (a > 0 && Math.log(a) < 1) || b == 0 ? 1 : 0);
        all.put("pow(a, 3) + pow(abs(b), 0.5) * exp(a)", (a, b) -> a * a * a + Math.sqrt(Math.abs(b)) * Math.exp(a));
        all.put("min(a, b, 0.1) - max(a, b)", (a, b) -> Math.min(Math.min(a, b), 0.1) - Math.max(a, b));
        all.put("1 / (1 + exp(1000 * b))", (a, b) -> b == 0 ? 0.5 : b < 0 ? 1 : 0);
        all.put("sqrt((a + 0.1) * (a + 0.1) - (0.1 + a) * (0.1 + a))", (a, b) -> 0);
        all.put("\n 2\t", (a, b) -> 2);
        all.put(
                "(log(abs(a)) >= log(abs(b))) + 2 * (1 / a == 1 / b)",
                (a, b) -> (Math.abs(a) >= Math.abs(b) ? 1 : 0) + (a == b ? 2 : 0));
        all.put("pow(1, 1 / a)", (a, b) -> 1);
        all.put("b", (a, b) -> b);
        return all;
    }

    @ParameterizedTest
    @CsvSource({"CPU, F32, 1e-5", "CPU, F64, 1e-13", "TIER_2, F32, 1e-5", "TIER_2, F64, 1e-13", "TIER_1, F64, 1e-13"})
    void eachOperatorAndFunctionMeansWhatItDoesInJava(Way way, DType dtype, double tolerance) {
        Field a = graph.grid(4, 2, AS).cast(dtype);
        Field b = graph.grid(4, 2, BS).cast(DType.F32);
        Map<String, Field> fields = new LinkedHashMap<>();
        meanings().keySet().forEach(text -> fields.put(text, a.formula(text, b)));

        Result result = way.run(Job.of(fields.values().toArray(Field[]::new)));

        meanings().forEach((text, meaning) -> {
            Grid grid = result.get(fields.get(text));
            assertThat(grid.shape().dtype()).isEqualTo(dtype);
            assertThat(grid.toDoubles())
                    .as(text)
                    .containsExactly(
                            IntStream.range(0, AS.length)
                                    .mapToDouble(i -> meaning.applyAsDouble(AS[i], BS[i]))
                                    .toArray(),
                            within(tolerance));
        });
    }

    @ParameterizedTest
    @CsvSource(delimiter = '#', quoteCharacter = '"', textBlock = """
            ""                  # column 1: expected a number, a name or '(', but found the end
            a + * 2             # column 5: expected a number, a name or '(', but found '*'
            (a + 1              # column 7: expected ')', but found the end
            2a                  # column 2: expected an operator or the end, but found 'a'; a product needs its *
            where(a, 1, 0)      # column 1: there is no 'where'; write c ? x : y
            a ^ 2               # column 3: expected an operator or the end, but found '^'; write pow(x, y)
            a = 1 ? 2 : 3       # column 3: expected an operator or the end, but found '='; write ==
            a ? 1               # column 6: expected ':', but found the end
            0 < a < 1           # column 7: comparisons cannot be chained
            a + b               # column 5: the input 'b' is not wired
            1 + SQRT(a)         # column 5: there is no name 'SQRT'; did you mean 'sqrt'?
            sin(a)              # column 1: there is no name 'sin'; choose from a, b, c, d, sqrt
            sqrt a              # column 6: expected '(', but found 'a'
            1 + pow(a)          # column 5: pow takes 2 arguments, but has 1
            log(a, 10)          # column 1: log takes 1 argument, but has 2
            a * 0,5             # column 6: expected an operator or the end, but found ','
            a; } kernel void x( # column 2: expected an operator or the end, but found ';'
            a - 1700000050      # column 5: the dtype f32 cannot hold 1700000050
            a * 1e39            # column 5: the dtype f32 cannot hold 1e39
            a * 1e-50           # column 5: the dtype f32 cannot hold 1e-50
            """)
    void aMistakeIsRefusedWithItsColumn(String text, String message) {
        assertThatThrownBy(() -> graph.grid(1, 1, new float[1]).formula(text))
                .isInstanceOf(GraphException.class)
                .hasMessageStartingWith("node 'formula1': expression, " + message);
    }

    @Test
    void eachLimitIsStated() {
        Field a = graph.grid(1, 1, new float[1]);

        assertThatThrownBy(() -> a.formula("(".repeat(999) + "a" + ")".repeat(999)))
                .hasMessageContaining("nested only 64 deep");
        assertThatThrownBy(() -> a.formula("-".repeat(1999) + "a")).hasMessageContaining("nested only 64 deep");
        assertThatThrownBy(() -> a.formula(sumOfNumbers(91))).hasMessageContaining("at most 90 different numbers");
        assertThatThrownBy(() -> a.formula("a" + "+a".repeat(1000))).hasMessageContaining("up to 2000 characters");
    }

    @ParameterizedTest
    @EnumSource(names = {"CPU", "TIER_2"})
    void theLargestFormulasRun(Way way) {
        Field a = graph.grid(1, 1, new double[] {1});

        assertThat(way.<Grid>pull(a.formula(sumOfNumbers(90))).get(0, 0)).isEqualTo(90 * 91 / 2);
        assertThat(way.<Grid>pull(a.formula("a" + "+a".repeat(999))).get(0, 0)).isEqualTo(1000);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "min(sqrt(a), 0)",
                "max(0, sqrt(a))",
                "sqrt(a) > 0",
                "pow(sqrt(a), 0)",
                "pow(1, sqrt(a))",
                "sqrt(a) ? 1 : 2",
                "1 / (a + 1)"
            })
    void nothingHidesANumberThatIsNotOne(String text) {
        Field out = graph.grid(3, 1, new float[] {4, -1, 1}).formula(text);

        for (Way way : List.of(Way.CPU, Way.TIER_2)) {
            way.requireDevice();
            assertThatThrownBy(() -> way.pull(out))
                    .hasMessageStartingWith("node 'formula1': in its output 'out', row 1, column 2 is ");
        }
    }

    @Test
    void anyOfTheLaterPortsMayBeLeftOut() {
        Field out = graph.op1(
                "formula",
                Map.of("a", graph.matrix(1, 1, new float[] {5}), "d", graph.matrix(1, 1, new float[] {2})),
                Map.of("expression", "a - d"));

        assertThat(Way.CPU.<Matrix>pull(out).get(0, 0)).isEqualTo(3);
        assertThat(Graph.fromJson(graph.toJson()).toJson()).isEqualTo(graph.toJson());
    }

    @Test
    void theCacheTellsTheSameValuesOnOtherPortsApart() {
        Field one = graph.grid(1, 1, new float[] {1});
        Field two = graph.grid(1, 1, new float[] {2});
        Map<String, String> params = Map.of("expression", "c");

        try (GraphExecutor cached = GraphExecutor.start(Way.CPU.settings().withCacheBytes(1 << 20))) {
            Grid first = cached.pull(graph.op1("formula", Map.of("a", one, "b", one, "c", two), params));
            Grid second = cached.pull(graph.op1("formula", Map.of("a", one, "c", one, "d", two), params));

            assertThat(List.of(first.get(0, 0), second.get(0, 0))).containsExactly(2.0, 1.0);
        }
    }

    @ParameterizedTest
    @EnumSource
    void doublesKeepLargeWholeNumbersUntilTheyAreCast(Way way) {
        Field times = graph.grid(2, 1, new double[] {1_700_000_050, 1_700_000_000});

        assertThat(way.<Grid>pull(times.formula("a - 1700000000").cast(DType.F32))
                        .toArray())
                .containsExactly(50, 0);
        assertThat(way.<Grid>pull(times.threshold(1_700_000_050)).toDoubles()).containsExactly(1, 0);
        assertThatThrownBy(() -> times.cast(DType.F32).threshold(1_700_000_050)).hasMessageContaining("dtype f64");
    }

    private static String sumOfNumbers(int count) {
        return IntStream.rangeClosed(1, count).mapToObj(i -> i + "*a").collect(Collectors.joining("+"));
    }
}
