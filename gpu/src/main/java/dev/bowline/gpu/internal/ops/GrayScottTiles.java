package dev.bowline.gpu.internal.ops;

import com.aparapi.Kernel;
import dev.bowline.gpu.op.Launcher;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Several Gray–Scott steps in one pass over the device's memory. A work group loads a square tile, steps it, and stores
 * all but the halo, which each step spoils by one more cell. A work item keeps a strip of one column in registers, and
 * learns its neighbours through local memory. A concentration that is out of range is stored as NaN, which fails the node.
 */
final class GrayScottTiles extends Kernel {
    /** Two tiles of floats fill the 32 KiB of local memory that OpenCL promises. */
    private static final int SIDE = 64;

    private static final int STRIP = 16;
    private static final int STRIPS = SIDE / STRIP;

    @Local
    private final float[] tileU = new float[SIDE * SIDE];

    @Local
    private final float[] tileV = new float[SIDE * SIDE];

    private final float[] u;
    private final float[] v;
    private final float[] nextU;
    private final float[] nextV;
    private final int steps;
    private final int width;
    private final int height;
    private final int periodX;
    private final int periodY;
    private final float du;
    private final float dv;
    private final float feed;
    private final float loss;
    private final float dt;

    private GrayScottTiles(GrayScott model, int steps, GrayScott.Grids from, GrayScott.Grids to) {
        this.steps = steps;
        u = from.u();
        v = from.v();
        nextU = to.u();
        nextV = to.v();
        width = model.width();
        height = model.height();
        periodX = model.period(width);
        periodY = model.period(height);
        du = model.du();
        dv = model.dv();
        feed = model.feed();
        loss = model.loss();
        dt = model.dt();
    }

    static GrayScott.Pass pass(Launcher device, GrayScott model) {
        // A kernel holds its local memory on the heap too, so passes that are alike share one.
        Map<List<Object>, GrayScottTiles> kernels = new HashMap<>();
        return (steps, from, to) -> {
            int kept = SIDE - 2 * steps;
            int across = (model.width() + kept - 1) / kept;
            int down = (model.height() + kept - 1) / kept;
            GrayScottTiles kernel = kernels.computeIfAbsent(
                    List.of(steps, from.u(), to.u()), key -> new GrayScottTiles(model, steps, from, to));
            device.launch(kernel, across * SIDE, down * STRIPS, SIDE, STRIPS);
        };
    }

    @Override
    public void run() {
        int column = getLocalId(0);
        int top = getLocalId(1) * STRIP;
        int x = getGroupId(0) * (SIDE - 2 * steps) - steps + column;
        int y = getGroupId(1) * (SIDE - 2 * steps) - steps + top;
        float[] stripU = new float[STRIP];
        float[] stripV = new float[STRIP];
        float most = 1f;
        int sourceX = fold(x, width, periodX);
        for (int i = 0; i < STRIP; i++) {
            int cell = fold(y + i, height, periodY) * width + sourceX;
            stripU[i] = u[cell];
            stripV[i] = v[cell];
            most = max(most, stripU[i]);
        }

        int own = top * SIDE + column;
        int left = top * SIDE + max(column - 1, 0);
        int right = top * SIDE + min(column + 1, SIDE - 1);
        int above = max(top - 1, 0) * SIDE + column;
        int below = min(top + STRIP, SIDE - 1) * SIDE + column;
        for (int step = 0; step < steps; step++) {
            for (int i = 0; i < STRIP; i++) {
                tileU[own + i * SIDE] = stripU[i];
                tileV[own + i * SIDE] = stripV[i];
            }
            localBarrier();
            float aboveU = tileU[above];
            float aboveV = tileV[above];
            for (int i = 0; i < STRIP; i++) {
                float a = stripU[i];
                float b = stripV[i];
                float belowU = i < STRIP - 1 ? stripU[i + 1] : tileU[below];
                float belowV = i < STRIP - 1 ? stripV[i + 1] : tileV[below];
                float aroundU = (tileU[left + i * SIDE] + tileU[right + i * SIDE]) + (aboveU + belowU);
                float aroundV = (tileV[left + i * SIDE] + tileV[right + i * SIDE]) + (aboveV + belowV);
                // Spelled out, so that the compiler has no choice of what to fuse, and every cell rounds alike.
                float reaction = a * b * b;
                stripU[i] = fma(dt, fma(du, fma(-4f, a, aroundU), fma(feed, 1f - a, -reaction)), a);
                stripV[i] = fma(dt, fma(dv, fma(-4f, b, aroundV), fma(-loss, b, reaction)), b);
                aboveU = a;
                aboveV = b;
            }
            localBarrier();
        }

        tileU[getLocalId(1) * SIDE + column] = most;
        localBarrier();
        int rows = column >= steps && column < SIDE - steps && x < width ? min(SIDE - steps - top, height - y) : 0;
        for (int i = 0; i < STRIP; i++) {
            if (top + i >= steps && i < rows) {
                // Only a u above 1 needs the greatest that the whole tile started with.
                for (int other = 0; stripU[i] > most * (1f + GrayScott.ROUNDING) && other < STRIPS * SIDE; other++) {
                    most = max(most, tileU[other]);
                }
                float checked = stripU[i] > most * (1f + GrayScott.ROUNDING) ? Float.NaN : stripU[i];
                nextU[(y + i) * width + x] = min(stripU[i], stripV[i]) < -GrayScott.ROUNDING ? Float.NaN : checked;
                nextV[(y + i) * width + x] = stripV[i];
            }
        }
    }

    /** As {@link GrayScott#fold}, with no division for the many that are on the grid. */
    private int fold(int index, int size, int period) {
        int folded = index;
        if (index < 0 || index >= size) {
            int phase = (index + GrayScott.STEPS_PER_PASS_MAX * period) % period;
            folded = min(phase, 2 * size - 1 - phase);
        }
        return folded;
    }
}
