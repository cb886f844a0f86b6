package dev.bowline.benchmarks.graph;

import static dev.bowline.benchmarks.graph.Simulations.LONG_STEPS;
import static dev.bowline.benchmarks.graph.Simulations.STEPS;
import static dev.bowline.benchmarks.graph.Simulations.TORCH;

import dev.bowline.benchmarks.graph.Peers.Peer;
import dev.bowline.benchmarks.graph.Ratios.Target;
import dev.bowline.benchmarks.graph.Simulations.Tick;
import dev.bowline.gpu.Edge;
import dev.bowline.gpu.Field;
import dev.bowline.gpu.Graph;
import dev.bowline.gpu.GraphExecutor;
import dev.bowline.gpu.Grid;
import dev.bowline.gpu.Job;
import dev.bowline.gpu.Reagents;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.UnaryOperator;

/** Gray–Scott with clamped edges: from the op that is made for it, and as a user would write it in formulas. */
final class GrayScott {
    private static final double TOLERANCE = 1e-3;

    private final GraphExecutor executor;
    private final Grid u;
    private final Grid v;

    private GrayScott(GraphExecutor executor, int side) {
        SplittableRandom random = new SplittableRandom(1);
        this.executor = executor;
        u = Simulations.patches(side, 1, random);
        v = Simulations.patches(side, 0.3f, random);
    }

    static void onGpu(GraphExecutor executor, Peers peers, Ratios table) throws IOException {
        GrayScott workload = new GrayScott(executor, 4096);
        List<Peers.Run> runs = workload.run(
                peers,
                new Peer(TORCH, "gray-scott/torch-compile", TOLERANCE),
                new Peer("JAX", "gray-scott/jax", TOLERANCE));
        String name = "GPU Gray–Scott 4096², ";
        table.attempt(name + "formulas", () -> {
            Tick tick = workload.tick(LONG_STEPS, GrayScott::formulas);
            Simulations.addStep(table, name + "from formulas, a tick", tick.millis(), tick.answer(), runs, 1);
        });
        table.attempt(name + "single steps", () -> {
            Tick tick = workload.tick(LONG_STEPS, state -> step(state, 1));
            Simulations.addStep(table, name + "the op, one step a tick", tick.millis(), tick.answer(), runs, 1.5);
            Grid inPasses = executor.pull(step(workload.start(), LONG_STEPS).v());
            Timing.check(tick.timed().values().containsValue(inPasses), "single steps and steps in passes differ");
        });
        Reagents end = step(workload.start(), STEPS);
        Timing brief = workload.time(end);
        Grid answer = brief.result().get(end.v());
        table.add(name + "the op, 200 steps, host to host", brief.millis(), answer, runs, "host", Target.NONE);
        double millis = workload.time(step(workload.start(), LONG_STEPS)).millis() / LONG_STEPS;
        Simulations.addStep(table, name + "the op, a step of many a tick", millis, answer, runs, 3);
    }

    static void onCpu(GraphExecutor executor, Peers peers, Ratios table) throws IOException {
        GrayScott workload = new GrayScott(executor, 1024);
        List<Peers.Run> runs = workload.run(peers, new Peer("NumPy", "gray-scott/numpy", TOLERANCE));
        String name = "CPU Gray–Scott 1024², ";
        table.attempt(name + "formulas", () -> {
            Tick tick = workload.tick(STEPS, GrayScott::formulas);
            table.add(name + "from formulas, a tick", tick.millis(), tick.answer(), runs, "host", Target.NONE);
        });
        Reagents end = step(workload.start(), STEPS);
        Timing timing = workload.time(end);
        Grid answer = timing.result().get(end.v());
        table.add(name + "the op, a step of many a tick", timing.millis() / STEPS, answer, runs, "host", Target.NONE);
    }

    private List<Peers.Run> run(Peers peers, Peer... others) throws IOException {
        List<Peers.Run> runs = peers.run(Map.of("u", u, "v", v), others);
        Grid dead = Grid.of(v.width(), v.height(), new float[v.width() * v.height()]);
        for (Peers.Run run : runs) {
            Timing.check(
                    run.answer() != null && Peers.difference(run.answer(), dead) > 0.2,
                    "v has died out, so any answer would agree");
        }
        return runs;
    }

    /** In a graph of its own. */
    private Reagents start() {
        Graph graph = new Graph();
        return new Reagents(graph.input("u", u), graph.input("v", v));
    }

    private Tick tick(int ticks, UnaryOperator<Reagents> rule) {
        Reagents state = start().feedback();
        Reagents next = rule.apply(state);
        state.close(next);
        return Simulations.tick(executor, ticks, next.u(), next.v());
    }

    private Timing time(Reagents sinks) {
        return Timing.of(() -> executor.run(Job.of(sinks.u(), sinks.v())));
    }

    private static Reagents step(Reagents from, int steps) {
        return from.reactionDiffusionStep(steps, 0.06, 0.062, Edge.CLAMP);
    }

    private static Reagents formulas(Reagents from) {
        Field u = from.u();
        Field v = from.v();
        return new Reagents(
                u.formula("a + (0.16 * c - a * b * b + 0.06 * (1 - a))", v, u.laplacian()),
                u.formula("b + (0.08 * c + a * b * b - (0.06 + 0.062) * b)", v, v.laplacian()));
    }
}
