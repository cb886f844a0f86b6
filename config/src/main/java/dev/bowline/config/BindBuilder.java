package dev.bowline.config;

import dev.bowline.core.json.Json;
import java.time.Duration;
import java.util.function.Consumer;

/**
 * What every bind of a {@link ProgrammeBuilder} has that can make requests: its gates and its service. A service is one of
 * {@link #instruction}, {@link #function}, {@link #compute} and {@link #graph}. Expressions are CEL, over the scope.
 *
 * @param <B> the kind of bind
 */
public abstract sealed class BindBuilder<B extends BindBuilder<B>> {
    final MappingBuilder bind;

    private BindBuilder(MappingBuilder bind) {
        this.bind = bind;
    }

    /** Rejects unless the expression holds. */
    public B gate(String expression) {
        addGate(bind, expression);
        return self();
    }

    /** Rejects unless the understanding of this name has at least this grade. */
    public B gate(String scopeName, double minGrade) {
        addGate(bind, scopeName, minGrade);
        return self();
    }

    /** Asks the default model, or whoever {@link #via} names. */
    public B instruction(String text) {
        return put(service(), "instruction", text);
    }

    /** The controller for the instruction. {@code caller} waits for an answer from outside. */
    public B via(String controller) {
        return put(service(), "via", controller);
    }

    /** Calls the host's function of this name. */
    public B function(String name) {
        return put(service(), "function", name);
    }

    /** Answers with the value of an expression. */
    public B compute(String expression) {
        return put(service(), "compute", expression);
    }

    /** Runs an operation graph. */
    public B graph(Consumer<Graph> graph) {
        graph.accept(new Graph(service().mapping("graph")));
        return self();
    }

    /** Makes a request for each item of the list that this expression gives, with {@code item} in its scope. */
    public B each(String expression) {
        return put(service(), "each", expression);
    }

    /** The JSON Schema that the result must fit. */
    public B schema(Json schema) {
        return put(service(), "schema", schema);
    }

    /** As {@link #schema}, from a file within the programme's {@link ProgrammeBuilder#folder}. */
    public B schemaFile(String name) {
        return put(service(), "schema", name);
    }

    /** Publishes a fact of this type, with the result if there is a service. */
    public B writes(String factType) {
        return put(publishing(), "writes", factType);
    }

    /** Publishes on the key that this expression gives. */
    public B key(String expression) {
        return put(publishing(), "key", expression);
    }

    /** Copies the value of an expression into the {@code carried} of the fact that it writes, and of a failure. */
    public B carry(String name, String expression) {
        return put(publishing().mapping("carry"), name, expression);
    }

    final MappingBuilder service() {
        return bind.mapping("service");
    }

    /** Where {@code writes}, {@code key} and {@code carry} go. */
    MappingBuilder publishing() {
        return service().mapping("emit");
    }

    final B put(MappingBuilder mapping, String key, Object value) {
        mapping.put(key, value);
        return self();
    }

    abstract B self();

    private static void addGate(MappingBuilder bind, String expression) {
        bind.addMapping("gates").put("if", expression);
    }

    private static void addGate(MappingBuilder bind, String scopeName, double minGrade) {
        bind.addMapping("gates").put("scope", scopeName).putGrade("min_grade", minGrade);
    }

    private static MappingBuilder addDemand(MappingBuilder bind, String knot, String as) {
        return bind.addMapping("demands").put("as", as).put("knot", knot);
    }

    /**
     * A bind that acts when its first knot and every {@link #demand} have been ready since it last did.
     *
     * @param <B> the kind of bind
     */
    public abstract static sealed class Demanding<B extends Demanding<B>> extends BindBuilder<B>
            permits Operator, WhenBuilder {
        Demanding(MappingBuilder bind) {
            super(bind);
        }

        /** The id that it had in an earlier programme, whose state and open requests it takes over. */
        public B was(String id) {
            return put(bind, "was", id);
        }

        /** Waits for this knot as well, and gives it this name in the scope. */
        public B demand(String knot, String as) {
            addDemand(bind, knot, as);
            return self();
        }

        /** As {@link #demand}, but it stays in the scope after the bind acts. */
        public B standingDemand(String knot, String as) {
            return put(addDemand(bind, knot, as), "standing", true);
        }

        /** Acts once on each key, ever. */
        public B once() {
            return once(true);
        }

        public B once(boolean onlyOnce) {
            return put(bind, "once", onlyOnce);
        }

        /** Once it has acted on a key, does not act there again for this long. */
        public B once(Duration span) {
            return once(KnotBuilder.written(span));
        }

        /** As {@link #once(Duration)}, written as {@code 30d}. */
        public B once(String span) {
            return put(bind, "once", span);
        }

        /** Sends its requests on one key in log order, each once the one before has its final answer. */
        public B serial() {
            return put(bind, "serial", true);
        }

        /** A fact of one of these types cancels its open requests on that key. */
        public B cancelOn(String... factTypes) {
            bind.addAll("cancel_on", factTypes);
            return self();
        }

        /** When a request fails, also writes a fact of this type, with {@code {cause, reason, carried}}. */
        public B failsAs(String factType) {
            return put(bind, "fails_as", factType);
        }

        /** In place of {@link #writes}, sows a knot for each item of this list in the result. It needs a schema. */
        public B unfold(String forEach, Consumer<UnfoldBuilder> unfold) {
            unfold.accept(new UnfoldBuilder(
                    service().mapping("emit").mapping("unfold").put("for_each", forEach)));
            return self();
        }
    }

    /** A bind that makes requests, and waits for knots that are declared apart from it. */
    public static final class Operator extends Demanding<Operator> {
        Operator(MappingBuilder bind) {
            super(bind.put("action", "operator"));
            service().mapping("emit");
        }

        /** Waits for this knot, whose name in the scope is {@code activation}. */
        public Operator on(String knot) {
            return put(bind, "on", knot);
        }

        /** Waits for this knot, and gives it this name in the scope. */
        public Operator on(String knot, String as) {
            return on(knot).put(bind, "on_as", as);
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
            service().mapping("emit");
        }

        @Override
        Closing self() {
            return this;
        }
    }

    /** A bind that makes no request, but writes a fact for a knot's readiness. Its scope is the understanding's fields, and its demands. */
    public static final class Emit {
        private final MappingBuilder bind;

        Emit(MappingBuilder bind) {
            this.bind = bind.put("action", "emit");
        }

        /** As {@link Demanding#was}. */
        public Emit was(String id) {
            bind.put("was", id);
            return this;
        }

        public Emit on(String knot) {
            bind.put("on", knot);
            return this;
        }

        public Emit writes(String factType) {
            bind.put("writes", factType);
            return this;
        }

        /** Publishes on the key that this expression gives. */
        public Emit key(String expression) {
            bind.put("key", expression);
            return this;
        }

        /** Gives its fact this field. With no field at all, the fact's data is {@code {triggeredBy, understanding}}. */
        public Emit data(String name, String expression) {
            bind.mapping("data").put(name, expression);
            return this;
        }

        /** As {@link Demanding#demand}. */
        public Emit demand(String knot, String as) {
            addDemand(bind, knot, as);
            return this;
        }

        /** As {@link Demanding#standingDemand}. */
        public Emit standingDemand(String knot, String as) {
            addDemand(bind, knot, as).put("standing", true);
            return this;
        }

        /** As {@link BindBuilder#gate(String)}. */
        public Emit gate(String expression) {
            addGate(bind, expression);
            return this;
        }

        /** Rejects unless the demand of this name has at least this grade. */
        public Emit gate(String scopeName, double minGrade) {
            addGate(bind, scopeName, minGrade);
            return this;
        }

        /** Writes one fact for each key, ever. */
        public Emit once() {
            bind.put("once", true);
            return this;
        }

        /** As {@link Demanding#once(Duration)}. */
        public Emit once(Duration span) {
            return once(KnotBuilder.written(span));
        }

        /** As {@link Demanding#once(String)}. */
        public Emit once(String span) {
            bind.put("once", span);
            return this;
        }
    }

    /** A service's operation graph. It needs a {@link #file} or a {@link #definition}, and an output or a picture. */
    public static final class Graph {
        private final MappingBuilder graph;

        Graph(MappingBuilder graph) {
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
