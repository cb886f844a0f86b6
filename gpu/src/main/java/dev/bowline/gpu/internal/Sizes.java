package dev.bowline.gpu.internal;

import java.util.Locale;

/** Writes sizes for messages. */
public final class Sizes {
    private Sizes() {}

    /** A size in words: "1.5 GiB". */
    public static String bytes(long count) {
        int power = Math.min(4, (63 - Long.numberOfLeadingZeros(Math.max(1, count))) / 10);
        return power == 0
                ? count + " bytes"
                : String.format(Locale.ROOT, "%.1f %ciB", count / Math.pow(1024, power), " KMGT".charAt(power));
    }
}
