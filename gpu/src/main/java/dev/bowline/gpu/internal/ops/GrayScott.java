package dev.bowline.gpu.internal.ops;

import dev.bowline.gpu.GraphException;
import dev.bowline.gpu.op.Call;

/**
 * The size and rates of a Gray–Scott simulation.
 *
 * <p>Both ways of running it cut the grids into pieces, and give each piece a halo as wide as the steps that it will
 * take alone. Past the grid's edge the halo holds the opposite side, or for a clamped edge a mirror image. Neighbours
 * are added as (left + right) + (above + below), so an image stays exact from step to step, and no step needs to know
 * where the edge is.
 */
record GrayScott(int width, int height, boolean wraps, float du, float dv, float feed, float loss, float dt) {
    /** The widest halo. Much of a wider one's work would be done twice. */
    static final int STEPS_PER_PASS_MAX = 8;

    /** How far rounding may take a concentration past the end of its range. */
    static final float ROUNDING = 1e-5f;

    /** Why steps go wrong although the rates are stable at rest. */
    static final String TOO_FAST = "the reaction is too fast for this dt; lower dt, and raise steps to match";

    /** A grid for each reagent. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Grids(float[] u, float[] v) {
        String describe(int cell, int width) {
            return "u = " + u[cell] + " and v = " + v[cell] + " at row " + (cell / width + 1) + ", column "
                    + (cell % width + 1);
        }
    }

    /** Takes some steps in one pass over memory. */
    interface Pass {
        void run(int steps, Grids from, Grids to);
    }

    static GrayScott of(Call call) {
        return new GrayScott(
                call.shape("u").columns(),
                call.shape("u").rows(),
                call.choice("boundary").equals("wrap"),
                (float) call.number("du"),
                (float) call.number("dv"),
                (float) call.number("feed"),
                (float) (call.number("feed") + call.number("kill")),
                (float) call.number("dt"));
    }

    /**
     * Refuses rates at which a ripple on the resting state, u = 1 and v = 0, grows. The shortest ripple is a chequerboard,
     * whose Laplacian is −8 times itself, so a step multiplies it by 1 − dt·(8·spread + decay). That must not pass −1.
     */
    static void requireStable(Call call) {
        double dt = call.number("dt");
        double feed = call.number("feed");
        double u = 8 * call.number("du") + feed;
        double v = 8 * call.number("dv") + feed + call.number("kill");
        double rate = Math.max(u, v);
        if (dt * rate > 2) {
            throw new GraphException("it is unstable: dt·(" + (u >= v ? "8·du + feed" : "8·dv + feed + kill") + ") is "
                    + (float) (dt * rate) + ", and must be at most 2; lower dt to below " + (float) (2 / rate)
                    + ", and raise steps to match");
        }
    }

    /** The greatest v at which a ripple in u does not grow: dt·(8·du + feed + v²) is then 2. */
    float stableV() {
        return (float) Math.sqrt(Math.max(0, 2.0 / dt - 8.0 * du - feed));
    }

    /** After how many cells an axis of this size repeats, with its mirror image if it has one. */
    int period(int size) {
        return wraps ? size : 2 * size;
    }

    /** The index on the grid that stands for any index on an axis of this size. */
    int fold(int index, int size) {
        int phase = Math.floorMod(index, period(size));
        return Math.min(phase, 2 * size - 1 - phase);
    }
}
