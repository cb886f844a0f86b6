package dev.bowline.gpu.internal.ops;

import com.aparapi.Kernel;
import dev.bowline.gpu.Kind;
import dev.bowline.gpu.Shape;
import dev.bowline.gpu.op.Call;
import dev.bowline.gpu.op.Cpu;
import dev.bowline.gpu.op.KernelOp;
import dev.bowline.gpu.op.Launcher;
import dev.bowline.gpu.op.Signature;
import java.util.List;

/** The ops that read a cell's four neighbours. */
enum Derivative implements KernelOp {
    GRADIENT_MAGNITUDE(
            "gradientMagnitude",
            "The length of the gradient, by central differences. Its unit is one cell; past the edge it reads the"
                    + " nearest cell."),
    LAPLACIAN(
            "laplacian",
            "The sum of a cell's four neighbours, minus four times the cell. Past the edge it reads the nearest cell, as"
                    + " `scipy.ndimage.laplace` does in mode `nearest`.");

    private final String opName;
    private final String description;

    Derivative(String opName, String description) {
        this.opName = opName;
        this.description = description;
    }

    @Override
    public Signature signature() {
        return Signature.of(opName, description).input("grid", Kind.GRID).output("out", Kind.GRID);
    }

    @Override
    public List<Shape> shapes(Call call) {
        return List.of(call.shape("grid"));
    }

    @Override
    public void launch(Launcher device) {
        int width = device.shape("grid").columns();
        int height = device.shape("grid").rows();
        int laplacian = this == LAPLACIAN ? 1 : 0;
        float[] grid = device.input("grid");
        float[] out = device.output("out");
        Kernel stencil = new Kernel() {
            @Override
            public void run() {
                int x = getGlobalId(0);
                int y = getGlobalId(1);
                if (x < width && y < height) {
                    float centre = grid[y * width + x];
                    float left = grid[y * width + max(x - 1, 0)];
                    float right = grid[y * width + min(x + 1, width - 1)];
                    float up = grid[max(y - 1, 0) * width + x];
                    float down = grid[min(y + 1, height - 1) * width + x];
                    out[y * width + x] = laplacian == 1
                            ? (left - centre) + (right - centre) + (up - centre) + (down - centre)
                            : 0.5f * hypot(right - left, down - up);
                }
            }
        };
        device.launch(stencil, width, height);
    }

    @Override
    public void compute(Cpu cpu) {
        int width = cpu.shape("grid").columns();
        int height = cpu.shape("grid").rows();
        float[] grid = cpu.input("grid");
        float[] out = cpu.output("out");
        cpu.parallel(height, (from, to) -> {
            for (int y = from; y < to; y++) {
                int above = Cells.clamp(y - 1, height) * width;
                int below = Cells.clamp(y + 1, height) * width;
                for (int x = 0; x < width; x++) {
                    double left = grid[y * width + Cells.clamp(x - 1, width)];
                    double right = grid[y * width + Cells.clamp(x + 1, width)];
                    double up = grid[above + x];
                    double down = grid[below + x];
                    out[y * width + x] = (float)
                            (this == LAPLACIAN
                                    ? left + right + up + down - 4.0 * grid[y * width + x]
                                    : 0.5 * Math.sqrt((right - left) * (right - left) + (down - up) * (down - up)));
                }
            }
        });
    }
}
