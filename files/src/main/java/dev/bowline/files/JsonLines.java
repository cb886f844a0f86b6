package dev.bowline.files;

import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** Reads a file of JSON values, one after another, without holding it in memory. */
public final class JsonLines {
    public interface Line {
        /** An {@link IllegalArgumentException} is reported as bad input at this line. */
        void accept(Json value, long line);
    }

    private JsonLines() {}

    /** {@code name} is what messages call the file. */
    public static void read(Path file, Object name, Line action) {
        try (InputStream bytes = Files.newInputStream(file)) {
            Json.parseEach(bytes, (value, line) -> {
                try {
                    action.accept(value, line);
                } catch (IllegalArgumentException e) {
                    throw BadInput.at(name, line, e.getMessage());
                }
            });
        } catch (JsonException e) {
            throw BadInput.at(name, e.line(), e.getMessage());
        } catch (IOException e) {
            throw BadInput.unreadable(name, e);
        }
    }
}
