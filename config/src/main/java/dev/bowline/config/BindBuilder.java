package dev.bowline.config;

import dev.bowline.core.json.Json;
import java.util.function.Consumer;

/**
 * What every bind of a {@link ProgrammeBuilder} has that makes requests: its gates and its service. A service is one of
 * {@link #instruction}, {@link #function}, {@link #compute} and {@link #graph}. Expressions are CEL, over the scope.
 *
 * @param <B> the kind of bind
 */
public abstract sealed class BindBuilder<B extends BindBuilder<B>> {
    final MappingBuilder bind;
    final MappingBuilder emit;
    private final MappingBuilder service;

    private BindBuilder(MappingBuilder bind) {
        this.bind = bind;
        this.service = bind.mapping("service");
        this.emit = service.mapping("emit");
    }

    /** Rejects unless the expression holds. */
    public B gate(String expression) {
        bind.addMapping("gates").put("if", expression);
        return self();
    }

    /** Rejects unless the understanding of this name has at least this grade. */
    public B gate(String scopeName, double minGrade) {
        bind.addMapping("gates").put("scope", scopeName).putGrade("min_grade", minGrade);
        return self();
    }

    /** Asks the default model, or whoever {@link #via} names. */
    public B instruction(String text) {
        return put(service, "instruction", text);
    }

    /** The controller for the instruction. {@code caller} waits for an answer from outside. */
    public B via(String controller) {
        return put(service, "via", controller);
    }

    /** Calls the host's function of this name. */
    public B function(String name) {
        return put(service, "function", name);
    }

    /** Answers with the value of an expression. */
    public B compute(String expression) {
        return put(service, "compute", expression);
    }

    /** Runs an operation graph. */
    public B graph(Consumer<Graph> graph) {
        graph.accept(new Graph(service.mapping("graph")));
        return self();
    }

    /** The JSON Schema that the result must fit. */
    public B schema(Json schema) {
        return put(service, "schema", schema);
    }

    /** As {@link #schema}, from a file within the programme's {@link ProgrammeBuilder#folder}. */
    public B schemaFile(String name) {
        return put(service, "schema", name);
    }

    /** Publishes the result as a fact of this type. */
    public B writes(String factType) {
        return put(emit, "writes", factType);
    }

    /** Publishes on the key that this expression gives. */
    public B key(String expression) {
        return put(emit, "key", expression);
    }

    /** Copies the value of an expression into the {@code carried} of the answer or the failure. */
    public B carry(String name, String expression) {
        return put(emit.mapping("carry"), name, expression);
    }

    final B put(MappingBuilder mapping, String key, Object value) {
        mapping.put(key, value);
        return self();
    }

    abstract B self();

    /** A bind that acts when {@link #on} and every {@link #demand} have been ready since it last did. */
    public static final class Operator extends BindBuilder<Operator> {
        Operator(MappingBuilder bind) {
            super(bind.put("action", "operator"));
        }

        /** Waits for this knot, whose name in the scope is {@code activation}. */
        public Operator on(String knot) {
            return put(bind, "on", knot);
        }

        /** Waits for this knot, and gives it this name in the scope. */
        public Operator on(String knot, String as) {
            return on(knot).put(bind, "on_as", as);
        }

        /** Waits for this knot as well, and gives it this name in the scope. */
        public Operator demand(String knot, String as) {
            bind.addMapping("demands").put("as", as).put("knot", knot);
            return this;
        }

        /** As {@link #demand}, but it stays in the scope after the bind acts. */
        public Operator standingDemand(String knot, String as) {
            bind.addMapping("demands").put("as", as).put("knot", knot).put("standing", true);
            return this;
        }

        /** Makes one request on each key, ever. */
        public Operator once() {
            return once(true);
        }

        public Operator once(boolean onlyOnce) {
            return put(bind, "once", onlyOnce);
        }

        /** In place of {@link #writes}, sows a knot for each item of this list in the result. It needs a schema. */
        public Operator unfold(String forEach, Consumer<UnfoldBuilder> unfold) {
            unfold.accept(new UnfoldBuilder(emit.mapping("unfold").put("for_each", forEach)));
            return this;
        }

        @Override
        Operator self() {
            return this;
        }
    }

    /** The bind that waits for all the knots of an unfold. */
    public static final class Closing extends BindBuilder<Closing> {
        Closing(MappingBuilder bind) {
            super(bind);
        }

        @Override
        Closing self() {
            return this;
        }
    }

    /** A bind that makes no request: it writes {@code {triggeredBy, understanding}} for each readiness of a knot. */
    public static final class Emit {
        private final MappingBuilder bind;

        Emit(MappingBuilder bind) {
            this.bind = bind.put("action", "emit");
        }

        public Emit on(String knot) {
            bind.put("on", knot);
            return this;
        }

        public Emit writes(String factType) {
            bind.put("writes", factType);
            return this;
        }

        /** Publishes on the key that this expression over the understanding's fields gives. */
        public Emit key(String expression) {
            bind.put("key", expression);
            return this;
        }
    }

    /** A service's operation graph. It needs a {@link #file} or a {@link #definition}, and an output or a picture. */
    public static final class Graph {
        private final MappingBuilder graph;

        private Graph(MappingBuilder graph) {
            this.graph = graph;
        }

        /** A file within the programme's {@link ProgrammeBuilder#folder}. */
        public Graph file(String name) {
            graph.put("file", name);
            return this;
        }

        /** What a graph file would hold. */
        public Graph definition(Json content) {
            graph.put("definition", content);
            return this;
        }

        /** Feeds an input node with the value of an expression. */
        public Graph input(String node, String expression) {
            graph.mapping("inputs").put(node, expression);
            return this;
        }

        /** Puts a {@code node} or {@code node.port} into the result under this name. */
        public Graph output(String name, String node) {
            graph.mapping("outputs").put(name, node);
            return this;
        }

        /** As {@link #output}, drawn as PNG. */
        public Graph picture(String name, String node) {
            graph.mapping("pictures").put(name, node);
            return this;
        }

        /** How many ticks to run. */
        public Graph steps(int ticks) {
            graph.put("steps", ticks);
            return this;
        }
    }
}
