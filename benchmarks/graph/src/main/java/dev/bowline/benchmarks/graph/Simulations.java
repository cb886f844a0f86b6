package dev.bowline.benchmarks.graph;

import dev.bowline.benchmarks.graph.Peers.Peer;
import dev.bowline.benchmarks.graph.Ratios.Target;
import dev.bowline.gpu.Field;
import dev.bowline.gpu.GraphExecutor;
import dev.bowline.gpu.Grid;
import dev.bowline.gpu.Job;
import dev.bowline.gpu.Result;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;

/** What heat and Gray–Scott share: how they start, and how a tick is timed. */
final class Simulations {
    /** As in {@code peers.py}. Answers are compared after this many. */
    static final int STEPS = 200;

    /** Bowline has no run that starts and ends on the device, so it is charged its transfers, over many steps. */
    static final int LONG_STEPS = 10_000;

    static final String TORCH = "torch.compile";

    private static final int PATCH = 8;

    /** @param answer the last sink, after as many ticks as the peers take */
    record Tick(double millis, Grid answer, Result timed) {}

    private Simulations() {}

    /** Times one tick, as its share of a run of so many. */
    static Tick tick(GraphExecutor executor, int ticks, Field... sinks) {
        Result brief = executor.run(Job.of(sinks).steps(STEPS));
        Timing.check(brief.report().fallbacks().isEmpty(), brief.report().summary());
        Timing timing = Timing.of(() -> executor.run(Job.of(sinks).steps(ticks)));
        return new Tick(timing.millis() / ticks, brief.get(sinks[sinks.length - 1]), timing.result());
    }

    /** The row of a step on the GPU. PyTorch's second form has no target, and stands beside the others as a peer. */
    static void addStep(Ratios table, String workload, double millis, Grid answer, List<Peers.Run> runs, double least) {
        List<Peers.Run> forms = new ArrayList<>(runs);
        for (Peers.Run run : runs) {
            if (run.measurements().containsKey("graphed")) {
                Peer graphed = new Peer(
                        "torch, CUDA graph", run.peer().id(), run.peer().tolerance());
                forms.add(new Peers.Run(graphed, Map.of("device", run.millis("graphed")), run.answer()));
            }
        }
        table.add(workload, millis, answer, forms, "device", Target.of(least, TORCH));
    }

    /** Random patches, since noise cell by cell can die out and leave nothing to check. */
    static Grid patches(int side, float most, SplittableRandom random) {
        float[] cells = new float[side * side];
        double[] patches = random.doubles(cells.length / PATCH / PATCH, 0, most).toArray();
        for (int i = 0; i < cells.length; i++) {
            cells[i] = (float) patches[i / side / PATCH * (side / PATCH) + i % side / PATCH];
        }
        return Grid.of(side, side, cells);
    }
}
