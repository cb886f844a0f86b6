package dev.bowline.dist;

import static javax.tools.Diagnostic.Kind.ERROR;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.source.util.JavacTask;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;

/** The Java in the README and the manual compiles. {@link Page} says what a block may assume. */
class ManualTest {
    private static final JavaCompiler JAVAC = ToolProvider.getSystemJavaCompiler();
    private static final List<String> OPTIONS =
            List.of("-proc:none", "-source", "17", "-classpath", System.getProperty("java.class.path"));

    @Test
    void everyJavaBlockCompiles() throws IOException {
        List<Page> pages = new ArrayList<>();
        for (Path file : Manual.pages()) {
            String markdown = Manual.read(file);
            Page page = new Page(file.getFileName().toString(), markdown, ManualTest::holdsStatements);
            assertThat(page.blocks())
                    .as("the Java blocks found in %s", file)
                    .isEqualTo(markdown.lines()
                            .filter(line -> line.strip().startsWith("```java"))
                            .count());
            pages.add(page);
        }

        assertThat(pages).anyMatch(page -> page.blocks() > 0);
        assertThat(errorsIn(pages))
                .as("errors; a page declares what it assumes in a comment such as <!-- java: Machine shop; -->")
                .isEmpty();
    }

    @Test
    void anErrorIsReportedAtItsLineOfThePage() throws IOException {
        Page page = new Page("sample.md", """
                <!-- java: Machine shop;
                     import java.util.zip.CRC32; -->
                ```java
                public final class Sums { CRC32 sum; }
                ```
                Words.
                ```java
                String id = shop.id() + new Sums().sum;
                ```
                ```java
                int length = id.length();
                shop.explode();
                ```
                """, ManualTest::holdsStatements);

        assertThat(errorsIn(List.of(page))).singleElement().asString().startsWith("sample.md:12: cannot find symbol");
    }

    private static List<String> errorsIn(List<Page> pages) throws IOException {
        DiagnosticCollector<JavaFileObject> found = new DiagnosticCollector<>();
        ((JavacTask) JAVAC.getTask(null, null, found, OPTIONS, null, pages)).analyze();
        return found.getDiagnostics().stream()
                .filter(problem -> problem.getKind() == ERROR)
                .map(problem -> problem.getSource().getName() + ":" + problem.getLineNumber() + ": "
                        + problem.getMessage(Locale.ROOT))
                .toList();
    }

    private static boolean holdsStatements(String code) {
        JavaFileObject trial = new SimpleJavaFileObject(URI.create("page:///trial"), JavaFileObject.Kind.SOURCE) {
            @Override
            public CharSequence getCharContent(boolean ignoreEncodingErrors) {
                return "class Trial { void run() {" + code + "}}";
            }
        };
        DiagnosticCollector<JavaFileObject> found = new DiagnosticCollector<>();
        try {
            ((JavacTask) JAVAC.getTask(null, null, found, List.of("-proc:none"), null, List.of(trial))).parse();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return found.getDiagnostics().isEmpty();
    }
}
