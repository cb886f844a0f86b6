package dev.bowline.benchmarks.graph;

import dev.bowline.benchmarks.graph.Peers.Peer;
import dev.bowline.benchmarks.graph.Ratios.Target;
import dev.bowline.gpu.Field;
import dev.bowline.gpu.Graph;
import dev.bowline.gpu.GraphExecutor;
import dev.bowline.gpu.Grid;
import dev.bowline.gpu.Job;
import dev.bowline.gpu.Matrix;
import dev.bowline.gpu.Table;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.ToDoubleBiFunction;

/** Rips persistence, of points with few loops and of random matrices with thousands. The diagrams must be equal. */
final class Rips {
    /** For the matrices on which the peers are meant to finish. */
    private static final float SECONDS_MAX = 60;

    private static final Peer RIPSER = new Peer("Ripser", "rips/ripser", 0);
    private static final Peer GUDHI = new Peer("GUDHI", "rips/gudhi", 0);
    private static final Target TARGET = Target.of(0.5, RIPSER.name(), GUDHI.name());

    private record Case(String name, Matrix distances, float peerSeconds) {}

    private Rips() {}

    /** The peers need over ten minutes for the large random matrix, and are stopped. They finish the small one, which checks ours. */
    static void onCpu(GraphExecutor executor, Peers peers, Ratios table) {
        float patience = Float.parseFloat(System.getenv().getOrDefault("RIPS_SECONDS", "5"));
        for (Case each : List.of(
                new Case("a random 1,000 × 1,000 matrix", random(1000), patience),
                new Case("a random 200 × 200 matrix", random(200), SECONDS_MAX),
                new Case("1,000 points on a noisy ring", ring(1000), SECONDS_MAX))) {
            table.attempt("Rips, " + each.name(), () -> compare(each, executor, peers, table));
        }
    }

    private static void compare(Case each, GraphExecutor executor, Peers peers, Ratios table) throws IOException {
        Field diagram = new Graph().input("distances", each.distances()).vietorisRipsPersistence();
        Timing timing = Timing.of(() -> executor.run(Job.of(diagram)));
        Matrix patience = Matrix.of(1, 1, new float[] {each.peerSeconds()});
        List<Peers.Run> runs = peers.run(Map.of("distances", each.distances(), "patience", patience), RIPSER, GUDHI);
        Grid answer = finite(timing.result().get(diagram));
        table.add("CPU Rips, " + each.name(), timing.millis(), answer, runs, "host", TARGET);
    }

    /** With −1 for never, as the peers give it. */
    private static Grid finite(Table bars) {
        float[] cells = new float[3 * bars.rows()];
        for (int i = 0; i < cells.length; i++) {
            double number = bars.get(i / 3, i % 3);
            cells[i] = Double.isInfinite(number) ? -1 : (float) number;
        }
        return Grid.of(3, bars.rows(), cells);
    }

    private static Matrix random(int count) {
        SplittableRandom random = new SplittableRandom(1);
        return symmetric(count, (a, b) -> random.nextDouble());
    }

    private static Matrix ring(int count) {
        SplittableRandom random = new SplittableRandom(1);
        double[] xs = new double[count];
        double[] ys = new double[count];
        for (int i = 0; i < count; i++) {
            double angle = random.nextDouble(2 * Math.PI);
            xs[i] = random.nextGaussian(Math.cos(angle), 0.05);
            ys[i] = random.nextGaussian(Math.sin(angle), 0.05);
        }
        return symmetric(count, (a, b) -> Math.hypot(xs[a] - xs[b], ys[a] - ys[b]));
    }

    private static Matrix symmetric(int count, ToDoubleBiFunction<Integer, Integer> distance) {
        float[] entries = new float[count * count];
        for (int a = 0; a < count; a++) {
            for (int b = a + 1; b < count; b++) {
                entries[a * count + b] = (float) distance.applyAsDouble(a, b);
                entries[b * count + a] = entries[a * count + b];
            }
        }
        return Matrix.of(count, count, entries);
    }
}
