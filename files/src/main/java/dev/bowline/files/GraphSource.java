package dev.bowline.files;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonException;
import dev.bowline.gpu.Graph;
import dev.bowline.gpu.GraphException;
import java.io.IOException;
import java.nio.file.Path;

/** A graph file, which can say on which line a node stands. */
public final class GraphSource {
    private static final long BYTES_MAX = 16 << 20;

    private final Path file;
    private final String text;
    private final Graph graph;

    public GraphSource(Path file) {
        this.file = file;
        text = Bytes.readText(file, BYTES_MAX);
        try {
            graph = Graph.fromJson(parse(file, text));
        } catch (GraphException e) {
            throw BadInput.at(file, e.node().map(this::lineOf).orElse(1), String.valueOf(e.getMessage()));
        }
    }

    /** A graph file as JSON, whether or not the graph can run. */
    public static Json json(Path file) {
        return parse(file, Bytes.readText(file, BYTES_MAX));
    }

    private static Json parse(Path file, String text) {
        try {
            return Json.parse(text);
        } catch (JsonException e) {
            throw BadInput.at(file, Math.max(1, e.line()), "this is not JSON: " + e.getMessage());
        }
    }

    public Graph graph() {
        return graph;
    }

    /** A refusal of the graph, placed at its node. */
    public BadInput blame(GraphException e) {
        return BadInput.at(file, e.node().map(this::lineOf).orElse(0), e.getMessage());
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
