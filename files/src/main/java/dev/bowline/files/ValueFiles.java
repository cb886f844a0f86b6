package dev.bowline.files;

import dev.bowline.gpu.GraphException;
import dev.bowline.gpu.Kind;
import dev.bowline.gpu.Value;
import dev.bowline.gpu.internal.Names;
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
    private ValueFiles() {}

    /** Reads {@code .npy} if the name says so, and CSV otherwise. A file that is unfit is {@link BadInput}. */
    public static Value read(String name, byte[] content, Kind kind) {
        try {
            return name.toLowerCase(Locale.ROOT).endsWith(".npy")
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

    /** The file's bytes, unless it has more than the limit. */
    public static byte[] bytes(Path file, long bytesMax) {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = Files.size(file) > bytesMax ? null : in.readNBytes((int) bytesMax + 1);
            if (bytes == null || bytes.length > bytesMax) {
                throw BadInput.at(file, 0, "it is past the limit of " + Names.bytes(bytesMax));
            }
            return bytes;
        } catch (IOException e) {
            throw BadInput.unreadable(file, e);
        }
    }
}
