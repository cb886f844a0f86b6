package dev.bowline.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.Stream;

/** Calls a server that a test has started, and holds each answer to the OpenAPI file. Closing it closes the server. */
record Client(Server server) implements AutoCloseable {
    static final Path ROOT = Path.of(System.getProperty("bowline.root"));
    static final HttpClient CLIENT =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    record Answer(int status, String body, java.net.http.HttpHeaders headers) {
        JsonObject json() {
            assertThat(status).as(body).isEqualTo(200);
            return Json.parse(body).asObject();
        }

        void isRefused(int expected, String cause) {
            assertThat(status).as(body).isEqualTo(expected);
            assertThat(Json.parse(body).path("error").asString()).contains(cause);
        }
    }

    URI uri() {
        return server.uri();
    }

    HttpRequest.Builder request(String path, String... headers) {
        HttpRequest.Builder request =
                HttpRequest.newBuilder(URI.create(uri() + path.substring(1))).timeout(Duration.ofMinutes(1));
        return headers.length == 0 ? request : request.headers(headers);
    }

    Answer get(String path, String... headers) {
        return send(request(path, headers));
    }

    /** Single quotes in the body stand for double ones. */
    Answer post(String path, Object body, String... headers) {
        return send(request(path, headers)
                .POST(HttpRequest.BodyPublishers.ofString(body.toString().replace('\'', '"'))));
    }

    Answer put(String path, Object body, String... headers) {
        return send(request(path, headers).PUT(HttpRequest.BodyPublishers.ofString(body.toString())));
    }

    static Answer send(HttpRequest.Builder request) {
        HttpResponse<String> response = CLIENT.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString())
                .join();
        OpenApiTest.assertDescribed(
                response.request().method(), response.uri().getRawPath(), response.statusCode(), response.body());
        return new Answer(response.statusCode(), response.body(), response.headers());
    }

    /** The lines of an event stream, as they come. */
    Stream<String> events(String path, String... headers) {
        HttpRequest request =
                request(path, headers).header("Accept", "text/event-stream").build();
        HttpResponse<Stream<String>> response =
                CLIENT.sendAsync(request, HttpResponse.BodyHandlers.ofLines()).join();
        assertThat(response.headers().firstValue("Content-Type")).contains("text/event-stream");
        return response.body();
    }

    @Override
    public void close() {
        server.close();
    }
}
