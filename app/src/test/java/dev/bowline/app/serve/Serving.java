package dev.bowline.app.serve;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.app.Main;
import dev.bowline.core.Tuple;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** {@code bowline serve} on a free port, on a thread of this JVM. */
public final class Serving implements AutoCloseable {
    static final Path ROOT = Path.of(System.getProperty("bowline.root"));
    static final HttpClient CLIENT =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    public record Answer(int status, String body) {
        public JsonObject json() {
            assertThat(status).as(body).isEqualTo(200);
            return Json.parse(body).asObject();
        }

        void isRefused(int expected, String cause) {
            assertThat(status).as(body).isEqualTo(expected);
            assertThat(Json.parse(body).path("error").asString()).contains(cause);
        }
    }

    record Exit(int status, String output) {}

    private final CompletableFuture<URI> address = new CompletableFuture<>();
    private final CompletableFuture<Integer> status = new CompletableFuture<>();
    private final Thread thread;

    public Serving(Path data, Object... arguments) {
        System.setProperty("bowline.home", ROOT.toString());
        StringWriter out = new StringWriter() {
            @Override
            public void flush() {
                Pattern.compile("http://\\S+")
                        .matcher(toString())
                        .results()
                        .forEach(found -> address.complete(URI.create(found.group())));
            }
        };
        String[] command = Stream.concat(Stream.of("serve", "--port", 0, "--data", data), Stream.of(arguments))
                .map(Object::toString)
                .toArray(String[]::new);
        thread = new Thread(() -> {
            status.complete(Main.run(new PrintWriter(out), new PrintWriter(out), command));
            address.completeExceptionally(new AssertionError("it did not start: " + out));
        });
        thread.start();
        address.orTimeout(2, TimeUnit.MINUTES).join();
    }

    /** Runs a command that ends by itself. */
    static Exit command(Object... arguments) {
        StringWriter out = new StringWriter();
        int status = Main.run(
                new PrintWriter(out),
                new PrintWriter(out),
                Stream.of(arguments).map(Object::toString).toArray(String[]::new));
        return new Exit(status, out.toString());
    }

    URI uri() {
        return address.join();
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
    public Answer post(String path, Object body, String... headers) {
        return send(request(path, headers)
                .POST(HttpRequest.BodyPublishers.ofString(body.toString().replace('\'', '"'))));
    }

    static Answer send(HttpRequest.Builder request) {
        HttpResponse<String> response = CLIENT.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString())
                .join();

        return new Answer(response.statusCode(), response.body());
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

    /** Waits for the first tuple of this type on this key. */
    Tuple await(String machine, String key, String type) {
        try (Stream<String> lines =
                events("/api/machines/" + machine + "/tuples?limit=1&key=" + key + "&type=" + type)) {
            return Tuple.fromJson(Json.parse(lines.filter(line -> line.startsWith("data: "))
                    .toList()
                    .get(0)
                    .substring(6)));
        }
    }

    @Override
    public void close() {
        thread.interrupt();
        assertThat(status.orTimeout(1, TimeUnit.MINUTES).join()).isZero();
    }
}
