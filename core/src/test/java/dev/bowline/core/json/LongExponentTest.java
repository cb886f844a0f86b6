package dev.bowline.core.json;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class LongExponentTest {
    @Test
    void anExponentBeyondWhatADecimalHoldsIsRefusedLikeAnyLongNumber() {
        assertThatThrownBy(() -> Json.parse("[5e5555555555555555]"))
                .isInstanceOf(JsonException.class)
                .hasMessage("a number has more than 1000 digits");
    }
}
