package dev.bowline.files;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** A user's file, made readable more than once: standard input and pipes are copied to a temporary file. */
public record InputFile(String name, Path file, boolean temporary) implements AutoCloseable {
    /** {@code -} is standard input. */
    public static InputFile of(String argument) {
        boolean standardInput = argument.equals("-");
        Path given = Path.of(argument);
        if (!standardInput && Files.isRegularFile(given)) {
            return new InputFile(argument, given, false);
        } else if (Files.isDirectory(given)) {
            throw BadInput.at(argument, 0, "this is a folder, not a file");
        }
        String name = standardInput ? "<stdin>" : argument;
        try (InputStream in = standardInput ? System.in : Files.newInputStream(given)) {
            Path copy = Files.createTempFile("bowline-", ".spool");
            copy.toFile().deleteOnExit();
            try (OutputStream out = Files.newOutputStream(copy)) {
                in.transferTo(out);
            }
            return new InputFile(name, copy, true);
        } catch (IOException e) {
            throw BadInput.unreadable(name, e);
        }
    }

    /** What tells this file from others in later runs; nothing if it cannot be read again then. */
    Optional<Path> identity() {
        return temporary ? Optional.empty() : Optional.of(file.toAbsolutePath().normalize());
    }

    @Override
    public void close() throws IOException {
        if (temporary) {
            Files.deleteIfExists(file);
        }
    }
}
