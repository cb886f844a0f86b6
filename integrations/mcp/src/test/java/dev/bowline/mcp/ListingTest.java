package dev.bowline.mcp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.bowline.core.json.Json;
import io.modelcontextprotocol.modern.McpSchema.Tool;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ListingTest {
    private static final Tool A = tool("a", "{\"properties\": {\"y\": {}, \"x\": {}}}");
    private static final Tool B = tool("b", "{}");

    @Test
    void theVersionFollowsTheContentAndNotItsOrder() {
        String version = of(A, B).version();

        assertThat(of(B, tool("a", "{\"properties\": {\"x\": {}, \"y\": {}}}"), B)
                        .version())
                .isEqualTo(version);
        assertThat(of(tool("a", "{\"properties\": {\"x\": {}}}"), B).version()).isNotEqualTo(version);
    }

    @Test
    void parametersKeepTheServersOrder() {
        assertThat(of(A).tools()
                        .get(0)
                        .path("parameters")
                        .path("properties")
                        .asObject()
                        .names())
                .containsExactly("y", "x");
    }

    @Test
    void pagesThatNeverEndAreGivenUp() {
        Listing.Pages pages = new Listing.Pages();
        for (int page = 0; page < Listing.PAGES_MAX; page++) {
            pages.add(List.of(A));
        }

        assertThatThrownBy(() -> pages.add(List.of())).hasMessageContaining("over 1000 pages");
    }

    @Test
    void soIsAListThatIsTooLarge() {
        Tool wordy =
                Tool.builder("w", Map.of()).description("w".repeat(600_000)).build();

        assertThat(of(wordy).tools()).hasSize(1);
        assertThatThrownBy(() -> of(wordy, wordy)).hasMessageContaining("over 1000000 characters");
    }

    private static Tool tool(String name, String schema) {
        return Tool.builder(name, new Codec(List.of()).toMap(Json.parse(schema)))
                .build();
    }

    private static Listing of(Tool... tools) {
        Listing.Pages pages = new Listing.Pages();
        pages.add(List.of(tools));
        return pages.listing();
    }
}
