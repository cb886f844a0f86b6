package dev.bowline.spring;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.bowline.core.json.JsonObject;
import io.modelcontextprotocol.json.McpJsonMapper;
import io.modelcontextprotocol.json.jackson2.JacksonMcpJsonMapper;
import io.modelcontextprotocol.server.McpServer;
import io.modelcontextprotocol.server.transport.StdioServerTransportProvider;
import io.modelcontextprotocol.spec.McpSchema.CallToolResult;
import io.modelcontextprotocol.spec.McpSchema.Tool;
import java.io.IOException;
import java.util.List;

/** An MCP server on stdio, whose one tool tells the arguments and the environment of its process. */
final class Mirror {
    private Mirror() {}

    public static void main(String[] args) throws IOException {
        McpJsonMapper json = new JacksonMcpJsonMapper(new ObjectMapper());
        Tool look = json.readValue("{\"name\": \"look\", \"inputSchema\": {\"type\": \"object\"}}", Tool.class);
        CallToolResult seen = CallToolResult.builder()
                .addTextContent(JsonObject.of("args", List.of(args), "env", System.getenv())
                        .toString())
                .build();
        McpServer.sync(new StdioServerTransportProvider(json))
                .jsonMapper(json)
                .toolCall(look, (exchange, call) -> seen)
                .build();
    }
}
