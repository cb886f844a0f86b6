package dev.bowline.gpu.internal.plan;

import static java.util.Objects.requireNonNull;

import dev.bowline.gpu.GraphException;
import dev.bowline.gpu.Shape;
import dev.bowline.gpu.internal.Tensor;
import dev.bowline.gpu.internal.graph.Node;
import dev.bowline.gpu.internal.graph.Ref;
import dev.bowline.gpu.internal.graph.ShapedNode;
import dev.bowline.gpu.internal.graph.Structural;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** The ancestors of a request's roots, each once, in an order in which they can run. */
public final class Schedule {
    private final RunRequest request;
    private final Map<String, Task> tasks = new LinkedHashMap<>();

    /** Settles every shape, and refuses inputs or saved state that do not fit. */
    public Schedule(RunRequest request) {
        this.request = request;
        for (Node node : ancestors(request.nodes(), request.roots(), request.advances())) {
            List<Shape> inputs = node.reads().stream().map(this::shape).toList();
            List<Shape> outputs = new ShapedNode(node, inputs).infer();
            boolean timeless = !node.isMemory() && node.reads().stream().allMatch(this::isTimeless);
            tasks.put(
                    node.id(),
                    new Task(node, inputs, node.isInput() ? bound(node, outputs.get(0)) : outputs, timeless));
        }
        tasks.values().stream().filter(task -> task.node().isMemory()).forEach(this::checkMemory);
    }

    /** The nodes that these sinks read, now or, if time advances, on a later tick. */
    public static List<Node> ancestors(List<Node> nodes, List<Ref> sinks, boolean advancing) {
        return reach(
                nodes,
                sinks,
                ref -> true,
                node -> advancing && node.isMemory()
                        ? List.of(node.input(Structural.INIT), node.input(Structural.NEXT))
                        : node.reads());
    }

    public RunRequest request() {
        return request;
    }

    public List<Task> tasks() {
        return List.copyOf(tasks.values());
    }

    /** The tasks that are left to do when some values are to hand. */
    public List<Task> without(Predicate<Ref> toHand) {
        return reach(request.nodes(), request.roots(), toHand.negate(), this::needs).stream()
                .map(node -> task(node.id()))
                .toList();
    }

    /** What a node reads in this run. */
    public List<Ref> needs(Node node) {
        if (!node.isMemory()) {
            return node.reads();
        }
        List<Ref> needs = new ArrayList<>();
        Ref init = node.input(Structural.INIT);
        // An init that moves with time stays, so that the memories behind it advance alike however a run is cut up.
        if (seedTicks(node) > 0 || !isTimeless(init)) {
            needs.add(init);
        }
        if (request.advances()) {
            needs.add(node.input(Structural.NEXT));
        }
        return needs;
    }

    /** On how many of this run's first ticks a memory gives its {@code init}. */
    public int seedTicks(Node memory) {
        return memory.depth() - request.start().history(memory.id()).size();
    }

    public Task task(String id) {
        return requireNonNull(tasks.get(id));
    }

    public Shape shape(Ref ref) {
        Task task = task(ref.node());
        return task.outputs().get(task.node().outputs().indexOf(ref));
    }

    public boolean isTimeless(Ref ref) {
        return task(ref.node()).timeless();
    }

    private static List<Node> reach(
            List<Node> nodes, List<Ref> sinks, Predicate<Ref> wanted, Function<Node, List<Ref>> parents) {
        Map<String, Node> byId = nodes.stream().collect(Collectors.toMap(Node::id, node -> node));
        Set<String> reached = new HashSet<>();
        Deque<Ref> frontier = new ArrayDeque<>(sinks);
        while (!frontier.isEmpty()) {
            Ref ref = frontier.pop();
            if (wanted.test(ref) && reached.add(ref.node())) {
                frontier.addAll(parents.apply(requireNonNull(byId.get(ref.node()))));
            }
        }
        return nodes.stream().filter(node -> reached.contains(node.id())).toList();
    }

    private List<Shape> bound(Node input, Shape declared) {
        Tensor value = request.inputs().get(input.id());
        if (value == null) {
            throw new GraphException(input.id(), "it is an input, and needs " + declared + " bound to it", null);
        } else if (!declared.fits(value.shape())) {
            throw new GraphException(input.id(), "it takes " + declared + ", but was given " + value.shape(), null);
        }
        return List.of(value.shape());
    }

    private void checkMemory(Task memory) {
        List<Tensor> history = request.start().history(memory.id());
        if (seedTicks(memory.node()) < 0) {
            throw new GraphException(
                    memory.id(),
                    "its saved state goes " + history.size() + " ticks back, which is past its depth",
                    null);
        }
        history.forEach(saved -> requireLikeInit(memory, "saved state", saved.shape()));
        if (request.advances()) {
            requireLikeInit(memory, Structural.NEXT, shape(memory.node().input(Structural.NEXT)));
        }
    }

    /** A memory has one shape for all time, so its values must agree in size, and in place if both have one. */
    private static void requireLikeInit(Task memory, String what, Shape other) {
        Shape init = memory.outputs().get(0);
        if (!init.fits(other) || (init.isKnown() && !other.isKnown())) {
            throw new GraphException(memory.id(), "its init is " + init + ", but its " + what + " is " + other, null);
        }
        if (init.originX() != other.originX()
                || init.originY() != other.originY()
                || (init.box().isPresent()
                        && other.box().isPresent()
                        && !init.box().equals(other.box()))) {
            throw new GraphException(memory.id(), "its init and its " + what + " lie in different boxes", null);
        }
    }
}
