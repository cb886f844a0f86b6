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

/** The stock start of a Gray–Scott simulation. */
final class GrayScottSeed implements KernelOp {
    @Override
    public Signature signature() {
        return Signature.of(
                        "grayScottSeed",
                        "The usual starting grids of a Gray–Scott simulation. It is u = 1 and v = 0, but for u = 0.5 and v = 0.25"
                                + " within max(2, ⌊min(width, height) / 10⌋) rows and columns of the middle cell.")
                .output("u", Kind.GRID)
                .output("v", Kind.GRID)
                .param(Param.integer("width", 64, 1, Shape.GRID_SIDE_MAX, "Columns."))
                .param(Param.integer("height", 64, 1, Shape.GRID_SIDE_MAX, "Rows."));
    }

    @Override
    public List<Shape> shapes(Call call) {
        Shape grid = Shape.grid(call.integer("width"), call.integer("height"), null);
        return List.of(grid, grid);
    }

    private static int radius(int width, int height) {
        return Math.max(2, Math.min(width, height) / 10);
    }

    @Override
    public void launch(Launcher device) {
        int width = device.integer("width");
        int height = device.integer("height");
        int radius = radius(width, height);
        float[] u = device.output("u");
        float[] v = device.output("v");
        Kernel sow = new Kernel() {
            @Override
            public void run() {
                int x = getGlobalId(0);
                int y = getGlobalId(1);
                if (x < width && y < height) {
                    int away = max(max(x - width / 2, width / 2 - x), max(y - height / 2, height / 2 - y));
                    u[y * width + x] = away <= radius ? 0.5f : 1f;
                    v[y * width + x] = away <= radius ? 0.25f : 0f;
                }
            }
        };
        device.launch(sow, width, height);
    }

    @Override
    public void compute(Cpu cpu) {
        int width = cpu.integer("width");
        int height = cpu.integer("height");
        int radius = radius(width, height);
        float[] u = cpu.output("u");
        float[] v = cpu.output("v");
        Arrays.fill(u, 1);
        for (int y = Cells.clamp(height / 2 - radius, height); y <= Cells.clamp(height / 2 + radius, height); y++) {
            int from = y * width + Cells.clamp(width / 2 - radius, width);
            int to = y * width + Cells.clamp(width / 2 + radius, width) + 1;
            Arrays.fill(u, from, to, 0.5f);
            Arrays.fill(v, from, to, 0.25f);
        }
    }
}
