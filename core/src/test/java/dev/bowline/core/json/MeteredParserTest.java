package dev.bowline.core.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MeteredParserTest {
    private static InputStream bytes(String text) {
        return new ByteArrayInputStream(text.getBytes(UTF_8));
    }

    @ParameterizedTest
    @ValueSource(strings = {"0", "1.5", "[]", "\"text\"", "{\"a\":1,\"b\":\"é\"}", "12345678901234567890123"})
    void itCountsAboutTheFootprint(String item) throws IOException {
        String text = IntStream.range(0, 2000).mapToObj(i -> item).collect(Collectors.joining(",", "[", "]"));
        AtomicLong counted = new AtomicLong();

        Json value = Json.parse(bytes("\uFEFF" + text), counted::set);

        assertThat(value).isEqualTo(Json.parse(text));
        assertThat(counted.get()).isBetween(value.footprint() * 9 / 10, value.footprint() * 2);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {"[|0,", "\"|x", "{\"|x"})
    void itStopsSoonAfterTheBoundEvenWithinOneToken(String start, String repeated) throws IOException {
        InputStream text = bytes(start + repeated.repeat(1_000_000));

        assertThatThrownBy(() -> Json.parse(text, footprint -> {
                    if (footprint > 200_000) {
                        throw new IllegalStateException("too large");
                    }
                }))
                .hasMessage("too large");
        assertThat(text.available()).isGreaterThan(900_000);
    }

    @Test
    void anExponentBeyondAnyNumberIsBadTextWithAPlace() {
        assertThatThrownBy(() -> Json.parse("\n[1e-999999999999]"))
                .isInstanceOfSatisfying(
                        JsonException.class, bad -> assertThat(bad.line()).isEqualTo(2))
                .hasMessageContaining("digits");
    }
}
