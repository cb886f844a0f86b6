package dev.bowline.gpu.internal.ops;

import dev.bowline.gpu.GraphException;
import dev.bowline.gpu.internal.ops.GrayScott.Grids;

/** The range that the Gray–Scott equations keep: nothing is negative, and u never rises above both 1 and its start. */
final class Concentrations {
    private Concentrations() {}

    /** The first of some cells that is negative or NaN, or whose u is above the ceiling; −1 if there is none. */
    static int firstOutside(Grids grids, float ceiling, int from, int to) {
        float[] u = grids.u();
        float[] v = grids.v();
        float most = ceiling * (1 + GrayScott.ROUNDING);
        for (int cell = from; cell < to; cell++) {
            if (!(u[cell] >= -GrayScott.ROUNDING && u[cell] <= most && v[cell] >= -GrayScott.ROUNDING)) {
                return cell;
            }
        }
        return -1;
    }

    /** Refuses steps that ended out of range, and blames their start if that was out of range already. */
    static void requireInRange(Grids before, Grids after, int width) {
        int cells = before.u().length;
        float ceiling = 1;
        for (float u : before.u()) {
            ceiling = u > ceiling ? u : ceiling;
        }
        int outside = firstOutside(after, ceiling, 0, cells);
        if (outside >= 0) {
            int negative = firstOutside(before, ceiling, 0, cells);
            throw new GraphException(
                    negative >= 0
                            ? "it starts from " + before.describe(negative, width)
                                    + ", but a concentration cannot be negative"
                            : "it reaches " + after.describe(outside, width) + ", which is out of range: "
                                    + GrayScott.TOO_FAST);
        }
    }
}
