package dev.bowline.membrane;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import java.util.Map;
import org.junit.jupiter.api.Test;

class RequestTest {
    record Renamed(@JsonProperty("paid_order") Map<String, String> order) {}

    static final class Bean {
        private String sku;

        public void setSku(String sku) {
            this.sku = sku;
        }
    }

    @Test
    void aBeanIsFilledFromTheOneUnderstanding() {
        assertThat(request("{\"k\": {\"sku\": \"tea\"}}").scope(Bean.class).sku).isEqualTo("tea");
    }

    @Test
    void aPropertyGoesByItsJsonName() {
        assertThat(request("{\"paid_order\": {\"sku\": \"tea\"}}")
                        .scope(Renamed.class)
                        .order())
                .isEqualTo(Map.of("sku", "tea"));
    }

    @Test
    void aMapTakesTheWholeScope() {
        Map<?, ?> scope = request("{\"k\": {}}").scope(Map.class);

        assertThat(scope).isEqualTo(Map.of("k", Map.of()));
    }

    @Test
    void aTypeThatWouldGetNothingIsRefused() {
        assertThatThrownBy(() -> request("{\"a\": {}, \"b\": {}}").scope(Bean.class))
                .hasMessage("it has [a, b], and the type takes only [sku]");
    }

    private static Request request(String scope) {
        return new Request(
                0, "k", "service.request", JsonObject.of("scope", Json.parse(scope)), "id", 1, JsonObject.EMPTY);
    }
}
