package dev.bowline.gpu.io;

import dev.bowline.gpu.GraphException;
import dev.bowline.gpu.Grid;
import dev.bowline.gpu.Kind;
import dev.bowline.gpu.Matrix;
import dev.bowline.gpu.Points;
import dev.bowline.gpu.Shape;
import dev.bowline.gpu.Value;
import dev.bowline.gpu.internal.Tensor;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** NumPy's {@code .npy} files. Points are n × 2; a grid's box and a table's column names are not kept. */
public final class Npy {
    private static final int ALIGNMENT = 64;

    private Npy() {}

    /** A grid or matrix as float32, and all else as float64. */
    public static byte[] write(Value value) {
        Shape shape = value.shape();
        boolean narrow = shape.kind() == Kind.GRID || shape.kind() == Kind.MATRIX;
        String header = "{'descr': '<f" + (narrow ? 4 : 8) + "', 'fortran_order': False, 'shape': (" + shape.rows()
                + ", " + shape.columns() + "), }";
        int prefix = NpyHeader.MAGIC.length + 4;
        header += " ".repeat(ALIGNMENT - 1 - (prefix + header.length()) % ALIGNMENT) + "\n";
        long size = prefix + header.length() + (long) shape.length() * (narrow ? Float.BYTES : Double.BYTES);
        if (size > Integer.MAX_VALUE - 8) {
            throw new GraphException(shape + " is past the limit of 2 GiB for a .npy file");
        }
        ByteBuffer out = ByteBuffer.allocate((int) size).order(ByteOrder.LITTLE_ENDIAN);
        out.put(NpyHeader.MAGIC).put((byte) 1).put((byte) 0).putShort((short) header.length());
        out.put(header.getBytes(StandardCharsets.US_ASCII));
        for (int row = 0; row < shape.rows(); row++) {
            for (int column = 0; column < shape.columns(); column++) {
                if (narrow) {
                    out.putFloat((float) value.get(row, column));
                } else {
                    out.putDouble(value.get(row, column));
                }
            }
        }
        return out.array();
    }

    /**
     * Reads an array of floats, integers or booleans, in either byte order and either layout, as points, a grid or a
     * matrix. An array of one dimension is one column.
     *
     * @throws GraphException saying what is wrong with the bytes
     */
    public static Value read(byte[] file, Kind kind) {
        return read(ByteBuffer.wrap(file), kind);
    }

    /** As the other {@code read}, for a file that is mapped and so takes no heap. */
    public static Value read(ByteBuffer file, Kind kind) {
        NpyHeader header = NpyHeader.of(file);
        Shape shape = header.shape(kind);
        ByteBuffer data =
                file.slice(header.length(), file.limit() - header.length()).order(header.order());
        if (kind == Kind.POINTS) {
            double[] xs = new double[shape.rows()];
            double[] ys = new double[shape.rows()];
            Arrays.setAll(xs, row -> number(data, header, row, 0));
            Arrays.setAll(ys, row -> number(data, header, row, 1));
            return Points.of(xs, ys);
        }
        int columns = shape.columns();
        float[] cells = new float[shape.length()];
        for (int i = 0; i < cells.length; i++) {
            double number = number(data, header, i / columns, i % columns);
            cells[i] = (float) number;
            if (Float.isInfinite(cells[i]) && Double.isFinite(number)) {
                throw Tensor.tooLarge(number, i, columns);
            }
        }
        return kind == Kind.GRID ? Grid.of(columns, shape.rows(), cells) : Matrix.of(shape.rows(), columns, cells);
    }

    /**
     * The size of what {@code read} would give, from the header alone.
     *
     * @throws GraphException if the header is unfit, or the file is not as long as it says
     */
    public static Shape shape(ByteBuffer file, Kind kind) {
        return NpyHeader.of(file).shape(kind);
    }

    private static double number(ByteBuffer data, NpyHeader header, int row, int column) {
        int size = header.size();
        int at = size * (header.columnMajor() ? column * header.rows() + row : row * header.columns() + column);
        long bits = switch (size) {
            case 1 -> data.get(at);
            case 2 -> data.getShort(at);
            case 4 -> data.getInt(at);
            default -> data.getLong(at);
        };
        if (header.family() != 'f') {
            return (double) bits + (header.family() == 'u' && bits < 0 ? Math.scalb(1.0, Byte.SIZE * size) : 0);
        }
        return switch (size) {
            case 2 -> half((int) bits);
            case 4 -> Float.intBitsToFloat((int) bits);
            default -> Double.longBitsToDouble(bits);
        };
    }

    /** IEEE 754's binary16, from a sign-extended short. The JDK has this only from Java 20. */
    private static double half(int bits) {
        int exponent = (bits >> 10) & 0x1f;
        int fraction = bits & 0x3ff;
        double size = switch (exponent) {
            case 0 -> Math.scalb((double) fraction, -24);
            case 0x1f -> fraction == 0 ? Double.POSITIVE_INFINITY : Double.NaN;
            default -> Math.scalb((double) (fraction | 0x400), exponent - 25);
        };
        return bits < 0 ? -size : size;
    }
}
