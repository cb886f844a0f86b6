package dev.bowline.gpu.io;

import dev.bowline.gpu.DType;
import dev.bowline.gpu.GraphException;
import dev.bowline.gpu.Kind;
import dev.bowline.gpu.Shape;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What a {@code .npy} file says of its array, checked against the file's length.
 *
 * @param length the bytes before the numbers
 * @param family NumPy's letter for floats, signed or unsigned integers, or booleans
 * @param size the bytes of one number
 */
record NpyHeader(int length, ByteOrder order, char family, int size, boolean columnMajor, int rows, int columns) {
    static final byte[] MAGIC = {(byte) 0x93, 'N', 'U', 'M', 'P', 'Y'};

    private static final int TEXT_MAX = 0xffff;
    private static final int SHOWN_MAX = 200;
    private static final Pattern TYPE = Pattern.compile("'descr'\\s*:\\s*'([<>|])(f[248]|[iu][1248]|b1)'");
    private static final Pattern SHAPE =
            Pattern.compile("'shape'\\s*:\\s*\\(\\s*+(\\d{1,9})L?\\s*+,\\s*+(?:(\\d{1,9})L?)?[\\s,]*+\\)");
    private static final Pattern COLUMN_MAJOR = Pattern.compile("'fortran_order'\\s*:\\s*True");

    static NpyHeader of(ByteBuffer file) {
        ByteBuffer in = file.duplicate().order(ByteOrder.LITTLE_ENDIAN);
        String text = text(in);
        Matcher type = TYPE.matcher(text);
        Matcher shape = SHAPE.matcher(text);
        String shown = text.length() > SHOWN_MAX ? text.substring(0, SHOWN_MAX) + "..." : text;
        if (!type.find()) {
            throw new GraphException("the array must hold float16, float32, float64, integers or booleans, as after"
                    + " astype(float), but its header is " + shown);
        } else if (!shape.find()) {
            throw new GraphException(
                    "the array must have one or two dimensions, each under a billion, but its header is " + shown);
        }
        int rows = Integer.parseInt(shape.group(1));
        int columns = shape.group(2) == null ? 1 : Integer.parseInt(shape.group(2));
        int size = type.group(2).charAt(1) - '0';
        if ((long) rows * columns * size != in.remaining()) {
            throw new GraphException("an array of " + rows + " × " + columns + " takes " + (long) rows * columns * size
                    + " bytes, but the file has " + in.remaining());
        }
        return new NpyHeader(
                in.position(),
                type.group(1).equals(">") ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN,
                type.group(2).charAt(0),
                size,
                COLUMN_MAJOR.matcher(text).find(),
                rows,
                columns);
    }

    private static String text(ByteBuffer in) {
        if (in.limit() >= 2 && in.get(0) == 'P' && in.get(1) == 'K') {
            throw new GraphException("it is a zip archive, as a .npz file is; save one array with numpy.save");
        } else if (in.limit() < MAGIC.length + 6 || !in.slice(0, MAGIC.length).equals(ByteBuffer.wrap(MAGIC))) {
            throw new GraphException("this is not a .npy file");
        }
        int version = in.get(MAGIC.length);
        if (version < 1 || version > 3) {
            throw new GraphException("the .npy file has version " + version + ", but this Bowline reads only 1 to 3");
        }
        in.position(MAGIC.length + 2);
        long length = version == 1 ? Short.toUnsignedInt(in.getShort()) : Integer.toUnsignedLong(in.getInt());
        if (length > in.remaining()) {
            throw new GraphException("the .npy file ends within its header");
        } else if (length > TEXT_MAX) {
            throw new GraphException("the .npy file's header is past the limit of 65,535 bytes");
        }
        byte[] text = new byte[(int) length];
        in.get(text);
        return new String(text, StandardCharsets.UTF_8).strip();
    }

    Shape shape(Kind kind, DType dtype) {
        if (kind == Kind.POINTS && columns != 2) {
            throw new GraphException("points are an array of n × 2, but this one is " + rows + " × " + columns);
        }
        return switch (kind) {
            case POINTS -> Shape.points(rows, null, 0, 0);
            case GRID -> Shape.grid(columns, rows, null).as(dtype);
            case MATRIX -> Shape.matrix(rows, columns).as(dtype);
            default -> throw new GraphException("a .npy file cannot be read as a " + kind);
        };
    }
}
