package dev.bowline.gpu.internal.kernel;

import com.aparapi.Kernel;

/**
 * What every generated kernel has in common. A work group sweeps down one tile. Each work item keeps the last rows of a
 * few columns in registers, and learns its neighbours' through local memory.
 *
 * <p>Aparapi cannot translate overloads, so the methods that generated code calls have their type in their name. It
 * keeps the meaning of != for NaN, but not of &lt;.
 */
@SuppressWarnings({"NullAway.Init", "SelfComparison", "IdentityBinaryExpression"}) // Launches set the fields.
public abstract class CellKernel extends Kernel {
    protected int width;
    protected int height;

    /** 1 if the grid repeats past its edge, or 2 if it does so with a mirror image between. */
    protected int copies;

    /** The columns and rows that a work group gives. */
    protected int tileWidth;

    protected int tileHeight;
    protected int halo;

    /**
     * Adding −0 changes no number, but a product that is added to it cannot be fused with a later sum. The compiler
     * would otherwise round one way within a kernel, and another way between two.
     */
    protected float zero = -0f;

    protected int[] status;
    protected int culprit;

    /** Fills the registers for the first turn. */
    protected abstract void begin(int turn, int lane, int left, int top, int right, int bottom);

    /** Computes a row of each value, and stores and checks the cells that lie within the tile. */
    protected abstract void turn(int turn, int lane, int left, int top, int right, int bottom);

    @Override
    public void run() {
        int lane = getLocalId(0);
        int left = getGroupId(0) * tileWidth;
        int top = getGroupId(1) * tileHeight;
        int right = min(left + tileWidth, width);
        int bottom = min(top + tileHeight, height);
        begin(top - halo, lane, left, top, right, bottom);
        for (int turn = top - halo; turn < bottom + halo; turn++) {
            turn(turn, lane, left, top, right, bottom);
        }
    }

    /** Called in each turn with the sum of its checks. After the loop, PoCL would heed only the first lane's. */
    protected void report(float faults) {
        if (faults != 0f && status[0] == 0) {
            status[0] = culprit;
        }
    }

    /** The place on an axis of this size that stands for any other. */
    protected int fold(int place, int size) {
        int folded = place;
        if (place < 0 || place >= size) {
            int period = copies * size;
            int phase = (place % period + period) % period;
            folded = min(phase, 2 * size - 1 - phase);
        }
        return folded;
    }

    protected int clamp(int place, int size) {
        return min(max(place, 0), size - 1);
    }

    protected float minFloat(float a, float b) {
        float lesser = a < b ? a : b;
        return a != a || b != b ? a + b : lesser;
    }

    protected double minDouble(double a, double b) {
        double lesser = a < b ? a : b;
        return a != a || b != b ? a + b : lesser;
    }

    protected float maxFloat(float a, float b) {
        float greater = a > b ? a : b;
        return a != a || b != b ? a + b : greater;
    }

    protected double maxDouble(double a, double b) {
        double greater = a > b ? a : b;
        return a != a || b != b ? a + b : greater;
    }

    protected float powFloat(float a, float b) {
        float power = pow(a, b);
        return a != a || b != b ? a + b : power;
    }

    protected double powDouble(double a, double b) {
        double power = pow(a, b);
        return a != a || b != b ? a + b : power;
    }

    protected float selectFloat(float condition, float then, float otherwise) {
        float chosen = condition != 0f ? then : otherwise;
        return condition != condition ? condition : chosen;
    }

    protected double selectDouble(double condition, double then, double otherwise) {
        double chosen = condition != 0.0 ? then : otherwise;
        return condition != condition ? condition : chosen;
    }
}
