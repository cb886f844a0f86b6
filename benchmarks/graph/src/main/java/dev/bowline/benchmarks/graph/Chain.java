package dev.bowline.benchmarks.graph;

import dev.bowline.benchmarks.graph.Peers.Peer;
import dev.bowline.benchmarks.graph.Ratios.Target;
import dev.bowline.gpu.Field;
import dev.bowline.gpu.Graph;
import dev.bowline.gpu.GraphExecutor;
import dev.bowline.gpu.Grid;
import dev.bowline.gpu.Job;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;

/** Twelve cell-by-cell ops in a row, against one that reads the same two grids. A plain loop checks the answer. */
final class Chain {
    private static final Peer ONE = new Peer("one op", "", 1e-5);

    private Chain() {}

    static void onCpu(GraphExecutor executor, Ratios table) {
        compare(executor, 4096, Target.of(0.5, ONE.name()), table);
        compare(executor, 1024, Target.NONE, table);
    }

    private static void compare(GraphExecutor executor, int side, Target target, Ratios table) {
        SplittableRandom random = new SplittableRandom(1);
        float[] first = new float[side * side];
        float[] second = new float[side * side];
        float[] expected = new float[side * side];
        for (int i = 0; i < expected.length; i++) {
            first[i] = random.nextFloat();
            second[i] = random.nextFloat();
            expected[i] = twelve(first[i], second[i]);
        }
        Graph graph = new Graph();
        Field a = graph.grid(side, side, first);
        Field b = graph.grid(side, side, second);
        Field sum = a.plus(b);
        Field end = twelve(a, b);
        // What runs first pays for the heap's growth, so the one op is timed before and after.
        double before = Timing.of(() -> executor.run(Job.of(sum))).millis();
        Timing twelve = Timing.of(() -> executor.run(Job.of(end)));
        double one = Math.min(before, Timing.of(() -> executor.run(Job.of(sum))).millis());
        table.add(
                "CPU twelve cell-by-cell ops, " + side + "²",
                twelve.millis(),
                twelve.result().get(end),
                List.of(new Peers.Run(ONE, Map.of("host", one), Grid.of(side, side, expected))),
                "host",
                target);
    }

    private static Field twelve(Field a, Field b) {
        return a.threshold(0.5)
                .plus(b)
                .times(0.5)
                .invert()
                .times(a)
                .max(b)
                .addGrids(0.75, a, 0.25)
                .minus(b)
                .times(3)
                .min(a)
                .invert()
                .times(b);
    }

    private static float twelve(float a, float b) {
        float mixed = 0.75f * Math.max((1 - ((a >= 0.5f ? 1 : 0) + b) * 0.5f) * a, b) + 0.25f * a;
        return (1 - Math.min((mixed - b) * 3, a)) * b;
    }
}
