package dev.bowline.dist;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Relative links in the project's Markdown lead to a file, and to a heading if they name one. */
class LinksTest {
    private static final Pattern LINK = Pattern.compile("(?:\\]\\(|<img src=\")([^)\"\\s]+)");

    @Test
    void everyRelativeLinkResolves() {
        List<Path> pages = Stream.of(
                        Manual.markdownUnder("", 1),
                        Manual.markdownUnder("docs", 1),
                        Manual.markdownUnder("examples", 2))
                .flatMap(List::stream)
                .toList();

        assertThat(pages).containsAll(Manual.pages());
        assertThat(pages.stream().flatMap(page -> brokenIn(page).map(link -> page + ": " + link)))
                .isEmpty();
    }

    @Test
    void aMissingFileOrHeadingIsFound(@TempDir Path folder) throws IOException {
        Path page = Files.writeString(folder.resolve("page.md"), """
                ## `run`, again
                ```sh
                # comment [a](code.md)
                ```
                [a](page.md#run-again) [b](#run-again) [c](https://example.org/x) [d](gone.md) [e](#comment)
                <img src="gone.png">
                """);

        assertThat(brokenIn(page)).containsExactly("gone.md", "#comment", "gone.png");
    }

    private static Stream<String> brokenIn(Path page) {
        return LINK.matcher(proseOf(page))
                .results()
                .map(link -> link.group(1))
                .filter(link -> !link.contains("://") && !resolves(page, link));
    }

    private static boolean resolves(Path page, String link) {
        String[] parts = link.split("#", 2);
        Path target = parts[0].isEmpty() ? page : page.resolveSibling(parts[0]);
        return Files.exists(target) && (parts.length == 1 || anchorsOf(target).anyMatch(parts[1]::equals));
    }

    /** As GitHub makes them from headings. */
    private static Stream<String> anchorsOf(Path page) {
        return proseOf(page)
                .lines()
                .filter(line -> line.matches("#+ .*"))
                .map(heading -> heading.replaceFirst("#+ ", "")
                        .toLowerCase(Locale.ROOT)
                        .replaceAll("[^\\p{L}\\p{N}_ -]", "")
                        .replace(' ', '-'));
    }

    private static String proseOf(Path page) {
        return Manual.read(page).replaceAll("(?sm)^[ \\t]*```.*?^[ \\t]*```", "");
    }
}
