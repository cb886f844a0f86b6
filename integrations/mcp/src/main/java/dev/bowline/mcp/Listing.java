package dev.bowline.mcp;

import static java.util.Objects.requireNonNullElse;

import dev.bowline.core.Cause;
import dev.bowline.core.internal.Digest;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonObject;
import dev.bowline.membrane.Answer;
import dev.bowline.membrane.internal.http.ClassifiedFailure;
import io.modelcontextprotocol.modern.McpSchema.Tool;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A server's tools in order of name, and a digest of them that no order of tools or of fields changes. */
record Listing(String version, JsonArray tools) {
    static final Listing EMPTY = new Pages().listing();

    static final int PAGES_MAX = 1000;
    static final int CHARACTERS_MAX = 1_000_000;

    /** Gathers a listing. It throws as soon as there is too much, so a server whose pages never end is given up. */
    static final class Pages {
        private final Map<String, JsonObject> byName = new TreeMap<>();
        private int pages;
        private long characters;

        void add(List<Tool> page) {
            require(++pages <= PAGES_MAX, PAGES_MAX + " pages");
            for (Tool tool : page) {
                JsonObject entry = JsonObject.builder()
                        .put("name", tool.name())
                        .put("description", requireNonNullElse(tool.description(), ""))
                        .put("parameters", tool.inputSchema())
                        .build();
                characters += entry.toString().length();
                require(characters <= CHARACTERS_MAX, CHARACTERS_MAX + " characters");
                byName.putIfAbsent(tool.name(), entry);
            }
        }

        Listing listing() {
            JsonArray tools = JsonArray.copyOf(byName.values());
            long digest = Digest.of(sorted(tools).toString()).high();
            return new Listing(HexFormat.of().toHexDigits(digest), tools);
        }

        private static void require(boolean fits, String limit) {
            if (!fits) {
                throw new ClassifiedFailure(
                        Answer.failed(Cause.LIMIT, "the MCP server's list of tools has over " + limit));
            }
        }
    }

    /** This one if nothing has changed, so that all conversations share one copy. */
    Listing updatedTo(Listing fetched) {
        return version.equals(fetched.version) ? this : fetched;
    }

    Answer answer(@Nullable String knownVersion) {
        return Answer.result(
                version.equals(knownVersion)
                        ? JsonObject.of("version", version)
                        : JsonObject.of("version", version, "tools", tools));
    }

    private static Json sorted(Json value) {
        if (value instanceof JsonObject object) {
            Map<String, Json> fields = new TreeMap<>();
            object.forEach((name, field) -> fields.put(name, sorted(field)));
            return Json.of(fields);
        }
        return value instanceof JsonArray array
                ? JsonArray.copyOf(array.stream().map(Listing::sorted).toList())
                : value;
    }
}
