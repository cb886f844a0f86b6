package dev.bowline.fuzz;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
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

    /** The content of each file under these folders of the project whose name ends like this. */
    public static Stream<byte[]> files(String ending, String... folders) {
        return Stream.of(folders).flatMap(folder -> paths(ending, folder).stream()).map(file -> {
            try {
                return Files.readAllBytes(file);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
    }

    static List<Path> paths(String ending, String folder) {
        try (Stream<Path> files = Files.walk(Path.of(folder))) {
            return files.filter(file -> file.toString().endsWith(ending)).sorted().toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
