package dev.bowline.gpu.internal.ops;

import static java.util.Objects.requireNonNullElseGet;

import dev.bowline.gpu.op.Cpu;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Several Gray–Scott steps on a band of rows, which stays in one core's cache. Each row is an array of its own and each
 * loop is short, with one index for all its arrays, because HotSpot turns only such loops into vector instructions.
 */
final class GrayScottBand {
    /**
     * Adding this and taking it away rounds a small v to a multiple of 2⁻⁵⁹, whose square is still a normal float. Where v
     * fades out it would otherwise be subnormal, and some processors take many times as long over such numbers.
     */
    private static final float FAINT = 0x1p-36f;

    private final GrayScott model;
    private final float[][] u;
    private final float[][] v;
    private final float[] left;
    private final float[] right;

    private GrayScottBand(GrayScott model, int rowsWithHalo) {
        this.model = model;
        u = new float[rowsWithHalo][model.width()];
        v = new float[rowsWithHalo][model.width()];
        left = new float[model.width()];
        right = new float[model.width()];
    }

    static GrayScott.Pass pass(Cpu cpu, GrayScott model) {
        // Enough bands for all cores, unless that would make them mostly halo.
        int rows =
                Math.max(16, Math.min(64, model.height() / Runtime.getRuntime().availableProcessors() / 2));
        int rowsWithHalo = Math.min(rows, model.height()) + 2 * GrayScott.STEPS_PER_PASS_MAX;
        Queue<GrayScottBand> idle = new ConcurrentLinkedQueue<>();
        int bands = (model.height() + rows - 1) / rows;
        cpu.reserve(Cells.threadsFor(bands) * 2L * (rowsWithHalo + 1) * model.width() * Float.BYTES);
        return (steps, from, to) -> {
            AtomicBoolean suspect = new AtomicBoolean();
            cpu.parallel(bands, (first, end) -> {
                GrayScottBand band = requireNonNullElseGet(idle.poll(), () -> new GrayScottBand(model, rowsWithHalo));
                for (int top = first * rows; top < end * rows; top += rows) {
                    int count = Math.min(rows, model.height() - top);
                    band.advance(top, count, steps, from, to);
                    if (Concentrations.firstOutside(to, 1, top * model.width(), (top + count) * model.width()) >= 0) {
                        suspect.set(true);
                    }
                }
                idle.add(band);
            });
            if (suspect.get()) {
                Concentrations.requireInRange(from, to, model.width());
            }
        };
    }

    /** A row's next values replace the row above it, so with each step the band moves up by one and loses two. */
    private void advance(int top, int rows, int steps, GrayScott.Grids from, GrayScott.Grids to) {
        int width = model.width();
        for (int i = 0; i < rows + 2 * steps; i++) {
            int start = model.fold(top - steps + i, model.height()) * width;
            System.arraycopy(from.u(), start, u[i], 0, width);
            System.arraycopy(from.v(), start, v[i], 0, width);
        }
        for (int halo = steps - 1; halo >= 0; halo--) {
            for (int i = 0; i < rows + 2 * halo; i++) {
                laplacian(u[i], u[i + 1], u[i + 2]);
                laplacian(v[i], v[i + 1], v[i + 2]);
                stepU(u[i], u[i + 1], v[i + 1]);
                stepV(v[i], u[i + 1], v[i + 1]);
            }
        }
        for (int i = 0; i < rows; i++) {
            System.arraycopy(u[i], 0, to.u(), (top + i) * width, width);
            System.arraycopy(v[i], 0, to.v(), (top + i) * width, width);
        }
    }

    /** Leaves the row's Laplacian in {@code above}. */
    private void laplacian(float[] above, float[] row, float[] below) {
        int width = row.length;
        System.arraycopy(row, 0, left, 1, width - 1);
        System.arraycopy(row, 1, right, 0, width - 1);
        left[0] = row[model.fold(-1, width)];
        right[width - 1] = row[model.fold(width, width)];
        for (int x = 0; x < width; x++) {
            above[x] = (left[x] + right[x]) + (above[x] + below[x]) - 4 * row[x];
        }
    }

    /** Turns the Laplacian of u into the next u. */
    private void stepU(float[] next, float[] a, float[] b) {
        float du = model.du();
        float feed = model.feed();
        float dt = model.dt();
        for (int x = 0; x < next.length; x++) {
            next[x] = a[x] + dt * (du * next[x] - a[x] * b[x] * b[x] + feed * (1 - a[x]));
        }
    }

    private void stepV(float[] next, float[] a, float[] b) {
        float dv = model.dv();
        float loss = model.loss();
        float dt = model.dt();
        for (int x = 0; x < next.length; x++) {
            next[x] = (b[x] + dt * (dv * next[x] + a[x] * b[x] * b[x] - loss * b[x]) + FAINT) - FAINT;
        }
    }
}
