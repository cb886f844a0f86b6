package dev.bowline.gpu;

import dev.bowline.gpu.internal.NameLookup;
import dev.bowline.gpu.internal.Tensor;
import java.util.stream.IntStream;

/** Rows of numbers under named columns, such as a histogram or a persistence diagram. */
public final class Table extends Value {
    Table(Tensor tensor) {
        super(tensor);
    }

    public int rows() {
        return shape().rows();
    }

    /** A copy of one column. */
    public double[] column(String name) {
        int column = NameLookup.indexOf("column", name, shape().names());
        return IntStream.range(0, rows()).mapToDouble(row -> get(row, column)).toArray();
    }
}
