package dev.bowline.gpu;

import dev.bowline.gpu.internal.Tensor;

/** A raster of floats or doubles, row by row from the top. */
public final class Grid extends Value {
    Grid(Tensor tensor) {
        super(tensor);
    }

    /** Copies the cells, which must be finite. */
    public static Grid of(int width, int height, float[] cells) {
        return new Grid(new Tensor(Shape.grid(width, height, null), cells.clone()).requireValid());
    }

    /** Copies the cells, which must be finite, into a grid of dtype {@code f64}. */
    public static Grid of(int width, int height, double[] cells) {
        return new Grid(new Tensor(Shape.grid(width, height, null).as(DType.F64), cells.clone()).requireValid());
    }

    /** The same cells, placed in the world. */
    public Grid in(Box box) {
        return new Grid(new Tensor(Shape.grid(width(), height(), box).as(shape().dtype()), tensor.data()));
    }

    public int width() {
        return shape().columns();
    }

    public int height() {
        return shape().rows();
    }

    /** Where it lies. A grid that was never placed has a unit for each cell, and its lower left corner at (0, 0). */
    public Box box() {
        return shape().boxOrCells();
    }

    /**
     * A copy of the cells as floats. Those of dtype {@code f64} are rounded.
     *
     * @throws GraphException if that would alter a whole number, or give an infinity
     */
    public float[] toArray() {
        return CellBuffer.convert(tensor, DType.F32).floats().clone();
    }

    /** A copy of the cells as doubles, which is exact for either dtype. */
    public double[] toDoubles() {
        return ((double[]) CellBuffer.convert(tensor, DType.F64).data()).clone();
    }
}
