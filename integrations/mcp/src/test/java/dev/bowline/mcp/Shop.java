package dev.bowline.mcp;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonObject;
import io.modelcontextprotocol.json.McpJsonMapper;
import io.modelcontextprotocol.json.jackson2.JacksonMcpJsonMapper;
import io.modelcontextprotocol.modern.McpSchema.CallToolResult;
import io.modelcontextprotocol.modern.McpSchema.Implementation;
import io.modelcontextprotocol.modern.McpSchema.Tool;
import io.modelcontextprotocol.modern.server.McpRequestContext;
import io.modelcontextprotocol.modern.server.McpServer;
import io.modelcontextprotocol.modern.server.McpSyncResponse;
import io.modelcontextprotocol.modern.server.feature.McpSyncTool;
import io.modelcontextprotocol.modern.server.feature.McpSyncToolRepository;
import io.modelcontextprotocol.modern.server.feature.ToolsFeature;
import io.modelcontextprotocol.modern.server.feature.ToolsPage;
import io.modelcontextprotocol.server.McpServerFeatures.SyncToolSpecification;
import io.modelcontextprotocol.spec.McpSchema;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Some tools, and the SDK's servers for them in either era of the protocol. */
final class Shop implements McpSyncToolRepository {
    static final McpJsonMapper JSON =
            new JacksonMcpJsonMapper(new ObjectMapper().enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS));

    private static final int PAGE = 2;

    enum Era {
        SESSIONS,
        NEWEST
    }

    private final Map<String, Function<JsonObject, Json>> tools = Collections.synchronizedMap(new LinkedHashMap<>());

    Shop() {
        with("refund", args -> text("refunded " + args.text("order")));
        with("echo", args -> JsonObject.of("content", JsonArray.EMPTY, "structuredContent", args));
        with("decline", args -> text("no such order").with("isError", true));
    }

    static JsonObject text(String text) {
        return JsonObject.of("content", JsonArray.of(JsonObject.of("type", "text", "text", text)));
    }

    /** The tool gives a result as the protocol has it. */
    Shop with(String name, Function<JsonObject, Json> tool) {
        tools.put(name, tool);
        return this;
    }

    Shop without(String name) {
        tools.remove(name);
        return this;
    }

    List<SyncToolSpecification> forSessions() {
        return List.copyOf(tools.keySet()).stream()
                .map(name -> SyncToolSpecification.builder()
                        .tool(read(definition(name), McpSchema.Tool.class))
                        .callHandler((exchange, call) -> run(name, call.arguments(), McpSchema.CallToolResult.class))
                        .build())
                .toList();
    }

    McpServer newest() {
        return McpServer.builder()
                .serverInfo(Implementation.builder("shop", "1").build())
                .jsonMapper(JSON)
                .feature(ToolsFeature.ofSync(this))
                .build();
    }

    @Override
    public ToolsPage list(McpRequestContext context, String cursor) {
        int from = cursor == null ? 0 : Integer.parseInt(cursor);
        List<Tool> page = List.copyOf(tools.keySet()).stream()
                .skip(from)
                .limit(PAGE)
                .map(name -> read(definition(name), Tool.class))
                .toList();
        return new ToolsPage(page, from + PAGE < tools.size() ? String.valueOf(from + PAGE) : null, null, null);
    }

    @Override
    public McpSyncTool find(McpRequestContext context, String name) {
        return tools.containsKey(name)
                ? McpSyncTool.of(
                        read(definition(name), Tool.class),
                        (same, call) -> McpSyncResponse.result(run(name, call.arguments(), CallToolResult.class)))
                : null;
    }

    /** In the newest revision, a call over HTTP must repeat the order in a header. */
    private static Json definition(String name) {
        return Json.parse("""
                {"name": "%s", "description": "Does %<s", "inputSchema": {
                  "type": "object", "properties": {"order": {"type": "string", "x-mcp-header": "Order"}}}}""".formatted(name));
    }

    private <T> T run(String name, Map<String, Object> args, Class<T> type) {
        return read(tools.get(name).apply(Json.of(args).asObject()), type);
    }

    static <T> T read(Json value, Class<T> type) {
        try {
            return JSON.readValue(value.toString(), type);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
