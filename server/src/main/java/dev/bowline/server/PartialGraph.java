package dev.bowline.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.json.JsonString;
import dev.bowline.gpu.Field;
import dev.bowline.gpu.Graph;
import dev.bowline.gpu.GraphException;
import dev.bowline.gpu.Shape;
import dev.bowline.gpu.op.Registry;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/**
 * A graph that is being composed: the part of it that can run, and why each other node cannot. All judging is done by
 * {@link Graph#fromJson}, so the composer allows exactly what the builder and {@code graph run} allow.
 */
final class PartialGraph {
    static final int NODES_MAX = 500;

    private final Map<String, JsonObject> usable = new LinkedHashMap<>();
    private final Map<String, JsonObject> findings = new LinkedHashMap<>();
    private final JsonObject file;
    private final Graph graph;

    /** Throws {@link GraphException} if the file is not even a list of nodes with ids of their own. */
    PartialGraph(Json file) {
        if (!(file instanceof JsonObject top && top.get("nodes") instanceof JsonArray nodes)) {
            throw new GraphException("a graph is an object such as {\"version\": 1, \"nodes\": […]}");
        } else if (nodes.size() > NODES_MAX) {
            throw new GraphException(
                    "the composer takes at most " + NODES_MAX + " nodes, and this graph has " + nodes.size());
        }
        this.file = top;
        for (Json node : nodes) {
            if (!(node.path("id") instanceof JsonString id)) {
                throw new GraphException("nodes[" + usable.size() + "] must be an object whose 'id' is a string");
            } else if (usable.put(id.value(), node.asObject()) != null) {
                throw new GraphException(id.value(), "two nodes have this id", null);
            }
        }
        this.graph = prune();
    }

    private Graph prune() {
        while (true) {
            try {
                return Graph.fromJson(file.with("nodes", JsonArray.copyOf(usable.values())));
            } catch (GraphException e) {
                String id = e.node().filter(usable::containsKey).orElseThrow(() -> e);
                String reason = String.valueOf(e.getMessage()).replace("node '" + id + "': ", "");
                setAside(id, reason.endsWith("is not wired") ? "unwired" : "wrong", reason);
            }
        }
    }

    /** A loop that is not closed yet holds its first value, so that what lies on it can be checked and seen meanwhile. */
    private void setAside(String id, String status, String reason) {
        findings.putIfAbsent(id, JsonObject.of("status", status, "reason", reason));
        JsonObject node = requireNonNull(usable.get(id));
        Json inputs = node.path("inputs");
        if (isMemory(node)
                && inputs.path("init") instanceof JsonString init
                && usable.containsKey(source(init))
                && !init.equals(inputs.path("next"))) {
            usable.put(id, node.with("inputs", inputs.asObject().with("next", init)));
            return;
        }
        usable.remove(id);
        for (String other : List.copyOf(usable.keySet())) {
            if (usable.getOrDefault(other, JsonObject.EMPTY).path("inputs") instanceof JsonObject wires
                    && wires.toMap().values().stream()
                            .anyMatch(wire -> wire instanceof JsonString text
                                    && source(text).equals(id))) {
                setAside(other, "blocked", "it waits for " + id);
            }
        }
    }

    private static String source(JsonString reference) {
        return reference.value().split("\\.", -1)[0];
    }

    /** The field, or a {@link GraphException} that says why it cannot run. */
    Field field(String reference) {
        String id = source(new JsonString(reference));
        JsonObject finding = findings.get(id);
        if (finding != null && !usable.containsKey(id)) {
            throw new GraphException(id, finding.path("reason").asString(), null);
        }
        return graph.field(reference);
    }

    /** The shape of each output that the field needs, by node id, as far as it is known without data. */
    Map<String, Shape> shapesBehind(Field field) {
        Map<String, Shape> shapes = new LinkedHashMap<>();
        for (Deque<Field> due = new ArrayDeque<>(List.of(field)); !due.isEmpty(); ) {
            Field next = due.remove();
            if (shapes.putIfAbsent(next.node(), next.shape()) == null
                    && usable.getOrDefault(next.node(), JsonObject.EMPTY).path("inputs") instanceof JsonObject wires) {
                wires.forEach((port, wire) -> due.add(graph.field(wire.asString())));
            }
        }
        return shapes;
    }

    /** For each node that can run, a digest of what it computes: its op, its parameters, and all that it reads. */
    Map<String, UUID> work(Map<String, String> dataByInput) {
        Map<String, UUID> work = new HashMap<>();
        usable.keySet().forEach(id -> digest(id, dataByInput, work));
        return work;
    }

    private UUID digest(String id, Map<String, String> dataByInput, Map<String, UUID> work) {
        JsonObject node = requireNonNull(usable.get(id));
        if (!work.containsKey(id)) {
            StringBuilder text = new StringBuilder(node.text("op") + node.path("params") + dataByInput.get(id));
            if (node.get("inputs") instanceof JsonObject inputs) {
                (isMemory(node) ? inputs.without("next") : inputs).forEach((port, wire) -> {
                    String source = source((JsonString) wire);
                    text.append(port)
                            .append(digest(source, dataByInput, work))
                            .append(wire.asString().substring(source.length()));
                });
            }
            work.put(id, UUID.nameUUIDFromBytes(text.toString().getBytes(UTF_8)));
        }
        return requireNonNull(work.get(id));
    }

    private static boolean isMemory(JsonObject node) {
        return "feedback".equals(node.text("op")) || "delay".equals(node.text("op"));
    }

    /** For each node: its status, the reason if that is not {@code ok}, and the shapes of its outputs if it can run. */
    JsonObject toJson() {
        List<JsonObject> nodes = file.path("nodes").asArray().stream()
                .map(node -> node.path("id").asString())
                .map(id -> JsonObject.builder()
                        .put("id", id)
                        .putAll(findings.getOrDefault(id, JsonObject.of("status", "ok")))
                        .putIfPresent("outputs", usable.containsKey(id) ? outputs(id) : null)
                        .build())
                .toList();
        return JsonObject.of("complete", findings.isEmpty(), "nodes", JsonArray.copyOf(nodes));
    }

    private JsonObject outputs(String id) {
        JsonObject.Builder outputs = JsonObject.builder();
        String op = requireNonNull(usable.get(id)).path("op").asString();
        for (String port : Registry.standard().get(op).signature().outputNames()) {
            outputs.put(port, Previews.shape(graph.field(id + "." + port).shape()));
        }
        return outputs.build();
    }
}
