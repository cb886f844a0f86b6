package dev.bowline.gpu.internal.ops;

import com.aparapi.Kernel;
import dev.bowline.gpu.GraphException;
import dev.bowline.gpu.Kind;
import dev.bowline.gpu.Shape;
import dev.bowline.gpu.op.Call;
import dev.bowline.gpu.op.Cpu;
import dev.bowline.gpu.op.KernelOp;
import dev.bowline.gpu.op.Launcher;
import dev.bowline.gpu.op.Param;
import dev.bowline.gpu.op.Signature;
import java.util.List;
import java.util.stream.IntStream;

/** Counts in equal bins. A bin is estimated by division and then settled against the edges that the table shows. */
final class Histogram implements KernelOp {
    /** Threads spread over copies of the counts, about this many counters in all, so that few wait for each other. */
    private static final int COUNTERS = 1 << 14;

    @Override
    public Signature signature() {
        return Signature.of(
                        "histogram",
                        "Counts the cells in equal bins, as rows of `low`, `high` and `count`. As in `numpy.histogram`,"
                                + " a bin holds its low edge, and the last its high edge too.")
                .input("in", Kind.GRID, Kind.MATRIX)
                .output("histogram", Kind.TABLE)
                .param(Param.integer("bins", 10, 1, 65_536, "How many bins."))
                .param(Param.numbers(
                        "range",
                        List.of("low", "high"),
                        -BuiltIns.VALUE_MAX,
                        BuiltIns.VALUE_MAX,
                        "Cells outside it are not counted. Without it, the least cell to the greatest, or ±0.5 around"
                                + " them if they are equal."));
    }

    @Override
    public List<Shape> shapes(Call call) {
        List<Double> range = call.numbers("range");
        if (!range.isEmpty() && range.get(0) >= range.get(1)) {
            throw new GraphException("range must rise from low to high, but found " + range);
        }
        return List.of(Shape.table(call.integer("bins"), "low", "high", "count"));
    }

    @Override
    public void launch(Launcher device) {
        int count = device.shape("in").length();
        int bins = device.integer("bins");
        int copies = Math.max(1, COUNTERS / bins);
        float[] in = device.input("in");
        List<Double> given = device.numbers("range");
        double[] range =
                given.isEmpty() ? Moments.launch(device, in, count) : new double[] {given.get(0), given.get(1)};
        int rangeAt = given.isEmpty() ? Moments.MIN : 0;
        double[] edges = device.doubles(bins + 1);
        int[] counts = device.counters(copies * bins);
        double[] table = device.outputDoubles("histogram");
        Kernel cut = new Kernel() {
            @Override
            public void run() {
                int edge = getGlobalId();
                if (edge <= bins) {
                    double pad = range[rangeAt] == range[rangeAt + 1] ? 0.5 : 0.0;
                    double low = range[rangeAt] - pad;
                    double high = range[rangeAt + 1] + pad;
                    edges[edge] = edge == bins ? high : fma((double) edge, (high - low) / bins, low);
                }
            }
        };
        Kernel costs = new Kernel() {
            @Override
            public void run() {
                int i = getGlobalId();
                if (i < count && in[i] >= edges[0] && in[i] <= edges[bins]) {
                    double value = in[i];
                    int bin = min((int) ((value - edges[0]) / max(edges[bins] - edges[0], 1e-300) * bins), bins - 1);
                    bin = value < edges[bin] ? bin - 1 : bin;
                    bin = value >= edges[bin + 1] ? min(bin + 1, bins - 1) : bin;
                    atomicAdd(counts, (i % copies) * bins + bin, 1);
                }
            }
        };
        Kernel total = new Kernel() {
            @Override
            public void run() {
                int bin = getGlobalId();
                if (bin < bins) {
                    int sum = 0;
                    for (int copy = 0; copy < copies; copy++) {
                        sum = sum + counts[copy * bins + bin];
                    }
                    table[3 * bin] = edges[bin];
                    table[3 * bin + 1] = edges[bin + 1];
                    table[3 * bin + 2] = sum;
                }
            }
        };
        device.launch(cut, bins + 1);
        device.launch(costs, count);
        device.launch(total, bins);
    }

    @Override
    public void compute(Cpu cpu) {
        int bins = cpu.integer("bins");
        float[] in = cpu.input("in");
        double[] edges = edges(cpu, in, bins);
        double span = Math.max(edges[bins] - edges[0], 1e-300);
        double[] table = cpu.outputDoubles("histogram");
        cpu.parallel(in.length, (from, to) -> {
            int[] counts = new int[bins];
            for (int i = from; i < to; i++) {
                double value = in[i];
                if (value >= edges[0] && value <= edges[bins]) {
                    int bin = Math.min((int) ((value - edges[0]) / span * bins), bins - 1);
                    bin -= value < edges[bin] ? 1 : 0;
                    counts[value >= edges[bin + 1] ? Math.min(bin + 1, bins - 1) : bin]++;
                }
            }
            synchronized (table) {
                for (int bin = 0; bin < bins; bin++) {
                    table[3 * bin + 2] += counts[bin];
                }
            }
        });
        for (int bin = 0; bin < bins; bin++) {
            System.arraycopy(edges, bin, table, 3 * bin, 2);
        }
    }

    private static double[] edges(Cpu cpu, float[] in, int bins) {
        List<Double> range = cpu.numbers("range");
        if (range.isEmpty()) {
            Moments moments = Moments.of(cpu, in);
            double pad = moments.min() == moments.max() ? 0.5 : 0;
            range = List.of(moments.min() - pad, moments.max() + pad);
        }
        double low = range.get(0);
        double high = range.get(1);
        return IntStream.rangeClosed(0, bins)
                .mapToDouble(edge -> edge == bins ? high : Math.fma(edge, (high - low) / bins, low))
                .toArray();
    }
}
