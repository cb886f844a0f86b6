package dev.bowline.benchmarks.graph;

import dev.bowline.benchmarks.graph.Peers.Peer;
import dev.bowline.benchmarks.graph.Ratios.Target;
import dev.bowline.gpu.Box;
import dev.bowline.gpu.Edge;
import dev.bowline.gpu.Field;
import dev.bowline.gpu.Graph;
import dev.bowline.gpu.GraphExecutor;
import dev.bowline.gpu.Grid;
import dev.bowline.gpu.Job;
import dev.bowline.gpu.Kind;
import dev.bowline.gpu.Points;
import dev.bowline.gpu.Result;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;

/** Points in 200 clusters, to a density of 2048² cells with σ = 2 cells, cut off at 4σ, and then to Gi* of radius 2. */
final class Hotspots {
    private static final int SIDE = 2048;
    private static final int CLUSTERS = 200;
    private static final double TOLERANCE = 1e-3;
    private static final String CUPY = "CuPy, coalesced";

    private final double[] xs;
    private final double[] ys;
    private final Field z = new Graph()
            .input("points", Kind.POINTS)
            .splatDensity(SIDE, SIDE, 2, new Box(0, 0, SIDE, SIDE))
            .getisOrd(2, Edge.CLAMP);

    Hotspots(int count) {
        SplittableRandom random = new SplittableRandom(1);
        double[] centres = random.doubles(2 * CLUSTERS, 0.1 * SIDE, 0.9 * SIDE).toArray();
        xs = new double[count];
        ys = new double[count];
        for (int i = 0; i < count; i++) {
            int cluster = random.nextInt(CLUSTERS);
            xs[i] = (float) random.nextGaussian(centres[2 * cluster], SIDE / 50.0);
            ys[i] = (float) random.nextGaussian(centres[2 * cluster + 1], SIDE / 50.0);
        }
    }

    Points points() {
        return Points.of(xs, ys);
    }

    static void onGpu(GraphExecutor executor, Peers peers, Ratios table) throws IOException {
        Hotspots workload = new Hotspots(10_000_000);
        Points points = workload.points();
        Timing packed = Timing.of(() -> workload.run(executor, points));
        Timing doubles = Timing.of(() -> {
            Result result = workload.run(executor, workload.points());
            Timing.check(result.<Grid>get(workload.z).toArray().length == SIDE * SIDE, "the grid's size");
            return result;
        });
        List<Peers.Run> runs = peers.run(Map.of("points", points), new Peer(CUPY, "hotspots/cupy", TOLERANCE));
        Grid answer = packed.result().get(workload.z);
        Timing.check(answer.equals(doubles.result().get(workload.z)), "the same points gave two answers");
        String name = "GPU hotspots, 10 M points, ";
        table.add(name + "on the device", packed.nodeMillis(), answer, runs, "device", Target.of(4, CUPY));
        table.add(name + "host to host", packed.millis(), answer, runs, "host", Target.of(2.5, CUPY));
        table.add(name + "from two arrays of doubles", doubles.millis(), answer, runs, "doubles", Target.of(1.5, CUPY));
    }

    static void onCpu(GraphExecutor executor, Peers peers, Ratios table) throws IOException {
        Hotspots workload = new Hotspots(1_000_000);
        Points points = workload.points();
        Timing timing = Timing.of(() -> workload.run(executor, points));
        List<Peers.Run> runs = peers.run(
                Map.of("points", points),
                new Peer("SciPy", "hotspots/scipy", TOLERANCE),
                new Peer("SciPy, approximate", "hotspots/scipy-binned", 2));
        table.add(
                "CPU hotspots, 1 M points",
                timing.millis(),
                timing.result().get(workload.z),
                runs,
                "host",
                Target.NONE);
    }

    private Result run(GraphExecutor executor, Points points) {
        return executor.run(Job.of(z).bind("points", points));
    }
}
