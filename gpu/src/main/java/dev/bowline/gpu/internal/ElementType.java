package dev.bowline.gpu.internal;

import dev.bowline.gpu.DType;
import dev.bowline.gpu.Shape;
import java.nio.ByteBuffer;

/** The element types of the arrays that a kernel can be handed. {@link SplitArray} may be read as an array of doubles. */
public enum ElementType {
    FLOAT(float.class, Float.BYTES),
    INT(int.class, Integer.BYTES),
    DOUBLE(double.class, Double.BYTES),
    LONG(long.class, Long.BYTES);

    private final Class<?> type;
    private final int bytes;

    ElementType(Class<?> type, int bytes) {
        this.type = type;
        this.bytes = bytes;
    }

    public static ElementType of(Shape shape) {
        return shape.dtype() == DType.F32 ? FLOAT : DOUBLE;
    }

    public static ElementType ofArray(Object array) {
        if (array instanceof SplitArray) {
            return DOUBLE;
        }
        for (ElementType element : values()) {
            if (element.type == array.getClass().getComponentType()) {
                return element;
            }
        }
        throw new IllegalArgumentException("a kernel's arrays must be float[], int[], double[] or long[], not "
                + array.getClass().getSimpleName());
    }

    public static int lengthOf(Object array) {
        return array instanceof SplitArray split ? split.length() : java.lang.reflect.Array.getLength(array);
    }

    public int bytes() {
        return bytes;
    }

    public Object newArray(int length) {
        return java.lang.reflect.Array.newInstance(type, length);
    }

    /** Copies part of an array to the buffer's position, which does not move. */
    public void put(Object array, int from, int count, ByteBuffer target) {
        switch (this) {
            case FLOAT -> target.asFloatBuffer().put((float[]) array, from, count);
            case INT -> target.asIntBuffer().put((int[]) array, from, count);
            case DOUBLE -> {
                if (array instanceof SplitArray split) {
                    split.put(from, count, target.asDoubleBuffer());
                } else {
                    target.asDoubleBuffer().put((double[]) array, from, count);
                }
            }
            case LONG -> target.asLongBuffer().put((long[]) array, from, count);
        }
    }

    /** Fills part of an array from the buffer's position, which does not move. */
    public void get(ByteBuffer source, Object array, int from, int count) {
        switch (this) {
            case FLOAT -> source.asFloatBuffer().get((float[]) array, from, count);
            case INT -> source.asIntBuffer().get((int[]) array, from, count);
            case DOUBLE -> source.asDoubleBuffer().get((double[]) array, from, count);
            case LONG -> source.asLongBuffer().get((long[]) array, from, count);
        }
    }
}
