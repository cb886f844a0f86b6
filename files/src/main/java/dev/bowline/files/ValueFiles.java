package dev.bowline.files;

import dev.bowline.core.HeapShare;
import dev.bowline.gpu.DType;
import dev.bowline.gpu.GraphException;
import dev.bowline.gpu.Kind;
import dev.bowline.gpu.Shape;
import dev.bowline.gpu.Value;
import dev.bowline.gpu.io.Npy;
import dev.bowline.gpu.io.Pictures;
import java.io.BufferedWriter;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.function.Consumer;

/** Values as files: the same readers and writers for {@code graph run} and for the studio. */
public final class ValueFiles {
    private static final long NPY_BYTES_MAX = Integer.MAX_VALUE - 16;

    private ValueFiles() {}

    /** Reads cells as {@code f32}. */
    public static Value read(Path path, Kind kind, TableSettings settings) {
        return read(path, kind, DType.F32, settings);
    }

    /** Reads {@code .npy} if the name says so, and CSV otherwise. A file that is unfit is {@link BadInput}. */
    public static Value read(Path path, Kind kind, DType dtype, TableSettings settings) {
        Consumer<Shape> admit = within(Runtime.getRuntime().maxMemory() / 4 * 3);
        try (InputFile file = InputFile.of(path.toString())) {
            return isNpy(path)
                    ? npy(map(file), kind, dtype, admit)
                    : CsvValues.read(path, () -> Files.newInputStream(file.file()), kind, dtype, settings, admit);
        } catch (GraphException e) {
            throw BadInput.at(path, 0, e.getMessage());
        } catch (IOException e) {
            throw BadInput.unreadable(path, e);
        }
    }

    /** Reads cells as {@code f32} from an upload, which gets less of the heap. */
    public static Value read(Object name, byte[] content, Kind kind, TableSettings settings) {
        return read(name, content, kind, DType.F32, settings, shape -> {});
    }

    /** {@code check} is shown the shape before the numbers are read, and may throw. */
    public static Value read(
            Object name, byte[] content, Kind kind, DType dtype, TableSettings settings, Consumer<Shape> check) {
        Consumer<Shape> admit = check.andThen(within(HeapShare.BODIES.bytes()));
        try {
            return isNpy(name)
                    ? npy(ByteBuffer.wrap(content), kind, dtype, admit)
                    : CsvValues.read(name, () -> new ByteArrayInputStream(content), kind, dtype, settings, admit);
        } catch (GraphException e) {
            throw BadInput.at(name, 0, e.getMessage());
        }
    }

    private static boolean isNpy(Object name) {
        return name.toString().toLowerCase(Locale.ROOT).endsWith(".npy");
    }

    private static ByteBuffer map(InputFile file) throws IOException {
        try (FileChannel channel = FileChannel.open(file.file())) {
            if (channel.size() > NPY_BYTES_MAX) {
                throw new GraphException("it is past the limit of " + Bytes.inWords(NPY_BYTES_MAX));
            }
            return channel.map(FileChannel.MapMode.READ_ONLY, 0, channel.size());
        }
    }

    private static Value npy(ByteBuffer file, Kind kind, DType dtype, Consumer<Shape> admit) {
        admit.accept(Npy.shape(file, kind, dtype));
        return Npy.read(file, kind, dtype);
    }

    /** Refuses a value by its shape, before it is read. It is held twice for a moment, and points first as doubles. */
    static Consumer<Shape> within(long bytesMax) {
        return shape -> {
            long bytes = (long) shape.length()
                    * (shape.dtype().bytes() + (shape.hasDoubleCells() ? Double.BYTES : Float.BYTES));
            if (shape.rows() == 0) {
                throw new GraphException("it has no rows of data");
            } else if (bytes > bytesMax) {
                throw new GraphException("it holds " + shape + ", which takes " + Bytes.inWords(bytes)
                        + " to read, but the heap allows " + Bytes.inWords(bytesMax) + "; raise -Xmx in JAVA_OPTS");
            }
        };
    }

    /** The format is {@code npy}, {@code png} or {@code csv}; only a picture has a title. */
    public static void write(Value value, String format, String title, OutputStream out) throws IOException {
        switch (format) {
            case "npy" -> out.write(Npy.write(value));
            case "png" -> out.write(Pictures.png(value, title));
            default -> {
                Writer text = new BufferedWriter(new OutputStreamWriter(out, StandardCharsets.UTF_8));
                CsvWriter.write(value, text);
                text.flush();
            }
        }
    }
}
