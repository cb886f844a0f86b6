package dev.bowline.gpu.internal;

import java.nio.DoubleBuffer;
import java.util.Arrays;

/**
 * Doubles in several arrays, all of one length but the last. The JVM clears a new array on one thread, which takes
 * longer than many need to make and fill it in pieces. A device reads them as they are; the CPU has them joined, once.
 */
public final class SplitArray {
    private final int length;
    private volatile double[][] arrays;

    public SplitArray(double[][] arrays) {
        this.arrays = arrays;
        length = Arrays.stream(arrays).mapToInt(array -> array.length).sum();
    }

    int length() {
        return length;
    }

    double get(int index) {
        double[][] now = arrays;
        return now[index / now[0].length][index % now[0].length];
    }

    void put(int from, int count, DoubleBuffer target) {
        double[][] now = arrays;
        for (int index = from; index < from + count; ) {
            double[] array = now[index / now[0].length];
            int offset = index % now[0].length;
            int taken = Math.min(array.length - offset, from + count - index);
            target.put(array, offset, taken);
            index += taken;
        }
    }

    /** All in one array, which then takes the place of the pieces. */
    synchronized double[] joined() {
        if (arrays.length > 1) {
            double[] whole = new double[length];
            put(0, length, DoubleBuffer.wrap(whole));
            arrays = new double[][] {whole};
        }
        return arrays[0];
    }
}
