package dev.bowline.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.function.Executable;

/** The programmes that between them use every key, and ways to spoil them. */
final class Samples {
    static final Path EVERYTHING = Path.of(System.getProperty("bowline.root"), "config/src/test/resources/everything");
    static final Path SHORT = EVERYTHING.resolveSibling("short");
    static final Path AGENT = EVERYTHING.resolveSibling("agent");
    static final String UNHANDLED = "nothing handles a failure";

    private Samples() {}

    static void copyTo(Path folder) throws IOException {
        try (Stream<Path> files = Files.walk(EVERYTHING)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                Path copy = folder.resolve(EVERYTHING.relativize(file).toString());
                Files.createDirectories(copy.getParent());
                Files.copy(file, copy);
            }
        }
    }

    /** Replaces the first occurrence, which must exist. */
    static void edit(Path file, String from, String to) throws IOException {
        String text = Files.readString(file);
        assertThat(text).contains(from);
        int at = text.indexOf(from);
        Files.writeString(file, text.substring(0, at) + to + text.substring(at + from.length()));
    }

    static List<Diagnostic> errors(Executable compile) {
        return assertThrows(ProgrammeException.class, compile).diagnostics();
    }

    static Diagnostic onlyError(Executable compile) {
        List<Diagnostic> errors = errors(compile);
        assertThat(errors).hasSize(1);
        return errors.get(0);
    }

    /** Its warnings, but for those of unhandled failures. */
    static List<Diagnostic> wiringWarnings(Programme programme) {
        return programme.warnings().stream()
                .filter(warning -> !warning.message().startsWith(UNHANDLED))
                .toList();
    }

    static List<String> brief(List<Diagnostic> diagnostics) {
        return diagnostics.stream()
                .map(each -> each.path() + ": " + each.message())
                .toList();
    }
}
