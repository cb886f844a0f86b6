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
import java.util.Arrays;
import java.util.List;

/** How much each pair of points belongs together, at a width of each point's own. */
final class FuzzyAdjacencyAdaptive implements KernelOp {
    @Override
    public Signature signature() {
        return Signature.of(
                        "fuzzyAdjacencyAdaptive",
                        "The n × n memberships between points that each have their own width. With σᵢ ="
                                + " max(scale·ρᵢ, minSigma), a = exp(−d²/2σᵢ²) and b = exp(−d²/2σⱼ²), an entry is"
                                + " a + b − ab, and 0 on the diagonal. It takes 2 to 16,384 points.")
                .input("points", Kind.POINTS)
                .input("rho", Kind.MATRIX)
                .output("membership", Kind.MATRIX)
                .param(Param.number("scale", 1, 1e-6, 1e6, "σ as a multiple of ρ."))
                .param(Param.number("minSigma", 1e-6, BuiltIns.LENGTH_MIN, BuiltIns.LENGTH_MAX, "The least σ."));
    }

    @Override
    public List<Shape> shapes(Call call) {
        Shape points = call.shape("points");
        Shape pairs = Cells.pairsOf(points);
        if (!call.shape("rho").fits(Shape.matrix(points.rows(), 1))) {
            throw new GraphException(
                    "rho must be one column with a row for each point, but is " + call.shape("rho") + " for " + points);
        }
        return List.of(pairs);
    }

    @Override
    public void launch(Launcher device) {
        int count = device.shape("points").rows();
        float scale = (float) device.number("scale");
        float minSigma = (float) device.number("minSigma");
        double[] points = device.inputDoubles("points");
        float[] rho = device.input("rho");
        float[] membership = device.output("membership");
        Kernel pair = new Kernel() {
            @Override
            public void run() {
                int i = min(getGlobalId(0), getGlobalId(1)); // Both halves then round alike.
                int j = max(getGlobalId(0), getGlobalId(1));
                if (j < count) {
                    double dx = points[2 * i] - points[2 * j];
                    double dy = points[2 * i + 1] - points[2 * j + 1];
                    float exponent = -0.5f * (float) (dx * dx + dy * dy);
                    float sigmaI = max(scale * rho[i], minSigma);
                    float sigmaJ = max(scale * rho[j], minSigma);
                    float a = exp(exponent / (sigmaI * sigmaI));
                    float b = exp(exponent / (sigmaJ * sigmaJ));
                    membership[getGlobalId(1) * count + getGlobalId(0)] = i == j ? 0f : min(1f, a + b - a * b);
                }
            }
        };
        device.launch(pair, count, count);
    }

    @Override
    public void compute(Cpu cpu) {
        int count = cpu.shape("points").rows();
        double[] points = cpu.inputDoubles("points");
        float[] rho = cpu.input("rho");
        float[] membership = cpu.output("membership");
        double scale = cpu.number("scale");
        double minSigma = cpu.number("minSigma");
        double[] falloffs = new double[count];
        Arrays.setAll(falloffs, i -> -0.5 / Math.pow(Math.max(scale * rho[i], minSigma), 2));
        cpu.parallel(count, (from, to) -> {
            for (int i = from; i < to; i++) {
                for (int j = 0; j < count; j++) {
                    double squared = FuzzyAdjacency.squaredDistance(points, i, j);
                    double a = Math.exp(squared * falloffs[i]);
                    double b = Math.exp(squared * falloffs[j]);
                    membership[i * count + j] = i == j ? 0 : (float) (a + b - a * b);
                }
            }
        });
    }
}
