package dev.bowline.gpu.op;

import dev.bowline.gpu.GraphException;
import dev.bowline.gpu.internal.NameLookup;
import dev.bowline.gpu.internal.ops.BuiltIns;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;

/** The ops that a graph may use, by name. Immutable. */
public final class Registry {
    private final Map<String, Op> ops;

    private Registry(Map<String, Op> ops) {
        this.ops = ops;
    }

    /** The built-in ops, and any on the class path that are listed in {@code META-INF/services/dev.bowline.gpu.op.Op}. */
    public static Registry standard() {
        return Standard.REGISTRY;
    }

    /** A registry with one more op, whose name must be new. */
    public Registry with(Op op) {
        Signature signature = op.signature();
        if (signature.outputs().isEmpty()) {
            throw new IllegalArgumentException("op '" + signature.name() + "' has no output");
        }
        Map<String, Op> more = new LinkedHashMap<>(ops);
        if (more.putIfAbsent(signature.name(), op) != null) {
            throw new IllegalArgumentException("there is already an op named '" + signature.name() + "'");
        }
        return new Registry(more);
    }

    /** Every op, in the order registered. */
    public List<Op> ops() {
        return List.copyOf(ops.values());
    }

    /**
     * The op of this name.
     *
     * @throws GraphException if there is none
     */
    public Op get(String name) {
        Op op = ops.get(name);
        if (op == null) {
            throw new GraphException(NameLookup.unknown("op", name, ops.keySet()));
        }
        return op;
    }

    private static final class Standard {
        static final Registry REGISTRY = load();

        private static Registry load() {
            Registry registry = new Registry(Map.of());
            for (Op op : BuiltIns.all()) {
                registry = registry.with(op);
            }
            for (Op op : ServiceLoader.load(Op.class)) {
                registry = registry.with(op);
            }
            return registry;
        }
    }
}
