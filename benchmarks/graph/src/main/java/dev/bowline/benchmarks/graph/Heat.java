package dev.bowline.benchmarks.graph;

import static dev.bowline.benchmarks.graph.Simulations.LONG_STEPS;
import static dev.bowline.benchmarks.graph.Simulations.STEPS;
import static dev.bowline.benchmarks.graph.Simulations.TORCH;

import dev.bowline.benchmarks.graph.Peers.Peer;
import dev.bowline.benchmarks.graph.Ratios.Target;
import dev.bowline.benchmarks.graph.Simulations.Tick;
import dev.bowline.gpu.Field;
import dev.bowline.gpu.Graph;
import dev.bowline.gpu.GraphExecutor;
import dev.bowline.gpu.Grid;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;

/** Heat, as a user composes it from {@code feedback}, {@code laplacian} and {@code addGrids}. */
final class Heat {
    /** As in {@code peers.py}. */
    private static final double CONDUCTION = 0.2;

    /** A step more or less changes some cell by more. */
    private static final double TOLERANCE = 1e-4;

    private Heat() {}

    static void onGpu(GraphExecutor executor, Peers peers, Ratios table) throws IOException {
        Grid start = Simulations.patches(4096, 1, new SplittableRandom(1));
        Tick tick = Simulations.tick(executor, LONG_STEPS, next(start));
        List<Peers.Run> runs = peers.run(
                Map.of("u", start),
                new Peer(TORCH, "heat/torch-compile", TOLERANCE),
                new Peer("JAX", "heat/jax", TOLERANCE));
        Simulations.addStep(table, "GPU heat 4096², a tick", tick.millis(), tick.answer(), runs, 1.5);
    }

    static void onCpu(GraphExecutor executor, Peers peers, Ratios table) throws IOException {
        Grid start = Simulations.patches(1024, 1, new SplittableRandom(1));
        Tick tick = Simulations.tick(executor, STEPS, next(start));
        List<Peers.Run> runs = peers.run(Map.of("u", start), new Peer("NumPy", "heat/numpy", TOLERANCE));
        table.add("CPU heat 1024², a tick", tick.millis(), tick.answer(), runs, "host", Target.NONE);
    }

    private static Field next(Grid start) {
        Graph graph = new Graph();
        Field heat = graph.feedback(graph.input("u", start));
        Field next = heat.addGrids(1, heat.laplacian(), CONDUCTION);
        heat.close(next);
        return next;
    }
}
