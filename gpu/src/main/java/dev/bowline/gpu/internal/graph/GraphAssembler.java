package dev.bowline.gpu.internal.graph;

import static java.util.Objects.requireNonNull;

import dev.bowline.core.json.JsonObject;
import dev.bowline.gpu.GraphException;
import dev.bowline.gpu.Shape;
import dev.bowline.gpu.internal.NameLookup;
import dev.bowline.gpu.op.Op;
import dev.bowline.gpu.op.Registry;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * A graph under construction, behind both the builder and the file reader. Each node is checked as it is added, and
 * may read only nodes that came before it, so the order of adding is an order of running.
 */
public final class GraphAssembler {
    public static final int NODES_MAX = 10_000;
    private static final Pattern ID = Pattern.compile("[^.=\\p{Cntrl}]{1,100}");

    private final Registry registry;
    private final Map<String, Node> nodes = new LinkedHashMap<>();
    private final Map<Ref, Shape> shapes = new HashMap<>();

    public GraphAssembler(Registry registry) {
        this.registry = registry;
    }

    public Registry registry() {
        return registry;
    }

    /** Adds a node, or refuses it and changes nothing. */
    public Node add(String id, String opName, Map<String, Ref> inputs, JsonObject params) {
        return Node.blaming(id, () -> {
            if (!ID.matcher(id).matches()) {
                throw new GraphException("an id has 1 to 100 characters, and neither '.' nor '='");
            } else if (nodes.containsKey(id)) {
                throw new GraphException("two nodes have this id");
            } else if (nodes.size() == NODES_MAX) {
                throw new GraphException("a graph holds at most " + NODES_MAX + " nodes");
            }
            Op op = registry.get(opName);
            Node node = new Node(id, op, op.signature(), inputs, params);
            NameLookup.requireKnown("input", inputs.keySet(), node.signature().inputNames());
            NameLookup.requireKnown(
                    "parameter", params.names(), node.signature().paramNames());
            node.signature().params().forEach(param -> param.check(node.param(param.name())));
            List<Shape> outputs =
                    new ShapedNode(node, node.reads().stream().map(this::shape).toList()).infer();
            if (node.isMemory() && inputs.containsKey(Structural.NEXT)) {
                requireClosable(node, outputs.get(0), shape(node.input(Structural.NEXT)));
            }
            nodes.put(id, node);
            for (int i = 0; i < outputs.size(); i++) {
                shapes.put(node.outputs().get(i), outputs.get(i));
            }
            return node;
        });
    }

    /** Narrows the shape of a new input to that of the value it was built with. */
    public void narrow(Ref input, Shape shape) {
        shapes.put(input, shape);
    }

    /** Wires the {@code next} of a feedback or delay. */
    public void close(String id, Ref next) {
        Node node = node(id);
        if (!node.isMemory() || node.inputs().containsKey(Structural.NEXT)) {
            throw new GraphException(id, "only a feedback or delay can be closed, and only once", null);
        }
        requireClosable(node, shape(node.outputs().get(0)), shape(next));
        nodes.put(id, node.withInput(Structural.NEXT, next));
    }

    /** Refuses a value that could not take the place of a memory's {@code init}. */
    public static void requireClosable(Node memory, Shape init, Shape next) {
        if (!init.fits(next)) {
            String cure =
                    init.kind() == next.kind() && init.dtype() != next.dtype() ? "; cast one to the other's dtype" : "";
            throw new GraphException(memory.id(), "its init is " + init + ", but its next is " + next + cure, null);
        }
    }

    public Node node(String id) {
        Node node = nodes.get(id);
        if (node == null) {
            throw new GraphException(NameLookup.unknown("node", id, nodes.keySet()));
        }
        return node;
    }

    public boolean has(String id) {
        return nodes.containsKey(id);
    }

    /** Reads {@code node.port}, or {@code node} if it has one output. */
    public Ref resolve(String reference) {
        int dot = reference.indexOf('.');
        Node node = node(dot < 0 ? reference : reference.substring(0, dot));
        List<Ref> outputs = node.outputs();
        if (dot >= 0) {
            List<String> known = outputs.stream().map(Ref::toString).toList();
            return outputs.get(NameLookup.indexOf("output", reference, known));
        } else if (outputs.size() > 1) {
            throw new GraphException("'" + reference + "' has several outputs; name one of " + outputs);
        }
        return outputs.get(0);
    }

    public Shape shape(Ref ref) {
        return requireNonNull(shapes.get(ref));
    }

    /** The nodes so far, each after those it reads within a tick. */
    public List<Node> nodes() {
        return List.copyOf(nodes.values());
    }
}
