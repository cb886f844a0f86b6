package dev.bowline.core.internal.agent;

import dev.bowline.core.Fact;
import dev.bowline.core.internal.FactTypes;
import dev.bowline.core.internal.Fields;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonObject;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * An agent's tools: those that it declares, and those of its MCP servers. A conversation's <em>listings</em> have, by server, the
 * last {@code {version, tools}} that it gave.
 */
public final class Toolbox {

    /** A server's tools, or {@code only} these if any are named. */
    private record Source(String server, List<String> only, boolean needsApproval) {}

    private final Map<String, Tool> declared = new LinkedHashMap<>();
    private final List<Source> sources = new ArrayList<>();

    private Toolbox() {}

    static Toolbox parse(List<Fields> entries) {
        Toolbox toolbox = new Toolbox();
        for (Fields entry : entries) {
            if (entry.object().has("mcp")) {
                toolbox.sources.add(
                        new Source(entry.text("mcp"), entry.list("only", Json::asString), entry.flag("approve")));
            } else if (toolbox.declared.put(entry.text("name"), Tool.parse(entry)) != null) {
                throw new IllegalArgumentException("two tools are named " + entry.text("name"));
            }
        }
        return toolbox;
    }

    List<String> servers() {
        return sources.stream().map(Source::server).distinct().toList();
    }

    /** Asks a server for its tools, which it leaves out if they are still those in the listings. */
    static Fact listing(String server, JsonObject listings) {
        JsonObject scope = JsonObject.builder()
                .putIfPresent("version", listings.path(server) instanceof JsonObject last ? last.get("version") : null)
                .build();
        return new Fact(FactTypes.SERVICE_REQUEST, JsonObject.of("mcp", server, "scope", scope));
    }

    Map<String, Tool> offered(JsonObject listings) {
        return offered(listings, note -> {});
    }

    /** The tools by name. A server's tool never takes the place of a declared one, or of an earlier server's. */
    Map<String, Tool> offered(JsonObject listings, Consumer<String> notes) {
        Map<String, Tool> tools = sources.isEmpty() ? declared : new LinkedHashMap<>(declared);
        for (Source source : sources) {
            if (listings.path(source.server).path("tools") instanceof JsonArray listed) {
                List<String> lacked = new ArrayList<>(source.only);
                for (Json entry : listed) {
                    String name = Agent.textOf(entry, "name");
                    if (source.only.isEmpty() ? !name.isEmpty() : lacked.remove(name)) {
                        add(Tool.listed(source.server, entry, needsApproval(source, name)), tools, notes);
                    }
                }
                lacked.forEach(name -> notes.accept("finds no tool " + name + " at the MCP server " + source.server));
            }
        }
        return tools;
    }

    /** If two entries give the same tool, either may demand approval. */
    private boolean needsApproval(Source source, String name) {
        return sources.stream()
                .anyMatch(other -> other.needsApproval
                        && other.server.equals(source.server)
                        && (other.only.isEmpty() || other.only.contains(name)));
    }

    private static void add(Tool tool, Map<String, Tool> tools, Consumer<String> notes) {
        Tool earlier = tools.putIfAbsent(tool.name(), tool);
        if (earlier != null && !earlier.equals(tool)) {
            notes.accept("leaves out the tool " + tool.name() + " of the MCP server "
                    + tool.service().text("mcp") + ", since another has that name");
        }
    }

    Stream<Fact> specimens() {
        return Stream.concat(
                declared.values().stream().map(tool -> tool.call("specimen", JsonObject.EMPTY)),
                servers().stream().map(server -> listing(server, JsonObject.EMPTY)));
    }
}
