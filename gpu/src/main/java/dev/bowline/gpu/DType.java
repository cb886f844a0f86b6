package dev.bowline.gpu;

import java.math.BigDecimal;
import java.util.Locale;

/** How a value's numbers are stored. A grid or matrix may have either; all else is {@link #F64}. */
public enum DType {
    /** Floats: about seven digits, and every whole number up to 16,777,216. */
    F32,
    /** Doubles: about sixteen digits, and every whole number up to 2⁵³. */
    F64;

    /** A float keeps any number of this many digits. */
    private static final int ROUND_DIGITS = 6;

    /** What one number takes. */
    public int bytes() {
        return this == F32 ? Float.BYTES : Double.BYTES;
    }

    /** The number as a cell would hold it. */
    public double stored(double number) {
        return this == F32 ? (double) (float) number : number;
    }

    /**
     * Whether this is a whole number that would be stored as another, as a count or a time in seconds may be. A round
     * number such as 1e11 stands for a size and not a count, and so does whatever is past 2⁵³.
     */
    public boolean alters(double number) {
        return this == F32
                && stored(number) != number
                && number == Math.rint(number)
                && Math.abs(number) <= 0x1p53
                && BigDecimal.valueOf((long) number).stripTrailingZeros().precision() > ROUND_DIGITS;
    }

    /** As it is written in graph files and messages. */
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
