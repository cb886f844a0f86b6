package dev.bowline.files;

import dev.bowline.gpu.GraphException;
import dev.bowline.gpu.Kind;
import dev.bowline.gpu.Value;
import dev.bowline.gpu.io.Npy;
import dev.bowline.gpu.io.Pictures;
import java.io.BufferedWriter;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;

/** Values as files: the same readers and writers for {@code graph run} and for the studio. */
public final class ValueFiles {
    private static final long BYTES_MAX = Integer.MAX_VALUE - 16;

    private ValueFiles() {}

    /** As the other {@code read}; CSV is read as a stream. */
    public static Value read(Path file, Kind kind) {
        try (InputStream in = Files.newInputStream(file)) {
            return isNpy(file) ? read(file, Bytes.read(file, BYTES_MAX), kind) : CsvValues.read(file, in, kind);
        } catch (IOException e) {
            throw BadInput.unreadable(file, e);
        }
    }

    private static boolean isNpy(Object name) {
        return name.toString().toLowerCase(Locale.ROOT).endsWith(".npy");
    }

    /** Reads {@code .npy} if the name says so, and CSV otherwise. A file that is unfit is {@link BadInput}. */
    public static Value read(Object name, byte[] content, Kind kind) {
        try {
            return isNpy(name)
                    ? Npy.read(content, kind)
                    : CsvValues.read(name, new ByteArrayInputStream(content), kind);
        } catch (GraphException e) {
            throw BadInput.at(name, 0, e.getMessage());
        }
    }

    /** The format is {@code npy}, {@code png} or {@code csv}; only a picture has a title. */
    public static void write(Value value, String format, String title, OutputStream out) throws IOException {
        switch (format) {
            case "npy" -> out.write(Npy.write(value));
            case "png" -> out.write(Pictures.png(value, title));
            default -> {
                Writer text = new BufferedWriter(new OutputStreamWriter(out, StandardCharsets.UTF_8));
                CsvValues.write(value, text);
                text.flush();
            }
        }
    }
}
