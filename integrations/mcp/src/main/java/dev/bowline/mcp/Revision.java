package dev.bowline.mcp;

import static java.util.Objects.requireNonNullElse;

import dev.bowline.core.Cause;
import dev.bowline.membrane.Answer;
import dev.bowline.membrane.internal.http.ClassifiedFailure;
import dev.bowline.membrane.internal.http.Endpoint;
import io.modelcontextprotocol.modern.JsonRpc.JSONRPCMessage;
import io.modelcontextprotocol.modern.JsonRpc.JSONRPCRequest;
import io.modelcontextprotocol.modern.JsonRpc.JSONRPCResponse;
import io.modelcontextprotocol.modern.McpException;
import io.modelcontextprotocol.modern.McpSchema;
import io.modelcontextprotocol.modern.client.McpAsyncClient;
import io.modelcontextprotocol.modern.client.McpClient;
import io.modelcontextprotocol.modern.client.transport.McpClientTransport;
import io.modelcontextprotocol.modern.client.transport.McpHttpStatusException;
import io.modelcontextprotocol.modern.client.transport.McpTransportRequest;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Lets the SDK's newest client speak the revision of the protocol that a server knows. Those before 2026 start with a handshake.
 * The SDK has a client for them too, but it cannot cancel a call, does not notice that a server has ended, and reads a
 * process's output in the platform's charset.
 */
final class Revision implements McpClientTransport {
    static final String NEWEST = McpSchema.LATEST_PROTOCOL_VERSION;

    private static final List<String> WITH_HANDSHAKE = List.of("2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05");
    private static final McpSchema.Implementation BOWLINE = new McpSchema.Implementation(
            "bowline",
            null,
            requireNonNullElse(Revision.class.getPackage().getImplementationVersion(), "0"),
            null,
            null,
            null);

    private final Link link;
    private final Codec codec;
    private final String revision;

    private Revision(Link link, Codec codec, String revision) {
        this.link = link;
        this.codec = codec;
        this.revision = revision;
    }

    /** A client for the server on this new link. A server that refuses the handshake is asked in the newest revision. */
    static Mono<McpAsyncClient> agree(Link link, Codec codec) {
        return handshake(link, codec).onErrorResume(Revision::isRefusal, refusal -> {
            McpAsyncClient client = new Revision(link, codec, NEWEST).client();
            return client.discover().thenReturn(client).onErrorMap(Revision::isRefusal, again -> refusal);
        });
    }

    static boolean isRefusal(Throwable problem) {
        return problem instanceof McpException
                || (problem instanceof McpHttpStatusException http
                        && (http.statusCode() == 400 || http.statusCode() == 404));
    }

    private static Mono<McpAsyncClient> handshake(Link link, Codec codec) {
        String offered = WITH_HANDSHAKE.get(0);
        JSONRPCRequest hello = new JSONRPCRequest(
                "initialize", 0, Map.of("protocolVersion", offered, "capabilities", Map.of(), "clientInfo", BOWLINE));
        return link.exchange(McpTransportRequest.builder(hello, offered).build())
                .ofType(JSONRPCResponse.class)
                .single()
                .flatMap(response -> {
                    if (response.error() != null) {
                        throw new McpException(response.error());
                    }
                    String agreed =
                            String.valueOf(codec.toMap(response.result()).get("protocolVersion"));
                    if (!WITH_HANDSHAKE.contains(agreed)) {
                        throw new ClassifiedFailure(Answer.failed(
                                Cause.ERROR,
                                "the MCP server speaks an unknown revision of the protocol, "
                                        + Endpoint.excerpt(agreed)));
                    }
                    return link.confirm(agreed).thenReturn(new Revision(link, codec, agreed).client());
                });
    }

    private McpAsyncClient client() {
        return McpClient.async(this)
                .jsonMapper(codec.mapper())
                .clientInfo(BOWLINE)
                .build();
    }

    @Override
    public boolean mirrorsToolParams() {
        return revision.equals(NEWEST) && link.mirrorsToolParams();
    }

    /** The request loses the SDK's timeout, since the membrane owns that. */
    @Override
    public Flux<JSONRPCMessage> exchange(McpTransportRequest request) {
        boolean isNewest = revision.equals(NEWEST);
        Flux<JSONRPCMessage> replies = link.exchange(
                McpTransportRequest.builder(isNewest ? request.message() : older(request.message()), revision)
                        .name(request.name())
                        .paramHeaders(request.paramHeaders())
                        .build());
        return isNewest || !request.method().equals("tools/list") ? replies : replies.map(this::newer);
    }

    /** Without what the handshake has said already, which would mark it as a request in the newest revision. */
    private JSONRPCRequest older(JSONRPCRequest request) {
        Map<String, Object> params = new HashMap<>(codec.toMap(request.params()));
        params.computeIfPresent("_meta", (name, given) -> {
            Map<String, Object> meta = new HashMap<>(codec.toMap(given));
            meta.keySet().removeIf(key -> key.startsWith("io.modelcontextprotocol/"));
            return meta.isEmpty() ? null : meta;
        });
        return new JSONRPCRequest(request.method(), request.id(), params);
    }

    /** With the fields about caching, whose lack the client would warn of at every listing. */
    private JSONRPCMessage newer(JSONRPCMessage message) {
        if (message instanceof JSONRPCResponse response && response.result() instanceof Map<?, ?> page) {
            Map<Object, Object> whole = new HashMap<>(page);
            whole.putAll(Map.of("ttlMs", 0, "cacheScope", "private"));
            return JSONRPCResponse.result(response.id(), whole);
        }
        return message;
    }
}
