package dev.bowline.core.json;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class JsonTest {
    record Line(String sku, int quantity, BigDecimal price, LocalDate due, Optional<String> note, Json extra) {}

    @Test
    void keepsKeyOrderAndEveryDigit() {
        String text = "{\"z\":9007199254740993,\"a\":19.90,\"huge\":123456789012345678901234567890,\"s\":\"ö😀\"}";

        assertThat(Json.parse(text)).hasToString(text);
    }

    @Test
    void equalityIgnoresKeyOrderAndHowANumberIsWritten() {
        Json one = Json.parse("{\"a\":1,\"b\":[2.50]}");

        assertThat(one).isEqualTo(Json.parse("{\"b\":[2.5],\"a\":1.0}"));
        assertThat(one).hasSameHashCodeAs(Json.parse("{\"b\":[2.5],\"a\":1.0}"));
        assertThat(one).isNotEqualTo(Json.parse("{\"a\":\"1\",\"b\":[2.5]}"));
    }

    @Test
    void recordsGoBothWays() {
        Line line = new Line(
                "rope", 2, new BigDecimal("19.90"), LocalDate.of(2026, 1, 2), Optional.empty(), JsonArray.of(1, "x"));

        Json json = Json.of(line);

        assertThat(json.path("due").asString()).isEqualTo("2026-01-02");
        assertThat(json.as(Line.class)).isEqualTo(line);
    }

    @Test
    void aValueThatDoesNotFitItsRecordNamesTheField() {
        assertThatThrownBy(() -> Json.parse("{\"sku\":\"a\",\"quantity\":1.5}").as(Line.class))
                .hasMessageContaining("$.quantity");
    }

    @Test
    void aLargeObjectKeepsAReplacedFieldInPlace() {
        JsonObject.Builder builder = JsonObject.builder();
        IntStream.range(0, 100).forEach(i -> builder.put("f" + i, i));

        JsonObject object = builder.put("f3", "a").put("f99", "b").build();

        assertThat(object.size()).isEqualTo(100);
        assertThat(List.of(object.value(3), object.value(99))).containsExactly(Json.of("a"), Json.of("b"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "{\"a\":1,\"a\":2}", "{} {}", "[1,", "1e999999999", "\"\\ud800\"", "NaN"})
    void refusesTextThatIsNotOneStorableValue(String text) {
        assertThatThrownBy(() -> Json.parse(text)).isInstanceOf(JsonException.class);
    }

    @ParameterizedTest
    @CsvSource({
        "[NaN], 'JSON has no NaN; write a finite number, or null'",
        "[-Infinity], 'JSON has no -Infinity; write a finite number, or null'",
        "[+1], a JSON number cannot start with +",
        "[1 /* one */], 'JSON has no comments, and no / outside a string'"
    })
    void saysInPlainWordsWhatJsonLacks(String text, String cause) {
        assertThatThrownBy(() -> Json.parse(text)).hasMessage(cause);
    }

    @Test
    void refusesJavaValuesWithNoJsonForm() {
        List<Object> cycle = new ArrayList<>();
        cycle.add(cycle);

        for (Object value : List.of(Double.NaN, cycle, new Object())) {
            assertThatThrownBy(() -> Json.of(value)).isInstanceOf(JsonException.class);
        }
    }
}
