package dev.bowline.core.internal.agent;

import dev.bowline.core.Fact;
import dev.bowline.core.internal.FactTypes;
import dev.bowline.core.internal.Fields;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonObject;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An agent's tools: those that it declares, and those of its MCP servers. A conversation's <em>listings</em> have, by server, the
 * last {@code {version, tools}} that it gave. Not thread-safe.
 */
public final class Toolbox {

    /** A server's tools, or {@code only} these if any are named. */
    private record Source(String server, List<String> only, boolean needsApproval) {
        boolean has(String tool) {
            return only.isEmpty() || only.contains(tool);
        }
    }

    /**
     * The tools that some listings come to.
     *
     * @param descriptions what the model is told of them
     * @param notes what was left out, and why
     */
    record Offer(JsonObject listings, Map<String, Tool> tools, JsonArray descriptions, List<String> notes) {}

    private static final int OFFERS_KEPT = 8;

    /** Nearly all conversations have the same listings, and so share one copy of them. */
    private final Deque<Offer> recent = new ArrayDeque<>();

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

    Optional<Offer> recentOffer(JsonObject listings) {
        return recent.stream().filter(offer -> offer.listings.equals(listings)).findFirst();
    }

    Offer offer(JsonObject listings) {
        return recentOffer(listings).orElseGet(() -> {
            List<String> notes = new ArrayList<>();
            Map<String, Tool> tools = toolsIn(listings, notes::add);
            JsonArray descriptions =
                    JsonArray.copyOf(tools.values().stream().map(Tool::describe).toList());
            if (recent.size() == OFFERS_KEPT) {
                recent.removeLast();
            }
            recent.addFirst(new Offer(listings, tools, descriptions, notes));
            return recent.getFirst();
        });
    }

    /** The tool that the model knows by the name in this call, if there is one. */
    @Nullable
    Tool named(Json call, JsonObject listings) {
        return offer(listings).tools.get(Agent.textOf(call, "name"));
    }

    /** The tools by name. A server's tool never takes the place of a declared one, or of an earlier server's. */
    private Map<String, Tool> toolsIn(JsonObject listings, Consumer<String> notes) {
        Map<String, Tool> tools = new LinkedHashMap<>(declared);
        for (Source source : sources) {
            if (listings.path(source.server).path("tools") instanceof JsonArray listed) {
                Set<String> names = listed.stream()
                        .map(entry -> Agent.textOf(entry, "name"))
                        .collect(Collectors.toSet());
                for (Json entry : listed) {
                    String name = Agent.textOf(entry, "name");
                    if (!name.isEmpty() && source.has(name)) {
                        add(Tool.listed(source.server, entry, needsApproval(source.server, name, names)), tools, notes);
                    }
                }
                source.only.stream()
                        .filter(name -> !names.contains(name))
                        .forEach(name -> notes.accept("finds no tool " + name + " at the MCP server " + source.server
                                + (source.needsApproval ? ", so all of that server's tools need approval" : "")));
            }
        }
        return tools;
    }

    /** Any entry may demand it. One that names a tool which the server lacks may mean any other, misspelt or renamed. */
    private boolean needsApproval(String server, String name, Set<String> listed) {
        return sources.stream()
                .anyMatch(source -> source.needsApproval
                        && source.server.equals(server)
                        && (source.has(name) || !listed.containsAll(source.only)));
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
