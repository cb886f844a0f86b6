package dev.bowline.gpu.internal.ops;

import com.aparapi.Kernel;
import dev.bowline.gpu.Kind;
import dev.bowline.gpu.Shape;
import dev.bowline.gpu.op.Call;
import dev.bowline.gpu.op.Cpu;
import dev.bowline.gpu.op.KernelOp;
import dev.bowline.gpu.op.Launcher;
import dev.bowline.gpu.op.Param;
import dev.bowline.gpu.op.Signature;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** A box sum or Gaussian blur, as one pass along rows and one along columns. */
final class ConvolveSeparable implements KernelOp {
    @Override
    public Signature signature() {
        return Signature.of(
                        "convolveSeparable",
                        "A box sum or a Gaussian blur. It applies 2·radius + 1 weights along rows and then along columns;"
                                + " past the edge it reads the nearest cell.")
                .input("grid", Kind.GRID)
                .output("out", Kind.GRID)
                .param(Param.choice(
                        "kernel",
                        List.of("box", "gaussian"),
                        "Box weights are all 1, which gives a sum and not a mean. Gaussian weights total 1."))
                .param(Param.integer("radius", 2, 1, BuiltIns.RADIUS_MAX, "Cells on each side of the centre."))
                .param(Param.number("sigma", 0, 0, 1e6, "The Gaussian's σ, in cells; 0 means radius / 3."));
    }

    @Override
    public List<Shape> shapes(Call call) {
        return List.of(call.shape("grid"));
    }

    private static float[] taps(Call call) {
        int radius = call.integer("radius");
        double sigma = call.number("sigma") == 0 ? radius / 3.0 : call.number("sigma");
        boolean box = call.choice("kernel").equals("box");
        double[] weights = IntStream.rangeClosed(-radius, radius)
                .mapToDouble(t -> box ? 1 : Math.exp(-0.5 * Math.pow(t / sigma, 2)))
                .toArray();
        double total = box ? 1 : Arrays.stream(weights).sum();
        float[] taps = new float[weights.length];
        for (int i = 0; i < taps.length; i++) {
            taps[i] = (float) (weights[i] / total);
        }
        return taps;
    }

    @Override
    public void launch(Launcher device) {
        Shape grid = device.shape("grid");
        float[] taps = taps(device);
        float[] between = device.floats(grid.length());
        pass(device, device.input("grid"), between, taps, 1, 0);
        pass(device, between, device.output("out"), taps, 0, 1);
    }

    private static void pass(Launcher device, float[] in, float[] out, float[] taps, int stepX, int stepY) {
        int width = device.shape("grid").columns();
        int height = device.shape("grid").rows();
        int radius = taps.length / 2;
        Kernel convolve = new Kernel() {
            @Override
            public void run() {
                int x = getGlobalId(0);
                int y = getGlobalId(1);
                if (x < width && y < height) {
                    float sum = 0;
                    for (int t = -radius; t <= radius; t++) {
                        int column = min(max(x + t * stepX, 0), width - 1);
                        int row = min(max(y + t * stepY, 0), height - 1);
                        sum = sum + taps[t + radius] * in[row * width + column];
                    }
                    out[y * width + x] = sum;
                }
            }
        };
        device.launch(convolve, width, height);
    }

    /** Columns first: the two passes commute, and this way one padded row is all the scratch there is. */
    @Override
    public void compute(Cpu cpu) {
        int width = cpu.shape("grid").columns();
        int height = cpu.shape("grid").rows();
        float[] taps = taps(cpu);
        int radius = taps.length / 2;
        float[] grid = cpu.input("grid");
        float[] out = cpu.output("out");
        cpu.parallel(height, (from, to) -> {
            double[] line = new double[width + 2 * radius];
            for (int y = from; y < to; y++) {
                Arrays.fill(line, 0);
                for (int t = 0; t < taps.length; t++) {
                    int row = Cells.clamp(y + t - radius, height) * width;
                    double tap = taps[t];
                    for (int x = 0; x < width; x++) {
                        line[radius + x] += tap * grid[row + x];
                    }
                }
                Arrays.fill(line, 0, radius, line[radius]);
                Arrays.fill(line, radius + width, line.length, line[radius + width - 1]);
                for (int x = 0; x < width; x++) {
                    double sum = 0;
                    for (int t = 0; t < taps.length; t++) {
                        sum += taps[t] * line[x + t];
                    }
                    out[y * width + x] = (float) sum;
                }
            }
        });
    }
}
