package dev.bowline.files;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonException;
import dev.bowline.gpu.Graph;
import dev.bowline.gpu.GraphException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;

/** A graph file, which can say on which line a node stands. */
final class GraphSource {
    private static final long BYTES_MAX = 16 << 20;

    private final Path file;
    private final String text;
    private final Graph graph;

    GraphSource(Path file) {
        this.file = file;
        try {
            text = StandardCharsets.UTF_8
                    .newDecoder()
                    .decode(ByteBuffer.wrap(ValueFiles.bytes(file, BYTES_MAX)))
                    .toString()
                    .replaceFirst("^\uFEFF", "");
            graph = Graph.fromJson(Json.parse(text));
        } catch (CharacterCodingException e) {
            throw BadInput.unreadable(file, e);
        } catch (JsonException e) {
            throw BadInput.at(file, Math.max(1, e.line()), "this is not JSON: " + e.getMessage());
        } catch (GraphException e) {
            throw BadInput.at(file, e.node().map(this::lineOf).orElse(1), String.valueOf(e.getMessage()));
        }
    }

    Graph graph() {
        return graph;
    }

    /** A refusal of the graph, placed at its node. */
    BadInput blame(GraphException e) {
        String message = String.valueOf(e.getMessage());
        return e.node()
                .map(node -> BadInput.at(file, lineOf(node), message))
                .orElseGet(() -> BadInput.at(file, 0, message));
    }

    /** The line of the last node with this id, which for a repeated id is the one at fault. */
    private int lineOf(String id) {
        int line = 1;
        try (JsonParser parser = new JsonFactory().createParser(text)) {
            for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
                if (token == JsonToken.VALUE_STRING
                        && parser.getText().equals(id)
                        && parser.getParsingContext().pathAsPointer().toString().matches("/nodes/\\d+/id")) {
                    line = parser.currentTokenLocation().getLineNr();
                }
            }
        } catch (IOException e) {
            throw BadInput.unreadable(file, e);
        }
        return line;
    }
}
