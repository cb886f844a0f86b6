package dev.bowline.gpu.internal.graph;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonNumber;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.json.JsonString;
import dev.bowline.gpu.GraphException;
import dev.bowline.gpu.internal.NameLookup;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The JSON form of a graph, in which nodes come in any order. */
public final class GraphFile {
    private static final int VERSION = 1;
    private static final List<String> NODE_KEYS = List.of("id", "op", "inputs", "params", "position");

    private final GraphAssembler assembler;
    private final Map<String, Entry> entries = new LinkedHashMap<>();

    /** A node as it is written. Only the {@code next} of a memory is kept apart, since only it may close a cycle. */
    private record Entry(
            JsonObject json,
            String id,
            Map<String, String> inputs,
            @Nullable String next) {}

    private GraphFile(GraphAssembler assembler) {
        this.assembler = assembler;
    }

    /** Adds a file's nodes to an empty assembler, and gives each as it was written, by id, in the file's order. */
    public static Map<String, JsonObject> read(Json file, GraphAssembler assembler) {
        GraphFile reader = new GraphFile(assembler);
        nodesOf(file).forEach(reader::collect);
        reader.entries.values().forEach(reader::addWithAncestors);
        Map<String, JsonObject> written = new LinkedHashMap<>();
        for (Entry entry : reader.entries.values()) {
            reader.close(entry);
            written.put(entry.id(), entry.json());
        }
        return written;
    }

    /** The file for these nodes. Those that were read from a file keep their order and spelling. */
    public static JsonObject write(List<Node> nodes, Map<String, JsonObject> asRead) {
        Map<String, JsonObject> written = new LinkedHashMap<>(asRead);
        nodes.forEach(node -> written.computeIfAbsent(node.id(), id -> write(node)));
        return JsonObject.of("version", VERSION, "nodes", JsonArray.copyOf(written.values()));
    }

    private static JsonObject write(Node node) {
        JsonObject.Builder inputs = JsonObject.builder();
        for (String port : node.isMemory() ? node.signature().inputNames() : node.ports()) {
            inputs.put(port, node.input(port).toString());
        }
        return JsonObject.builder()
                .put("id", node.id())
                .put("op", node.signature().name())
                .putIfPresent("inputs", inputs.size() == 0 ? null : inputs.build())
                .putIfPresent("params", node.params().isEmpty() ? null : node.params())
                .build();
    }

    private static JsonArray nodesOf(Json file) {
        if (!(file instanceof JsonObject top) || !top.has("version")) {
            throw new GraphException("a graph is an object such as {\"version\": 1, \"nodes\": […]}");
        }
        if (!(top.path("version") instanceof JsonNumber version)) {
            throw new GraphException("'version' must be the number " + VERSION + ", with no quotes, but it is "
                    + top.path("version").describe());
        }
        if (!version.equals(JsonNumber.of(VERSION))) {
            throw new GraphException(
                    "the graph has version " + version + ", but this Bowline reads only version " + VERSION);
        }
        NameLookup.requireKnown("key", top.names(), List.of("version", "nodes"));
        if (!(top.get("nodes") instanceof JsonArray nodes) || nodes.size() > GraphAssembler.NODES_MAX) {
            throw new GraphException("a graph needs 'nodes', a list of at most " + GraphAssembler.NODES_MAX);
        }
        return nodes;
    }

    private void collect(Json item) {
        if (!(item instanceof JsonObject json) || !(json.get("id") instanceof JsonString name)) {
            throw new GraphException("nodes[" + entries.size() + "] must be an object whose 'id' is a string");
        }
        String id = name.value();
        Entry entry = Node.blaming(id, () -> {
            NameLookup.requireKnown("key", json.names(), NODE_KEYS);
            if (json.text("op") == null) {
                throw new GraphException("it needs an 'op', as a string");
            }
            Map<String, String> inputs = new LinkedHashMap<>();
            section(json, "inputs").forEach((port, reference) -> {
                if (!(reference instanceof JsonString text)) {
                    throw new GraphException("its input '" + port + "' must be a string, node or node.port");
                }
                inputs.put(port, text.value());
            });
            boolean memory = List.of("feedback", "delay").contains(json.text("op"));
            return new Entry(json, id, inputs, memory ? inputs.remove(Structural.NEXT) : null);
        });
        if (entries.putIfAbsent(id, entry) != null) {
            throw new GraphException(id, "two nodes have this id", null);
        }
    }

    private static JsonObject section(JsonObject node, String key) {
        Json section = requireNonNullElse(node.get(key), JsonObject.EMPTY);
        if (!(section instanceof JsonObject object)) {
            throw new GraphException("its '" + key + "' must be an object, not " + section.describe());
        }
        return object;
    }

    /** Depth first, with a list for a stack: a long chain must not overflow the thread's. */
    private void addWithAncestors(Entry start) {
        List<String> path = new ArrayList<>(List.of(start.id()));
        Set<String> entered = new HashSet<>(path);
        while (!assembler.has(start.id())) {
            Entry entry = requireNonNull(entries.get(path.get(path.size() - 1)));
            Optional<String> missing = entry.inputs().values().stream()
                    .map(reference -> reference.split("\\.", -1)[0])
                    .filter(id -> !assembler.has(id))
                    .findFirst();
            if (missing.isEmpty()) {
                add(entry);
                path.remove(path.size() - 1);
            } else if (!entries.containsKey(missing.get())) {
                throw new GraphException(entry.id(), NameLookup.unknown("node", missing.get(), entries.keySet()), null);
            } else if (entered.add(missing.get())) {
                path.add(missing.get());
            } else {
                List<String> cycle = new ArrayList<>(path.subList(path.indexOf(missing.get()), path.size()));
                cycle.add(missing.get());
                Collections.reverse(cycle);
                throw new GraphException(
                        missing.get(),
                        "it is on the cycle " + String.join(" → ", cycle)
                                + "; a cycle may pass only through the next of a feedback or delay",
                        null);
            }
        }
    }

    private void add(Entry entry) {
        Node.blaming(entry.id(), () -> {
            Map<String, Ref> inputs = new LinkedHashMap<>();
            entry.inputs().forEach((port, reference) -> inputs.put(port, assembler.resolve(reference)));
            JsonObject json = entry.json();
            return assembler.add(entry.id(), json.path("op").asString(), inputs, section(json, "params"));
        });
    }

    private void close(Entry entry) {
        String next = entry.next();
        if (next != null) {
            assembler.close(entry.id(), Node.blaming(entry.id(), () -> assembler.resolve(next)));
        } else if (assembler.node(entry.id()).isMemory()) {
            throw new GraphException(entry.id(), "its input 'next' is not wired", null);
        }
    }
}
