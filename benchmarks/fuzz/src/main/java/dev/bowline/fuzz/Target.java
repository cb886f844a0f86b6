package dev.bowline.fuzz;

import dev.bowline.core.json.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * One reader to fuzz.
 *
 * @param refusal the one exception that it may throw
 * @param seeds sound inputs to start from
 */
public record Target(String name, Class<? extends Exception> refusal, Reader reader, Supplier<Stream<byte[]>> seeds) {
    public interface Reader {
        void read(byte[] input) throws Exception;
    }

    /** A reader of JSON values, which is given {@linkplain JsonEdits edits} of these sound ones. */
    public static Target ofJson(
            String name, Class<? extends Exception> refusal, Consumer<Json> reader, Supplier<Stream<Json>> sound) {
        List<Json> loaded = new ArrayList<>();
        Reader edited = input -> {
            if (loaded.isEmpty()) {
                sound.get().forEach(loaded::add);
            }
            reader.accept(JsonEdits.apply(input, loaded));
        };
        return new Target(
                name,
                refusal,
                edited,
                () -> IntStream.range(0, (int) sound.get().count())
                        .mapToObj(value -> new byte[] {(byte) value, 0, 0, 0, 0, 0}));
    }

    /** The content of each file under these folders of the project whose name ends like this. */
    public static Stream<byte[]> files(String ending, String... folders) {
        return Stream.of(folders)
                .flatMap(folder -> paths(ending, folder).stream())
                .map(file -> {
                    try {
                        return Files.readAllBytes(file);
                    } catch (IOException e) {
                        throw new UncheckedIOException(e);
                    }
                });
    }

    static List<Path> paths(String ending, String folder) {
        try (Stream<Path> files = Files.walk(Path.of(System.getProperty("bowline.root"), folder))) {
            return files.filter(file -> file.toString().endsWith(ending))
                    .sorted()
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
