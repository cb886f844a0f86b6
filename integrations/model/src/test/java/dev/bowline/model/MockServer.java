package dev.bowline.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;

/** An OpenAI-style server on a free loopback port, which says what it is told to. */
final class MockServer implements AutoCloseable {
    record Received(String path, String authorization, String traceparent, Json body) {}

    /** Replies to a request's body, at once or later. */
    interface Script {
        void reply(Json body, Wire wire);
    }

    /** The connection of one request. */
    record Wire(HttpExchange exchange) {
        void whole(int status, String body, Map<String, String> headers) {
            start(status, headers).write(body).end();
        }

        /** Sends each as the data of an event. */
        Wire events(List<?> data) {
            if (exchange.getResponseCode() < 0) {
                start(200, Map.of("Content-Type", "text/event-stream"));
            }
            data.forEach(each -> write("data: " + each + "\n\n"));
            return this;
        }

        void end() {
            exchange.close();
        }

        /** Drops the connection, as the JDK's server does when its handler throws. */
        @SuppressWarnings("DoNotCallSuggester")
        void cut() {
            throw new IllegalStateException("cut");
        }

        private Wire start(int status, Map<String, String> headers) {
            headers.forEach(exchange.getResponseHeaders()::add);
            try {
                exchange.sendResponseHeaders(status, 0);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            return this;
        }

        private Wire write(String text) {
            try {
                exchange.getResponseBody().write(text.getBytes(UTF_8));
                exchange.getResponseBody().flush();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            return this;
        }
    }

    static {
        System.setProperty("sun.net.httpserver.nodelay", "true");
        System.setProperty("sun.net.httpserver.maxIdleConnections", "4000");
    }

    final List<Received> received = new CopyOnWriteArrayList<>();

    private final HttpServer server;
    private volatile Script script;

    MockServer() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 2000);
        server.createContext("/", exchange -> {
            Json body = Json.parse(new String(exchange.getRequestBody().readAllBytes(), UTF_8));
            received.add(new Received(
                    exchange.getRequestURI().toString(),
                    exchange.getRequestHeaders().getFirst("Authorization"),
                    exchange.getRequestHeaders().getFirst("traceparent"),
                    body));
            script.reply(body, new Wire(exchange));
        });
        server.start();
    }

    String url() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    void says(String content) {
        completes(JsonObject.of("content", content), "stop");
    }

    void completes(JsonObject message, String finishReason) {
        Json choice = JsonObject.of("message", message.with("role", "assistant"), "finish_reason", finishReason);
        responds(200, JsonObject.of("choices", List.of(choice)).toString(), Map.of());
    }

    void responds(int status, String body, Map<String, String> headers) {
        follows((request, wire) -> wire.whole(status, body, headers));
    }

    void streams(Object... data) {
        follows((request, wire) -> wire.events(List.of(data)).end());
    }

    void follows(Script next) {
        script = next;
    }

    Json lastBody() {
        return received.get(received.size() - 1).body();
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
