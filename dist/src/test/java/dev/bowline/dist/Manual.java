package dev.bowline.dist;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Finds and reads the project's Markdown. */
final class Manual {
    private Manual() {}

    /** The README and the pages under docs. */
    static List<Path> pages() {
        return Stream.concat(Stream.of(Modules.ROOT.resolve("README.md")), markdownUnder("docs", 1).stream())
                .toList();
    }

    static List<Path> markdownUnder(String folder, int depth) {
        try (Stream<Path> files = Files.walk(Modules.ROOT.resolve(folder), depth)) {
            return files.filter(file -> file.toString().endsWith(".md")).toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static String read(Path page) {
        try {
            return Files.readString(page);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
