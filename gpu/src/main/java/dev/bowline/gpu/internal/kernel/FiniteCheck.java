package dev.bowline.gpu.internal.kernel;

import com.aparapi.Kernel;
import dev.bowline.gpu.Shape;
import dev.bowline.gpu.internal.ElementType;

/**
 * The kernel that follows each hand-written node on the device. If it finds NaN or an infinity, it puts the node's number into a
 * status word that is still 0. One look at that word thus names the first node that went wrong, however long the run.
 */
public final class FiniteCheck {
    /** With one value each, work items would take longer to start than to read. A fixed count lets the reads overlap. */
    private static final int VALUES_PER_ITEM = 8;

    private FiniteCheck() {}

    /** A launch that reads the values and writes the status word. The culprit's number is not 0. */
    public static Launch of(Shape shape, int culprit) {
        int count = shape.length();
        Object values = ElementType.of(shape).newArray(0);
        int[] status = new int[0];
        Operand checked = new Operand(Operand.Role.INPUT, 0, values, count);
        Operand word = new Operand(Operand.Role.STATUS, -1, status, 1);
        Kernel kernel = values instanceof float[] floats
                ? floats(floats, count, status, culprit)
                : doubles((double[]) values, count, status, culprit);
        return Launch.of(
                kernel,
                Launch.Extent.covering((count + VALUES_PER_ITEM - 1) / VALUES_PER_ITEM),
                array -> array instanceof int[] ? word : checked);
    }

    // Times zero, a finite number is zero and any other is NaN. Aparapi keeps the meaning of != for NaN, but not of <.
    private static Kernel floats(float[] values, int count, int[] status, int culprit) {
        return new Kernel() {
            @Override
            public void run() {
                float zero = 0;
                for (int i = 0; i < VALUES_PER_ITEM; i++) {
                    int index = getGlobalId() + i * getGlobalSize();
                    zero = zero + values[min(index, count - 1)] * 0f;
                }
                if (zero != 0f && status[0] == 0) {
                    status[0] = culprit;
                }
            }
        };
    }

    private static Kernel doubles(double[] values, int count, int[] status, int culprit) {
        return new Kernel() {
            @Override
            public void run() {
                double zero = 0;
                for (int i = 0; i < VALUES_PER_ITEM; i++) {
                    int index = getGlobalId() + i * getGlobalSize();
                    zero = zero + values[min(index, count - 1)] * 0.0;
                }
                if (zero != 0.0 && status[0] == 0) {
                    status[0] = culprit;
                }
            }
        };
    }
}
