package dev.bowline.gpu;

import dev.bowline.gpu.internal.Tensor;

/** A matrix of floats or doubles, row by row. */
public final class Matrix extends Value {
    Matrix(Tensor tensor) {
        super(tensor);
    }

    /** Copies the entries, which must be finite. */
    public static Matrix of(int rows, int columns, float[] entries) {
        return new Matrix(new Tensor(Shape.matrix(rows, columns), entries.clone()).requireValid());
    }

    /** Copies the entries, which must be finite, into a matrix of dtype {@code f64}. */
    public static Matrix of(int rows, int columns, double[] entries) {
        return new Matrix(new Tensor(Shape.matrix(rows, columns).as(DType.F64), entries.clone()).requireValid());
    }

    public int rows() {
        return shape().rows();
    }

    public int columns() {
        return shape().columns();
    }

    /**
     * A copy of the entries as floats. Those of dtype {@code f64} are rounded.
     *
     * @throws GraphException if that would alter a whole number, or give an infinity
     */
    public float[] toArray() {
        return CellBuffer.convert(tensor, DType.F32).floats().clone();
    }

    /** A copy of the entries as doubles, which is exact for either dtype. */
    public double[] toDoubles() {
        return ((double[]) CellBuffer.convert(tensor, DType.F64).data()).clone();
    }
}
