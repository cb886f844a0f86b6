package dev.bowline.gpu;

import dev.bowline.gpu.internal.ElementType;
import dev.bowline.gpu.internal.Tensor;
import java.math.BigDecimal;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Where numbers from outside become the cells of a grid or matrix, row by row. Measurements are rounded to the dtype,
 * but a whole number that would be stored as another, as a count or a time in seconds may be, is refused. Not
 * thread-safe.
 */
public final class CellBuffer {
    /** Up to this, a float holds every whole number. */
    public static final int FLOAT_WHOLE_MAX = 1 << 24;

    /** Among large measurements a few are whole by chance. They are told from counts by being this many times fewer. */
    private static final int CHANCE_ODDS = 4;

    private final Shape shape;
    private final Object cells;
    private final IntFunction<String> place;
    private int size;
    private long largeFractions;
    private long altered;
    private @Nullable GraphException firstAltered;

    public CellBuffer(Shape shape) {
        this(shape, index -> Tensor.place(index, shape.columns()));
    }

    /** {@code place} names the cell that is being added, from its index, for a refusal. */
    public CellBuffer(Shape shape, IntFunction<String> place) {
        if (!shape.isKnown() || (shape.kind() != Kind.GRID && shape.kind() != Kind.MATRIX)) {
            throw new GraphException("cells need a grid or matrix of a known size, not " + shape);
        }
        this.shape = shape;
        this.cells = ElementType.of(shape).newArray(shape.length());
        this.place = place;
    }

    /** The same grid or matrix with this dtype. */
    static Tensor convert(Tensor value, DType dtype) {
        if (value.shape().dtype() == dtype) {
            return value;
        }
        CellBuffer buffer = new CellBuffer(value.shape().as(dtype));
        while (!buffer.isFull()) {
            buffer.add(value.get(buffer.size));
        }
        return buffer.tensor();
    }

    public boolean isFull() {
        return size == shape.length();
    }

    /** Whether a whole number has been altered so far. Only the rest can show whether {@link #value} refuses it. */
    public boolean hasAltered() {
        return altered > 0;
    }

    /** Adds a number that was computed or stored as a float or double. */
    public void add(double number) {
        if (Math.abs(number) > FLOAT_WHOLE_MAX && Double.isFinite(number)) {
            if (Double.isInfinite(stored(number))) {
                throw tooLarge(number);
            } else if (number != Math.rint(number)) {
                largeFractions++;
            } else if (shape.dtype().alters(number)) {
                noteAltered(new BigDecimal(number));
            }
        }
        put(number);
    }

    /** Adds a number as it was written. An integer of up to 64 bits must be held exactly, however round it is. */
    public void add(BigDecimal number) {
        double nearest = number.doubleValue();
        if (Double.isInfinite(nearest)) {
            throw tooLarge(number);
        } else if (Math.abs(nearest) < FLOAT_WHOLE_MAX || !isInteger(number)) {
            add(nearest);
        } else {
            if (new BigDecimal(stored(nearest)).compareTo(number) != 0) {
                noteAltered(number);
            }
            put(nearest);
        }
    }

    private static boolean isInteger(BigDecimal number) {
        return number.scale() == 0 && number.unscaledValue().bitLength() <= Long.SIZE;
    }

    private double stored(double number) {
        return shape.dtype() == DType.F32 ? (double) (float) number : number;
    }

    private void put(double number) {
        if (cells instanceof float[] floats) {
            floats[size++] = (float) number;
        } else {
            ((double[]) cells)[size++] = number;
        }
    }

    private void noteAltered(BigDecimal number) {
        if (altered++ == 0) {
            String remedy = new BigDecimal(number.doubleValue()).compareTo(number) == 0
                    ? "give the input the dtype f64, and add a cast where an op needs f32"
                    : "no dtype holds it, so subtract an offset first, or store it as a float";
            firstAltered = new GraphException(place.apply(size) + " is " + number + ", which " + shape.dtype()
                    + " would round to " + new BigDecimal(stored(number.doubleValue())) + "; " + remedy);
        }
    }

    private GraphException tooLarge(Number number) {
        return new GraphException(place.apply(size) + " is " + number + ", which is too large for a "
                + (Double.isFinite(number.doubleValue())
                        ? "32-bit float; give the input the dtype f64"
                        : "64-bit float"));
    }

    private Tensor tensor() {
        if (!isFull()) {
            throw new GraphException(shape + " needs " + shape.length() + " numbers, but found " + size);
        } else if (firstAltered != null && altered * CHANCE_ODDS > largeFractions) {
            throw firstAltered;
        }
        return new Tensor(shape, cells);
    }

    /**
     * A copy of the cells, with no box.
     *
     * @throws GraphException if one is missing or not finite, or whole numbers were altered
     */
    public Value value() {
        int rows = shape.rows();
        int columns = shape.columns();
        boolean grid = shape.kind() == Kind.GRID;
        if (tensor().data() instanceof float[] floats) {
            return grid ? Grid.of(columns, rows, floats) : Matrix.of(rows, columns, floats);
        }
        return grid ? Grid.of(columns, rows, (double[]) cells) : Matrix.of(rows, columns, (double[]) cells);
    }
}
