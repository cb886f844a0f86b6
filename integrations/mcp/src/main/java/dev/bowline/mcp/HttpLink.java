package dev.bowline.mcp;

import static io.modelcontextprotocol.client.transport.ResponseBodyHandlers.decodeAggregateResponse;
import static io.modelcontextprotocol.client.transport.ResponseBodyHandlers.decodeSseData;
import static io.modelcontextprotocol.client.transport.ResponseBodyHandlers.sendAsync;

import dev.bowline.membrane.internal.http.ClassifiedFailure;
import dev.bowline.membrane.internal.http.Credential;
import io.modelcontextprotocol.modern.JsonRpc;
import io.modelcontextprotocol.modern.JsonRpc.JSONRPCMessage;
import io.modelcontextprotocol.modern.JsonRpc.JSONRPCNotification;
import io.modelcontextprotocol.modern.JsonRpc.JSONRPCResponse;
import io.modelcontextprotocol.modern.client.transport.HttpClientMcpTransport;
import io.modelcontextprotocol.modern.client.transport.McpClientTransport;
import io.modelcontextprotocol.modern.client.transport.McpHttpStatusException;
import io.modelcontextprotocol.modern.client.transport.McpTransportRequest;
import java.io.EOFException;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Flow;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * A server behind streamable HTTP. The newest revision goes through the SDK's transport. Requests in a session are posted from here
 * and read with the SDK's decoders: its transport for sessions drops every request under way when one finds the session lost,
 * so nobody could tell which of them are safe to send again.
 */
final class HttpLink implements Link {
    private static final String SESSION = "Mcp-Session-Id";

    /** For what nobody waits for. */
    private static final Duration COURTESY = Duration.ofSeconds(2);

    private static final HttpClient CLIENT =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    private final URI url;
    private final Credential token;
    private final Codec codec;
    private final Mono<McpClientTransport> newest;
    private volatile @Nullable String session;
    private volatile @Nullable String revision;
    private volatile boolean isGone;

    HttpLink(URI url, Credential token, Codec codec) {
        this.url = url;
        this.token = token;
        this.codec = codec;
        this.newest = Mono.<McpClientTransport>fromSupplier(() -> HttpClientMcpTransport.builder(url)
                        .jsonMapper(codec.mapper())
                        .maxResponseSize(Codec.MESSAGE_MAX)
                        .requestCustomizer((request, headers, context) -> Mono.fromRunnable(
                                () -> token.header().ifPresent(header -> headers.set("Authorization", header))))
                        .build())
                .cache();
    }

    @Override
    public boolean mirrorsToolParams() {
        return true;
    }

    @Override
    public Flux<JSONRPCMessage> exchange(McpTransportRequest request) {
        Flux<JSONRPCMessage> replies = request.protocolVersion().equals(Revision.NEWEST)
                ? newest.flatMapMany(transport -> transport.exchange(request))
                : inSession(request).flux();
        if (request.method().equals("tools/list") && session == null) {
            // A server that refuses this may have been replaced by one that speaks another revision.
            replies = replies.onErrorMap(Revision::isRefusal, this::gone).doOnNext(reply -> {
                if (reply instanceof JSONRPCResponse response && response.error() != null) {
                    isGone = true;
                }
            });
        }
        return replies.onErrorMap(McpHttpStatusException.class, this::meaning);
    }

    /** The protocol wants a 404 for an unknown session, and many servers give a 400. */
    private Throwable meaning(McpHttpStatusException failure) {
        if (failure.statusCode() == 401) {
            return new ClassifiedFailure(token.rejected(401));
        }
        return session != null && Revision.isRefusal(failure) ? gone(failure) : failure;
    }

    private Gone gone(Throwable refusal) {
        isGone = true;
        return new Gone(refusal);
    }

    private Mono<JSONRPCMessage> inSession(McpTransportRequest request) {
        Object id = request.message().id();
        return post(request.message())
                .flatMapMany(this::bodies)
                .concatMap(body -> Mono.fromCallable(() -> JsonRpc.deserializeMessage(codec.mapper(), body)))
                .onErrorMap(JsonRpc.InvalidMessageException.class, e -> new IOException("the reply is not JSON-RPC", e))
                .filter(JSONRPCResponse.class::isInstance)
                .next()
                .switchIfEmpty(Mono.error(() -> new EOFException("the reply ended without an answer")))
                .transform(answer -> cancellable(answer, id));
    }

    /** Hanging up does not cancel a request in a session. A subscriber also cancels once it has the answer, which is not passed on. */
    private Mono<JSONRPCMessage> cancellable(Mono<JSONRPCMessage> answer, Object id) {
        return Mono.create(sink -> {
            var exchange = answer.subscribe(sink::success, sink::error);
            sink.onCancel(() -> {
                exchange.dispose();
                if (revision != null) {
                    tell(new JSONRPCNotification("notifications/cancelled", Map.of("requestId", id)))
                            .timeout(COURTESY)
                            .onErrorComplete()
                            .subscribe();
                }
            });
        });
    }

    private Flux<String> bodies(HttpResponse<Flow.Publisher<List<ByteBuffer>>> reply) {
        if (revision == null) {
            session = reply.headers().firstValue(SESSION).orElse(null);
        }
        String type = reply.headers().firstValue("Content-Type").orElse("");
        return type.toLowerCase(Locale.ROOT).contains("text/event-stream")
                ? decodeSseData(reply.body(), Codec.MESSAGE_MAX, "message")
                : decodeAggregateResponse(reply.body(), Codec.MESSAGE_MAX).flux();
    }

    @Override
    public Mono<Void> confirm(String agreed) {
        revision = agreed;
        return tell(INITIALIZED).onErrorMap(McpHttpStatusException.class, this::meaning);
    }

    private Mono<Void> tell(JSONRPCNotification notification) {
        return post(notification).flatMap(HttpLink::text).then();
    }

    private Mono<HttpResponse<Flow.Publisher<List<ByteBuffer>>>> post(JSONRPCMessage message) {
        return Mono.defer(() -> send(HttpRequest.newBuilder(url)
                .header("Content-Type", "application/json")
                .POST(HttpRequest.BodyPublishers.ofString(codec.write(message)))));
    }

    private Mono<HttpResponse<Flow.Publisher<List<ByteBuffer>>>> send(HttpRequest.Builder request) {
        request.header("Accept", "application/json, text/event-stream");
        token.header().ifPresent(header -> request.header("Authorization", header));
        if (session != null) {
            request.header(SESSION, session);
        }
        if (revision != null) {
            request.header("MCP-Protocol-Version", revision);
        }
        return sendAsync(CLIENT, request.build())
                .flatMap(reply -> reply.statusCode() / 100 == 2
                        ? Mono.just(reply)
                        : text(reply)
                                .flatMap(body -> Mono.error(
                                        new McpHttpStatusException(url, reply.statusCode(), reply.headers(), body))));
    }

    private static Mono<String> text(HttpResponse<Flow.Publisher<List<ByteBuffer>>> reply) {
        return decodeAggregateResponse(reply.body(), Codec.MESSAGE_MAX).onErrorReturn("");
    }

    @Override
    public boolean isGone() {
        return isGone;
    }

    @Override
    public void close() {
        if (session != null) {
            Mono.defer(() -> send(HttpRequest.newBuilder(url).DELETE()))
                    .flatMap(HttpLink::text)
                    .timeout(COURTESY)
                    .onErrorComplete()
                    .toFuture()
                    .join();
        }
    }

    /** Requests that are under way go on, each to its own end. */
    @Override
    public void abandon() {}
}
