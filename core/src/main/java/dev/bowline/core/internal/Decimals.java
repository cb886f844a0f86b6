package dev.bowline.core.internal;

import java.math.BigDecimal;
import java.math.RoundingMode;

/** Gives equal numbers one form. */
public final class Decimals {
    private Decimals() {}

    /** As {@link BigDecimal#stripTrailingZeros}, which divides once for each zero. */
    public static BigDecimal shortest(BigDecimal value) {
        if (value.precision() < 19) {
            return value.stripTrailingZeros();
        }
        String digits = value.unscaledValue().toString();
        int zeros = 0;
        while (digits.charAt(digits.length() - 1 - zeros) == '0') {
            zeros++;
        }
        return value.setScale(value.scale() - zeros, RoundingMode.UNNECESSARY);
    }

    /** With no exponent and no needless zero: 1002.0 and 1.002e3 are both {@code 1002}. */
    public static String plain(BigDecimal value) {
        return shortest(value).toPlainString();
    }

    /** A {@code Long} if it is whole and fits one, otherwise the shortest {@code BigDecimal}. */
    public static Number canonical(BigDecimal value) {
        BigDecimal shortest = shortest(value);
        boolean isLong = shortest.scale() <= 0
                && shortest.precision() - shortest.scale() <= 19
                && shortest.toBigInteger().bitLength() < Long.SIZE;
        return isLong ? (Number) shortest.longValue() : shortest;
    }
}
