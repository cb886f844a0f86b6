package dev.bowline.mcp;

import static java.util.stream.Collectors.joining;

import dev.bowline.core.Cause;
import dev.bowline.core.json.Json;
import dev.bowline.membrane.Answer;
import io.modelcontextprotocol.modern.McpSchema.AudioContent;
import io.modelcontextprotocol.modern.McpSchema.CallToolResult;
import io.modelcontextprotocol.modern.McpSchema.Content;
import io.modelcontextprotocol.modern.McpSchema.EmbeddedResource;
import io.modelcontextprotocol.modern.McpSchema.ImageContent;
import io.modelcontextprotocol.modern.McpSchema.ResourceLink;
import io.modelcontextprotocol.modern.McpSchema.TextContent;
import io.modelcontextprotocol.modern.McpSchema.TextResourceContents;

/** Turns what a tool gave into an answer. A long result is cut rather than refused, since the tool has done its work. */
final class Results {
    static final int CHARACTERS_MAX = 100_000;

    private Results() {}

    static Answer of(CallToolResult result, Codec codec) {
        String text = result.content().stream().map(Results::text).collect(joining("\n"));
        Json structured = Json.of(result.structuredContent());
        if (Boolean.TRUE.equals(result.isError())) {
            String said = text.isBlank() && !structured.isNull() ? structured.toString() : text;
            return Answer.failed(
                    Cause.ERROR, said.isBlank() ? "the tool failed and gave no reason" : cut(codec.cutFromError(said)));
        } else if (structured.isNull()) {
            return Answer.result(cut(text));
        }
        String json = structured.toString();
        return Answer.result(json.length() <= CHARACTERS_MAX ? structured : cut(json));
    }

    private static String text(Content content) {
        if (content instanceof TextContent text) {
            return text.text();
        } else if (content instanceof ImageContent image) {
            return "[image: " + image.mimeType() + "]";
        } else if (content instanceof AudioContent audio) {
            return "[audio: " + audio.mimeType() + "]";
        } else if (content instanceof ResourceLink link) {
            return "[link: " + link.uri() + "]";
        } else if (content instanceof EmbeddedResource embedded) {
            return "[resource: " + embedded.resource().uri() + "]"
                    + (embedded.resource() instanceof TextResourceContents text ? "\n" + text.text() : "");
        }
        return "[" + content.type() + "]";
    }

    private static String cut(String text) {
        if (text.length() <= CHARACTERS_MAX) {
            return text;
        }
        int end = Character.isLowSurrogate(text.charAt(CHARACTERS_MAX)) ? CHARACTERS_MAX - 1 : CHARACTERS_MAX;
        return text.substring(0, end) + "\n[" + (text.length() - end) + " more characters were cut]";
    }
}
