package dev.bowline.core.internal.definition;

import dev.bowline.core.json.JsonObject;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The kind of work that a request asks for, which decides who may answer it. */
public sealed interface Work {
    /** The fields of a service, of which it has exactly one. */
    List<String> FIELDS = List.of("instruction", "function", "compute", "graph");

    /** The {@code via} of a request that waits for an answer from outside. */
    String CALLER = "caller";

    /** A knot's call of the model that {@code via} names, or else of the default one. */
    record Inference(@Nullable String via) implements Work {
        @Override
        public String answerer() {
            return via == null ? Work.super.answerer() : "the model " + via;
        }

        @Override
        public JsonObject toJson() {
            return JsonObject.builder().putIfPresent("via", via).build();
        }
    }

    /** An agent's request for an MCP server's tools, or its call of one. */
    record Mcp(String server) implements Work {
        @Override
        public String answerer() {
            return "the MCP server " + server;
        }

        @Override
        public JsonObject toJson() {
            return JsonObject.of("mcp", server);
        }
    }

    /** Text for the controller that {@code via} names, or else for the default model. */
    record Instruction(@Nullable String via) implements Work {
        @Override
        public String answerer() {
            return via == null ? Work.super.answerer() : "the controller " + via;
        }

        @Override
        public JsonObject toJson() {
            return JsonObject.of("via", via);
        }
    }

    record HostFunction(String name) implements Work {
        @Override
        public String answerer() {
            return "the function " + name;
        }

        @Override
        public JsonObject toJson() {
            return JsonObject.of("function", name);
        }
    }

    record Compute() implements Work {
        @Override
        public String answerer() {
            return "an expression";
        }

        @Override
        public JsonObject toJson() {
            return JsonObject.of("compute", true);
        }
    }

    /** One bind's graph requests on one key go out one at a time, since each starts from the state of the last. */
    record Graph() implements Work {
        @Override
        public String answerer() {
            return "the graph controller";
        }

        @Override
        public JsonObject toJson() {
            return JsonObject.of("graph", true);
        }
    }

    /** The work of a service, or of the data of a {@code service.request}. */
    static Work of(JsonObject service) {
        if (service.has("function")) {
            return new HostFunction(String.valueOf(service.text("function")));
        } else if (service.has("graph")) {
            return new Graph();
        } else if (service.has("mcp") && FIELDS.stream().noneMatch(service::has)) {
            return new Mcp(String.valueOf(service.text("mcp")));
        }
        return service.has("compute") ? new Compute() : new Instruction(service.text("via"));
    }

    /** What would answer it, in words. */
    default String answerer() {
        return "a model";
    }

    /** The least that {@link #of} needs to give it again. */
    default JsonObject toJson() {
        return JsonObject.EMPTY;
    }

    default boolean awaitsCaller() {
        return this instanceof Instruction instruction && CALLER.equals(instruction.via());
    }
}
