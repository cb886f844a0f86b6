package dev.bowline.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.typesafe.config.ConfigFactory;
import dev.bowline.core.Strategies;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import dev.bowline.membrane.internal.Schemas;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The OpenAPI file against the server. {@link Server} also holds every answer that a test gets to it. */
class OpenApiTest {
    private static final JsonObject FILE = read();

    @Test
    void itListsExactlyTheEndpoints(@TempDir Path folder) {
        Studio.Offer nothing = new Studio.Offer(
                List.of(),
                Strategies.standard(),
                List.of(),
                folder,
                new PrometheusMeterRegistry(PrometheusConfig.DEFAULT));
        try (Studio studio = new Studio(
                nothing, new Access("127.0.0.1", 0, List.of(), null), ServeSettings.of(ConfigFactory.load()))) {
            assertThat(Stream.concat(described().stream(), Page.endpoints().stream())
                            .map(OpenApiTest::name))
                    .containsExactlyInAnyOrderElementsOf(
                            studio.endpoints().stream().map(OpenApiTest::name).toList());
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
        for (Endpoint endpoint : described()) {
            if (endpoint.method().equals(method)
                    && endpoint.match(List.of(path.substring(1).split("/", -1))).isPresent()) {
                Json response = FILE.path("paths")
                        .path(endpoint.path())
                        .path(method.toLowerCase(Locale.ROOT))
                        .path("responses")
                        .path("" + status);
                assertThat(response.isNull())
                        .as("%s lacks %s", name(endpoint), status)
                        .isFalse();
                Json content = (status == 200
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

    private static List<Endpoint> described() {
        List<Endpoint> endpoints = new ArrayList<>();
        FILE.path("paths")
                .asObject()
                .forEach((path, methods) -> methods.asObject()
                        .names()
                        .forEach(method -> endpoints.add(new Endpoint(method.toUpperCase(Locale.ROOT), path, null))));
        return endpoints;
    }

    private static String name(Endpoint endpoint) {
        return endpoint.method() + " " + endpoint.path();
    }

    private static JsonObject read() {
        try (InputStream in = Studio.class.getResourceAsStream("openapi.json")) {
            return Json.parse(new String(in.readAllBytes(), UTF_8)).asObject();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
