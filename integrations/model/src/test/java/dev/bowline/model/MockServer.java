package dev.bowline.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpServer;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;

/** An OpenAI-style server on a free loopback port, which says what it is told to. */
final class MockServer implements AutoCloseable {
    record Received(String path, String authorization, String traceparent, Json body) {}

    private record Scripted(int status, String body, Map<String, String> headers) {}

    final List<Received> received = new CopyOnWriteArrayList<>();

    private final HttpServer server;
    private volatile Scripted next;

    MockServer() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            try (exchange) {
                received.add(new Received(
                        exchange.getRequestURI().toString(),
                        exchange.getRequestHeaders().getFirst("Authorization"),
                        exchange.getRequestHeaders().getFirst("traceparent"),
                        Json.parse(new String(exchange.getRequestBody().readAllBytes(), UTF_8))));
                next.headers().forEach(exchange.getResponseHeaders()::add);
                exchange.sendResponseHeaders(next.status(), 0);
                exchange.getResponseBody().write(next.body().getBytes(UTF_8));
            }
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
        next = new Scripted(status, body, headers);
    }

    Json lastBody() {
        return received.get(received.size() - 1).body();
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
