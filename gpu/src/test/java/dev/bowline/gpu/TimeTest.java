package dev.bowline.gpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;
import static org.assertj.core.api.Assertions.within;

import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class TimeTest {
    private final Graph graph = new Graph();

    @ParameterizedTest
    @EnumSource
    void aFeedbackGivesItsInitAndThenThePreviousNext(Way way) {
        Field count = counter();
        State state = new State();

        assertThat(number(way.pull(count))).isZero();
        assertThat(number(way.executor().advance(count, 3, state))).isEqualTo(2);
        assertThat(number(way.executor().advance(count, 1, state)))
                .as("its own output advances it")
                .isEqualTo(3);
        assertThat(state.tick()).isEqualTo(4);
        assertThat(number(way.pull(count))).as("a pull is from the seed").isZero();
        state.reset();
        assertThat(number(way.executor().advance(count, 2, state))).isEqualTo(1);
    }

    @ParameterizedTest
    @EnumSource
    void aDelayGivesItsCurrentInitAndThenNextFromDepthTicksAgo(Way way) {
        Field count = counter();
        Field late = graph.delay(count.times(-1).plus(constant(-1)), 3);
        late.close(count.times(10));

        assertThat(series(way, late, 7)).containsExactly(-1f, -2f, -3f, 0f, 10f, 20f, 30f);
    }

    @ParameterizedTest
    @EnumSource
    void allMemoriesAreWrittenAtOnce(Way way) {
        Field a = graph.feedback(constant(0));
        Field b = graph.feedback(constant(1));
        a.close(b);
        b.close(a.plus(b));

        assertThat(series(way, a, 8)).containsExactly(0f, 1f, 1f, 2f, 3f, 5f, 8f, 13f);
    }

    @ParameterizedTest
    @EnumSource
    void tenTicksOfTwentyStepsGiveTheOracleOfTwoHundred(Way way) {
        Reagents state = new Reagents(
                        graph.input("u", Oracles.value("gs_start_u.csv", Kind.GRID)),
                        graph.input("v", Oracles.value("gs_start_v.csv", Kind.GRID)))
                .feedback();
        Reagents next = state.reactionDiffusionStep(20, 0.06, 0.062, Edge.WRAP);
        state.close(next);

        Grid v = way.run(Job.of(next.v()).steps(10)).get(next.v());

        assertThat(Oracles.largestDifference(Oracles.rows(v), Oracles.rows("gs_wrap_v.csv")))
                .isLessThan(1e-5);
    }

    @ParameterizedTest
    @EnumSource
    void everyMemoryOfAStateMovesWhicheverSinksAreAskedFor(Way way) {
        Field asked = counter();
        Field other = counter();
        Field late = graph.delay(constant(-1), 2);
        late.close(other);
        graph.feedback(constant(0)); // Not closed, so it has nothing to move.
        State state = new State();

        way.executor().advance(asked, 3, state);
        way.executor().advance(constant(7), 2, state);

        Result all = way.run(Job.of(asked, other, late).from(State.restore(state.save())));
        assertThat(all.values().values().stream().map(value -> number((Grid) value)))
                .containsExactly(5f, 5f, 3f);
    }

    @Test
    void aKeptStateNeedsTheInputsOfEveryMemory() {
        Field count = counter();
        Field other = graph.feedback(constant(0));
        other.close(graph.input("level", Kind.GRID));

        assertThat(Job.of(count).steps(2).inputs()).doesNotContain("level");
        assertThat(Job.of(count).from(new State()).inputs()).contains("level");
    }

    @Test
    void savedPointsKeepEveryDigitAndThoseOfTheFirstReleaseStillOpen() {
        Field held = graph.feedback(graph.points(new double[] {0.1, 500_000.1}, new double[] {1, 2}));
        held.close(held);
        State state = new State();
        Points given = Way.CPU.executor().advance(held, 1, state);
        byte[] released = Base64.getMimeDecoder().decode("""
                Qk9XTElORS1TVEFURQoBAAAAkgAAAHsidGljayI6MSwibm9kZXMiOnsiZmVlZGJhY2sxIjpbeyJr
                aW5kIjoiUE9JTlRTIiwicm93cyI6MiwiY29sdW1ucyI6MiwiYm94IjpbMC4xLDEuMCw1MDAwMDAu
                MSwyLjBdLCJvcmlnaW5YIjo1MjQyODguMCwib3JpZ2luWSI6Mi4wLCJuYW1lcyI6W119XX19/f//
                yAAAgL/Nv73GAAAAAAVsEqk=
                """);

        assertThat(Way.CPU.executor().<Points>advance(held, 1, State.restore(state.save())))
                .isEqualTo(given);
        Points old = Way.CPU.executor().advance(held, 1, State.restore(released));
        assertThat(new double[] {old.x(0), old.x(1), old.y(0), old.y(1)})
                .containsExactly(new double[] {0.1, 500_000.1, 1, 2}, within(0.02));
    }

    @Test
    void aGridOfOneCellNeverSharesABufferWithTheRecordOfChecks() {
        Field seed = graph.grayScottSeed(1, 1).u();
        Field late = graph.delay(seed, 2);
        late.close(seed);

        assertThat(series(Way.TIER_2, late, 3)).containsExactly(0.5f, 0.5f, 0.5f);
    }

    @Test
    void recordsAndTablesOfUnknownLengthCanBeDelayed() {
        Field count = counter();
        Field statistics = graph.delay(count.statistics(), 2);
        statistics.close(count.statistics());
        Field diagram = graph.feedback(graph.matrix(1, 1, new float[1]).vietorisRipsPersistence());
        diagram.close(graph.matrix(2, 2, new float[] {0, 1, 1, 0}).vietorisRipsPersistence());
        Job job = Job.of(statistics, diagram);

        Result result = Way.TIER_2.run(job.steps(2)
                .from(State.restore(
                        Way.CPU.run(job.steps(4).from(new State())).state().save())));

        assertThat(result.<Scalars>get(statistics).get("max")).isEqualTo(3);
        assertThat(result.<Table>get(diagram).column("death")).containsExactly(1, Double.POSITIVE_INFINITY);
    }

    @Test
    void aGraphThatIsBuiltAgainCarriesOnFromTheStateAndAnotherSizeIsRefused() {
        State state = new State();
        Way.CPU.executor().advance(counter(), 5, state);
        Graph wider = new Graph();
        Field other = wider.feedback(wider.grid(2, 1, new float[2]));
        other.close(other);

        assertThatThrownBy(() -> Way.CPU.executor().advance(other, 1, state))
                .hasMessage("node 'feedback1': its init is a grid of 2 × 1, but its saved state is a grid of 1 × 1");
        assertThat(state.tick()).isEqualTo(5);
        assertThat(number(Way.CPU.executor().advance(new TimeTest().counter(), 1, state)))
                .isEqualTo(5);
    }

    @Test
    void savedStateThatIsForeignDamagedOrNewerIsRefused() {
        State state = new State();
        Way.CPU.executor().advance(counter(), 1, state);
        byte[] damaged = state.save();
        damaged[damaged.length - 6] ^= 1;
        byte[] newer = state.save();
        newer["BOWLINE-STATE\n".length()] = 2;

        assertThatThrownBy(() -> State.restore(new byte[100])).hasMessageContaining("not the saved state");
        assertThatThrownBy(() -> State.restore(damaged)).hasMessageContaining("damaged");
        assertThatThrownBy(() -> State.restore(Arrays.copyOf(state.save(), 40))).hasMessageContaining("damaged");
        assertThatThrownBy(() -> State.restore(newer)).hasMessageContaining("version 2");
    }

    @Test
    void aFeedbackThatWasNeverClosedCannotAdvance() {
        Field open = graph.feedback(constant(1));

        assertThatThrownBy(() -> Way.CPU.run(Job.of(open).steps(2)))
                .hasMessage("node 'feedback1': its input 'next' is not wired");
    }

    @Test
    void framesComeEverySoManyTicksAndAtTheEnd() {
        Field count = counter();
        Map<Long, Float> frames = new TreeMap<>();

        Way.CPU.run(Job.of(count)
                .steps(10)
                .frames(4, (tick, sinks) -> frames.put(tick, number((Grid) sinks.get(count)))));

        assertThat(frames).containsExactly(entry(3L, 3f), entry(7L, 7f), entry(9L, 9f));
    }

    private Field counter() {
        Field count = graph.feedback(constant(0));
        count.close(count.plus(constant(1)));
        return count;
    }

    private Field constant(float value) {
        return graph.grid(1, 1, new float[] {value});
    }

    private static float number(Grid grid) {
        return grid.toArray()[0];
    }

    private static List<Float> series(Way way, Field field, int ticks) {
        List<Float> series = new CopyOnWriteArrayList<>();
        way.run(Job.of(field).steps(ticks).frames(1, (tick, sinks) -> series.add(number((Grid) sinks.get(field)))));
        return series;
    }
}
