package dev.bowline.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import dev.bowline.membrane.internal.Schemas;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The OpenAPI file against the server. {@link Client} also holds every answer that a test gets to it. */
class OpenApiTest {
    private static final JsonObject FILE = read();
    private static final JsonObject PATHS = FILE.path("paths").asObject();
    private static final Set<String> PAGE = Set.of("", "openapi.json", "page");
    private static final Pattern WORD =
            Pattern.compile("(?:(?<!\\.)\\bpath|pathPrefix|segment|slash)\\(\\s*\"([^\"]*)\"");

    /**
     * Routes cannot be listed, so the words of their paths are taken from the source, and each is tried after each part
     * of each described path. No route takes OPTIONS, so the refusal says which methods there are.
     */
    @Test
    void itListsExactlyTheEndpoints(@TempDir Path folder) throws IOException {
        Set<String> words = new TreeSet<>();
        try (Stream<Path> sources = Files.walk(Client.ROOT.resolve("server/src/main/java"))) {
            for (Path source : sources.filter(Files::isRegularFile).toList()) {
                WORD.matcher(Files.readString(source)).results().forEach(word -> words.add(word.group(1)));
            }
        }
        words.removeAll(PAGE);
        assertThat(words)
                .isEqualTo(PATHS.names().stream()
                        .flatMap(path -> Stream.of(path.substring(1).split("/", -1)))
                        .filter(word -> !word.startsWith("{"))
                        .collect(Collectors.toSet()));
        words.add("any");
        Set<String> tried = new TreeSet<>();
        for (String described : PATHS.names()) {
            String path = described.replaceAll("\\{\\w+}", "any") + "/";
            for (int end = 0; end >= 0; end = path.indexOf('/', end + 1)) {
                String parent = path.substring(0, end + 1);
                words.forEach(word -> tried.add(parent + word));
            }
        }

        try (Client server = new Client(Server.of().port(0).composer(folder).start())) {
            for (String path : tried) {
                HttpResponse<Void> answer = Client.CLIENT
                        .sendAsync(
                                server.request(path)
                                        .method("OPTIONS", HttpRequest.BodyPublishers.noBody())
                                        .build(),
                                HttpResponse.BodyHandlers.discarding())
                        .join();
                assertThat(answer.headers().allValues("Allow").stream()
                                .flatMap(methods -> Stream.of(
                                        methods.toLowerCase(Locale.ROOT).split(", ", -1))))
                        .as(path)
                        .containsExactlyInAnyOrderElementsOf(describing(path)
                                .flatMap(found -> PATHS.path(found).asObject().names().stream())
                                .toList());
            }
        }
    }

    @Test
    void anAnswerThatBreaksItIsNoticed() {
        assertThatThrownBy(() -> assertDescribed("POST", "/api/machines/m/answers", 200, "{\"count\": 1}"))
                .hasMessageContaining("firstOffset");
        assertThatThrownBy(() -> assertDescribed("GET", "/health", 418, "{}")).hasMessageContaining("418");
    }

    /** The status must be one that the file gives for this path, and a JSON body must fit its schema. */
    static void assertDescribed(String method, String path, int status, String body) {
        for (String described : describing(path).toList()) {
            if (PATHS.path(described).path(method.toLowerCase(Locale.ROOT)) instanceof JsonObject operation) {
                Json response = operation.path("responses").path("" + status);
                assertThat(response.isNull())
                        .as("%s %s lacks %s", method, described, status)
                        .isFalse();
                Json content = (response.path("$ref").isNull()
                                ? response
                                : FILE.path("components").path("responses").path("" + status))
                        .path("content");
                if (content.path("application/json").path("schema") instanceof JsonObject schema) {
                    assertThat(Schemas.violation(
                                    schema.with("components", FILE.path("components")), "body", Json.parse(body)))
                            .isEmpty();
                }
            }
        }
    }

    private static Stream<String> describing(String path) {
        return PATHS.names().stream().filter(described -> path.matches(described.replaceAll("\\{\\w+}", "[^/]+")));
    }

    private static JsonObject read() {
        try (InputStream in = Server.class.getResourceAsStream("openapi.json")) {
            return Json.parse(new String(in.readAllBytes(), UTF_8)).asObject();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
