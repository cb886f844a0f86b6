package dev.bowline.config;

import static dev.bowline.config.Spelling.quote;

import dev.bowline.core.internal.agent.ToolNames;
import dev.bowline.core.internal.definition.Work;
import dev.bowline.core.internal.expression.Expression;
import dev.bowline.core.internal.knot.BuiltIns;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.json.JsonString;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Compiles the {@code condition} of one agent: its instruction, model and tools. */
final class AgentCompiler {
    private static final List<String> KEYS = List.of("instruction", "via", "schema", "tools");
    private static final String ARGS = "args";

    /** A string literal, or else {@code args.NAME} where that is no call. */
    private static final Pattern ARGUMENT = Pattern.compile(
            "(?s)('''|\"\"\"|'|\")(?:\\\\.|(?!\\1).)*+\\1|(?<![\\w.])args\\.([A-Za-z_]\\w*+)(?!\\s*+\\()");

    /** As in {@code list.map(args, ...)}, where the name is the macro's own. */
    private static final Pattern HIDES_ARGS = Pattern.compile("\\.\\w++\\(\\s*+args\\s*+,");

    private final ProgrammeFolder folder;
    private final ServiceCompiler services;
    private final DeclaredNames names = new DeclaredNames("tool");

    /** By MCP server, the entry that offers all its tools. */
    private final Map<String, Node> wholeServers = new HashMap<>();

    /** By MCP server, the tools that its entries name under {@code only}. */
    private final Map<String, DeclaredNames> chosen = new HashMap<>();

    AgentCompiler(ProgrammeFolder folder, Host host) {
        this.folder = folder;
        this.services = new ServiceCompiler(folder, host);
    }

    /**
     * Whether the knot is the built-in agent, since a host may have a strategy of its own under that name. If the host is unknown, a
     * condition with nothing of an agent's is taken to be for such a strategy.
     */
    static boolean isAgent(Node knot, Host host) {
        return knot.get("strategy").is(BuiltIns.AGENT)
                && !host.hasOwnAgentStrategy()
                && (host.strategies().isPresent() || !hasForeignCondition(knot));
    }

    private static boolean hasForeignCondition(Node knot) {
        Json condition = knot.get("condition").value();
        return condition instanceof JsonObject keys
                ? !keys.isEmpty()
                        && keys.names().stream()
                                .allMatch(key -> Spelling.nearest(key, KEYS).isEmpty())
                : condition != null && !condition.isNull();
    }

    JsonObject compile(Node condition) {
        condition.allow(KEYS.toArray(String[]::new));
        if (condition.get("via").is(Work.CALLER)) {
            condition
                    .get("via")
                    .error("an agent needs a model; to ask the caller, give a tool \"approve\" or via: caller");
        }
        JsonSchema schema = JsonSchema.read(condition.get("schema"), folder);
        return JsonObject.builder()
                .put("instruction", condition.require("instruction").text())
                .putIfPresent("via", condition.get("via").name())
                .putIfPresent("schema", schema == null ? null : schema.json())
                .putIfPresent("tools", condition.get("tools").each(this::entry))
                .build();
    }

    private JsonObject entry(Node entry) {
        entry.allow("name", "description", "parameters", "service", "mcp", "only", "approve");
        return (entry.means("mcp") ? server(entry) : tool(entry))
                .putIfPresent("approve", entry.get("approve").truth())
                .build();
    }

    private JsonObject.Builder server(Node entry) {
        entry.refuse(
                "cannot go with \"mcp\", whose server describes and runs its own tools",
                "name",
                "description",
                "parameters",
                "service");
        String server = entry.get("mcp").name();
        Node first = server == null || entry.means("only") ? null : wholeServers.putIfAbsent(server, entry);
        if (server != null && first != null) {
            entry.get("mcp")
                    .error("all the tools of " + quote(server) + " are already offered at " + first.path()
                            + "; choose some with \"only\"");
        }
        DeclaredNames tools = chosen.computeIfAbsent(server, unused -> new DeclaredNames("tool"));
        List<@Nullable String> only =
                entry.get("only").someItems().stream().map(tools::declare).toList();
        return JsonObject.builder().put("mcp", server).putIfPresent("only", entry.has("only") ? only : null);
    }

    private JsonObject.Builder tool(Node tool) {
        tool.refuse("needs \"mcp\", the server whose tools it chooses among", "only");
        String name = names.declare(tool.require("name"));
        if (name != null && !ToolNames.isAllowed(name)) {
            String mended = name.replaceAll("[^A-Za-z0-9_-]+", "_");
            tool.get("name")
                    .error("a tool's name has only ASCII letters, digits, _ and -, and 64 of them at most"
                            + (ToolNames.isAllowed(mended) ? "; try " + quote(mended) : ""));
        }
        JsonSchema parameters = parameters(tool.get("parameters"));
        Node service = tool.require("service");
        JsonObject.Builder wire = JsonObject.builder()
                .put("name", name)
                .put("description", tool.require("description").text())
                .putIfPresent("parameters", parameters == null ? null : parameters.json())
                .put("service", services.compileTool(service, DeclaredNames.of("scope name", service, ARGS)));
        if (parameters != null && !SchemaShape.of(parameters).takesOtherProperties()) {
            checkArguments(service, SchemaShape.of(parameters).properties());
        } else if (!tool.means("parameters")) {
            checkArguments(service, Set.of());
        }
        return wire;
    }

    private @Nullable JsonSchema parameters(Node place) {
        JsonSchema schema = JsonSchema.read(place, folder);
        if (schema != null && !"object".equals(schema.json().text("type"))) {
            (place.has("type") ? place.get("type") : place)
                    .error("a tool's arguments are an object; write { type: object, properties: { ... } }");
            return null;
        } else if (schema != null) {
            schema.refuseIdleParts();
        }
        return schema;
    }

    private static void checkArguments(Node service, Set<String> known) {
        Node inputs = service.get("graph").get("inputs");
        Stream.concat(
                        Stream.of(service.get("compute")),
                        inputs.isMapping() ? inputs.fields().values().stream() : Stream.empty())
                .forEach(expression -> argumentsIn(expression)
                        .filter(name -> !known.contains(name))
                        .forEach(name -> expression.error(
                                "the tool's \"parameters\" have no " + quote(name) + Spelling.hint(name, known))));
    }

    private static Stream<String> argumentsIn(Node expression) {
        if (!(expression.value() instanceof JsonString source)
                || source.value().length() > Expression.LENGTH_MAX
                || HIDES_ARGS.matcher(source.value()).find()) {
            return Stream.empty();
        }
        return ARGUMENT.matcher(source.value())
                .results()
                .map(found -> found.group(2))
                .filter(Objects::nonNull)
                .distinct();
    }
}
