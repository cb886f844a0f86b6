package dev.bowline.gpu.internal.ops;

import com.aparapi.Kernel;
import dev.bowline.gpu.GraphException;
import dev.bowline.gpu.internal.ops.GrayScott.Grids;
import dev.bowline.gpu.op.Cpu;
import dev.bowline.gpu.op.Launcher;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Finds where Gray–Scott steps have gone unstable without leaving the range. The reaction adds v² to the decay of u, so
 * rates that are stable at rest are not where v is large. A sound run may pass through such a place, so a cell counts
 * only if a ripple has grown there: in u, it and its diagonal neighbours all stand above the other four, or below them.
 */
final class Chequerboard {
    /** By how much. */
    private static final float RIPPLE_MAX = 0.01f;

    private Chequerboard() {}

    /** Fails the node by writing NaN to v, which no other work item reads. */
    static void launch(Launcher device, GrayScott model, Grids grids) {
        int width = model.width();
        int height = model.height();
        float stable = model.stableV();
        float[] u = grids.u();
        float[] v = grids.v();
        Kernel check = new Kernel() {
            @Override
            public void run() {
                int x = getGlobalId(0) + 1;
                int y = getGlobalId(1) + 1;
                if (x < width - 1 && y < height - 1 && v[y * width + x] > stable) {
                    if (ripple(u, y * width + x, width) > RIPPLE_MAX) {
                        v[y * width + x] = Float.NaN;
                    }
                }
            }
        };
        device.launch(check, width, height);
    }

    static void requireNone(Cpu cpu, GrayScott model, Grids grids) {
        int width = model.width();
        float stable = model.stableV();
        float[] u = grids.u();
        float[] v = grids.v();
        AtomicInteger first = new AtomicInteger(u.length);
        cpu.parallel(model.height(), (from, to) -> {
            for (int y = Math.max(from, 1); y < Math.min(to, model.height() - 1); y++) {
                for (int cell = y * width + 1; cell < (y + 1) * width - 1; cell++) {
                    if (v[cell] > stable && ripple(u, cell, width) > RIPPLE_MAX) {
                        first.accumulateAndGet(cell, Math::min);
                    }
                }
            }
        });
        if (first.get() < u.length) {
            throw new GraphException(
                    "it is unstable where " + grids.describe(first.get(), width) + ": " + GrayScott.TOO_FAST);
        }
    }

    /** The gap between the two colours of the 3 × 3 cells around one; negative if they overlap. Kernels call it too. */
    static float ripple(float[] u, int cell, int width) {
        float above = Float.MAX_VALUE;
        float below = Float.MAX_VALUE;
        for (int even = 0; even < 9; even = even + 2) {
            for (int odd = 1; odd < 9; odd = odd + 2) {
                float gap =
                        u[cell + (even / 3 - 1) * width + even % 3 - 1] - u[cell + (odd / 3 - 1) * width + odd % 3 - 1];
                above = gap < above ? gap : above;
                below = -gap < below ? -gap : below;
            }
        }
        return above > below ? above : below;
    }
}
