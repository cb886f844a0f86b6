package dev.bowline.benchmarks.graph;

import dev.bowline.gpu.Field;
import dev.bowline.gpu.Graph;
import dev.bowline.gpu.GraphExecutor;
import dev.bowline.gpu.Job;
import dev.bowline.gpu.Matrix;
import dev.bowline.gpu.Points;
import java.util.stream.IntStream;

/** The distance from each of a million clustered points to its fourth neighbour. It has no peer here. */
final class Neighbours {
    private Neighbours() {}

    static void time(GraphExecutor executor, String where, Ratios table) {
        Points points = new Hotspots(1_000_000).points();
        Field rho = new Graph().input("points", points).kthNeighborDistance(4);
        Timing timing = Timing.of(() -> executor.run(Job.of(rho)));
        Matrix found = timing.result().get(rho);
        for (int i : new int[] {0, 1234, points.count() - 1}) {
            double[] distances = IntStream.range(0, points.count())
                    .mapToDouble(j -> Math.hypot(points.x(i) - points.x(j), points.y(i) - points.y(j)))
                    .sorted()
                    .toArray();
            Timing.check(Math.abs(found.get(i, 0) - distances[4]) < 1e-5, "the 4th neighbour of point " + i);
        }
        table.add(where + " 4th neighbours, 1 M points", timing.millis());
    }
}
