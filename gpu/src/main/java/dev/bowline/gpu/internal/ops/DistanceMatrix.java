package dev.bowline.gpu.internal.ops;

import dev.bowline.gpu.GraphException;

/** The distances between pairs, from a matrix that is symmetric or has zeros for one triangle. The diagonal is not read. */
final class DistanceMatrix {
    /** Two ways of computing one distance may differ by this much of it: a few of a float's last bits. */
    private static final float ROUNDING = 1e-6f;

    private final float[] entries;
    private final int count;
    private final boolean lowerOnly;

    /** Refuses a negative distance, and triangles that disagree. */
    DistanceMatrix(float[] entries, int count) {
        this.entries = entries;
        this.count = count;
        float upper = 0;
        float lower = 0;
        for (int row = 0; row < count; row++) {
            for (int column = 0; column < count; column++) {
                float length = entries[row * count + column];
                if (row != column && length < 0) {
                    throw new GraphException(describe(row, column) + ", but a distance cannot be negative");
                } else if (row < column && length > upper) {
                    upper = length;
                } else if (row > column && length > lower) {
                    lower = length;
                }
            }
        }
        lowerOnly = upper == 0;
        if (upper > 0 && lower > 0) {
            // A distance such as 1 − correlation has the rounding of 1, however small it is.
            requireSymmetric(Math.ulp(Math.min(1, upper)));
        }
    }

    private void requireSymmetric(float slack) {
        for (int a = 0; a < count; a++) {
            for (int b = a + 1; b < count; b++) {
                float above = entries[a * count + b];
                if (Math.abs(above - entries[b * count + a]) > ROUNDING * above + slack) {
                    throw new GraphException(describe(a, b) + ", but " + describe(b, a)
                            + "; distances must be the same both ways, or fill one triangle and leave the other 0");
                }
            }
        }
    }

    private String describe(int row, int column) {
        return "row " + (row + 1) + ", column " + (column + 1) + " is " + entries[row * count + column];
    }

    int count() {
        return count;
    }

    /** For a less than b. Never −0. */
    float between(int a, int b) {
        return Math.abs(entries[lowerOnly ? b * count + a : a * count + b]);
    }
}
