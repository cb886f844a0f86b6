package dev.bowline.benchmarks.graph;

import dev.bowline.gpu.Result;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;

/**
 * Medians, taken as for the peers: after two runs to warm up, of five, with more of each to fill half a second.
 *
 * @param millis by the caller's clock
 * @param nodeMillis the sum of the nodes' times in the report, which on a GPU are those of their kernels
 */
record Timing(double millis, double nodeMillis, Result result) {
    private static final double PHASE_MILLIS = 500;

    /** Holds every run to the same bits, and to no fallback. */
    static Timing of(Supplier<Result> work) {
        Result first = work.get();
        check(first.report().fallbacks().isEmpty(), first.report().summary());
        repeat(work, first, 1);
        List<Timing> runs = repeat(work, first, 5);
        return new Timing(median(runs, Timing::millis), median(runs, Timing::nodeMillis), first);
    }

    private static List<Timing> repeat(Supplier<Result> work, Result first, int runsMin) {
        List<Timing> runs = new ArrayList<>();
        while (runs.size() < runsMin
                || runs.stream().mapToDouble(Timing::millis).sum() < PHASE_MILLIS) {
            long started = System.nanoTime();
            Result result = work.get();
            double millis = (System.nanoTime() - started) / 1e6;
            check(result.report().fallbacks().isEmpty(), result.report().summary());
            check(result.values().equals(first.values()), "two runs differ");
            double nodeMillis = result.report().nodes().stream()
                    .mapToDouble(node -> node.elapsed().toNanos() / 1e6)
                    .sum();
            runs.add(new Timing(millis, nodeMillis, first));
        }
        return runs;
    }

    private static double median(List<Timing> runs, ToDoubleFunction<Timing> time) {
        return runs.stream().mapToDouble(time).sorted().toArray()[runs.size() / 2];
    }

    static void check(boolean right, String otherwise) {
        if (!right) {
            throw new IllegalStateException("a result is wrong: " + otherwise);
        }
    }
}
