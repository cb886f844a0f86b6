package dev.bowline.gpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What is fused, and that it shows only in the report. */
class FusionTest {
    private final Graph graph = new Graph();

    private Field heat(int width, int height) {
        Field heat = graph.feedback(graph.grid(width, height, RandomGraphs.cells(width * height, 1)));
        Field next = heat.addGrids(1, heat.laplacian(), 0.2);
        heat.close(next);
        return next;
    }

    @Test
    void theReportNamesEachGroupAndItsTicks() {
        Field summary = heat(8, 8).statistics();

        Report brief = Way.CPU.run(Job.of(summary).steps(5)).report();
        Report lengthy = Way.CPU.run(Job.of(summary).steps(100)).report();

        assertThat(brief.toJson().path("fused").toString())
                .isEqualTo("[{\"nodes\":[\"laplacian1\",\"addGrids1\"],\"ticks\":1}]");
        assertThat(lengthy.fused()).containsExactly(new Report.Group(List.of("laplacian1", "addGrids1"), 8));
        assertThat(lengthy.summary()).endsWith("; 2 nodes fused, 8 ticks to a pass");
    }

    @Test
    void aChainIsOneLaunchThatWritesOnlyItsEnd() {
        Field chain = graph.grid(50, 50, RandomGraphs.cells(2500, 1));
        for (int i = 0; i < 6; i++) {
            chain = chain.times(0.5).invert();
        }
        WatchedDevice device = new WatchedDevice();

        try (var engine = device.engine(Way.TIER_2.settings())) {
            WatchedDevice.run(engine, Job.of(chain));
        }

        assertThat(device.calls).containsOnlyOnce("launch");
        assertThat(device.peakBytes).isEqualTo(2 * 2500 * Float.BYTES + Integer.BYTES);
    }

    @ParameterizedTest
    @EnumSource(names = {"CPU", "TIER_2"})
    void framesBetweenLeapsAreThoseOfSingleTicks(Way way) {
        Field next = heat(600, 20);
        List<Value> frames = new ArrayList<>();

        Result result = way.run(Job.of(next).steps(57).frames(19, (tick, sinks) -> frames.add(sinks.get(next))));

        assertThat(result.report().fused()).extracting(Report.Group::ticks).containsExactly(8);
        State state = new State();
        assertThat(frames)
                .hasSize(3)
                .allSatisfy(frame -> assertThat(frame).isEqualTo(way.executor().advance(next, 19, state)));
    }

    /** The fault lasts one tick, in the middle of a leap, and the node after it hides it. */
    @ParameterizedTest
    @EnumSource
    void aFaultWithinALeapIsTracedToItsNodeWhereverItsCellIs(Way way) {
        way.requireDevice();
        for (int cell : List.of(0, 1311, 600 * 5 - 1)) {
            Graph ticking = new Graph();
            float[] cells = new float[600 * 5];
            cells[cell] = 100;
            Field count = ticking.feedback(ticking.grid(600, 5, cells));
            Field hidden = count.formula("1 / (a - 112)").threshold(1e9);
            count.close(count.formula("a + 1 + b * 0 + c * 0", hidden, count.laplacian()));

            assertThatThrownBy(() -> way.executor().run(Job.of(count).steps(40)))
                    .hasMessage(
                            "node 'formula1': on tick 12, in its output 'out', row %d, column %d is Infinity, not a finite number",
                            cell / 600 + 1, cell % 600 + 1);
        }
    }

    @Test
    void aLongChainOfStencilsAndManySinksAreCutIntoPassesThatFit() {
        List<Field> sinks = new ArrayList<>(List.of(graph.grid(40, 30, RandomGraphs.cells(1200, 1))));
        for (int i = 0; i < 60; i++) {
            Field last = sinks.get(sinks.size() - 1);
            sinks.add(last.addGrids(1, last.laplacian(), 0.2));
        }

        Result end = Way.CPU.run(Job.of(sinks.get(60)));
        Result all = Way.CPU.run(Job.of(sinks.toArray(Field[]::new)));

        assertThat(end.report().fused()).hasSize(3);
        assertThat(all.report().fused()).hasSizeGreaterThan(3);
        assertThat(end.<Grid>get(sinks.get(60)))
                .isEqualTo(all.get(sinks.get(60)))
                .isEqualTo(Way.CPU.executor().advance(heat(40, 30), 60, new State()));
    }

    @ParameterizedTest
    @EnumSource(names = {"CPU", "TIER_2"})
    void aWindowWiderThanAStageSumsEachCellOnce(Way way) {
        float[] cells = new float[90 * 3];
        cells[90 + 45] = 1;
        cells[0] = 1000;

        Grid sums = way.pull(graph.grid(90, 3, cells).boxSum(40));

        for (int x = 0; x < 90; x++) {
            int middle = Math.abs(x - 45) <= 40 ? 1 : 0;
            assertThat(sums.get(2, x)).as("column %d", x).isEqualTo(middle + 1000 * Math.max(0, 41 - x) * 39);
        }
    }
}
