package dev.bowline.config;

import dev.bowline.core.json.Json;
import java.util.function.Consumer;

/**
 * One tool of an agent. Its service is one of {@link #function}, {@link #compute}, {@link #instruction} and {@link #graph}, with the
 * model's arguments in the scope as {@code args}.
 */
public final class ToolBuilder {
    private final MappingBuilder tool;

    ToolBuilder(MappingBuilder tool) {
        this.tool = tool;
    }

    /** The JSON Schema of the object of arguments. By default it has no properties. */
    public ToolBuilder parameters(Json schema) {
        tool.put("parameters", schema);
        return this;
    }

    /** The schema of this record or bean. Each property is required, unless it is an {@code Optional} or {@code @Nullable}. */
    public ToolBuilder parameters(Class<?> arguments) {
        tool.putSchemaOf("parameters", arguments);
        return this;
    }

    /** As {@link #parameters(Json)}, from a file within the programme's {@link ProgrammeBuilder#folder}. */
    public ToolBuilder parametersFile(String name) {
        tool.put("parameters", name);
        return this;
    }

    /** Each call first waits for the caller's approval. */
    public ToolBuilder approve() {
        tool.put("approve", true);
        return this;
    }

    /** Calls the host's function of this name. */
    public ToolBuilder function(String name) {
        return putService("function", name);
    }

    /** Answers with the value of an expression. */
    public ToolBuilder compute(String expression) {
        return putService("compute", expression);
    }

    /** Asks the default model, or whoever {@link #via} names. */
    public ToolBuilder instruction(String text) {
        return putService("instruction", text);
    }

    /** The controller for the instruction, such as an HTTP service. {@code caller} waits for an answer from outside. */
    public ToolBuilder via(String controller) {
        return putService("via", controller);
    }

    /** Runs an operation graph, from an empty state on each call. */
    public ToolBuilder graph(Consumer<BindBuilder.Graph> graph) {
        graph.accept(new BindBuilder.Graph(tool.mapping("service").mapping("graph")));
        return this;
    }

    /** The JSON Schema that the result must fit. */
    public ToolBuilder schema(Json schema) {
        return putService("schema", schema);
    }

    /** As {@link #schema}, from a file within the programme's {@link ProgrammeBuilder#folder}. */
    public ToolBuilder schemaFile(String name) {
        return putService("schema", name);
    }

    private ToolBuilder putService(String key, Object value) {
        tool.mapping("service").put(key, value);
        return this;
    }

    /** The tools of an MCP server in the host's settings. */
    public static final class Mcp {
        private final MappingBuilder server;

        Mcp(MappingBuilder server) {
            this.server = server;
        }

        /** Offers only these, named as the server names them. */
        public Mcp only(String... tools) {
            server.addAll("only", tools);
            return this;
        }

        /** Each call first waits for the caller's approval. */
        public Mcp approve() {
            server.put("approve", true);
            return this;
        }
    }
}
