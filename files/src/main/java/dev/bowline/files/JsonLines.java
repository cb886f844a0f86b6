package dev.bowline.files;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.JsonTokens;
import dev.bowline.core.json.Json;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;

/** Reads a file of JSON values, one after another, without holding it in memory. */
public final class JsonLines {
    private static final JsonFactory JSON = JsonFactory.builder()
            .streamReadConstraints(
                    JsonTokens.READ_LIMITS.rebuild().maxStringLength(128 << 20).build())
            .build();

    public interface Line {
        /** An {@link IllegalArgumentException} is reported as bad input at this line. */
        void accept(Json value, long line);
    }

    private JsonLines() {}

    /** {@code name} is what messages call the file. */
    public static void read(Path file, Object name, Line action) {
        long line = 0;
        try (InputStream bytes = Files.newInputStream(file);
                JsonParser in = JSON.createParser(bytes)) {
            while (in.nextToken() != null) {
                line = in.currentTokenLocation().getLineNr();
                action.accept(JsonTokens.read(in), line);
                line = 0;
            }
        } catch (JsonProcessingException e) {
            long at = line == 0 && e.getLocation() != null ? e.getLocation().getLineNr() : line;
            throw BadInput.at(
                    name,
                    at,
                    "not JSON: "
                            + e.getOriginalMessage().replaceAll("(?s) \\((start marker|for \\w+ starting) at .*", ""));
        } catch (IOException e) {
            throw BadInput.unreadable(name, e);
        } catch (IllegalArgumentException e) {
            throw BadInput.at(name, line, e.getMessage());
        }
    }

    /** Reads a log, whose offsets and facts are checked by {@code action} or here. */
    public static void readTuples(Path file, Object name, Consumer<Tuple> action) {
        read(file, name, (value, line) -> action.accept(Tuple.fromJson(value)));
    }
}
