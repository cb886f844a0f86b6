package dev.bowline.core.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class InstantsTest {
    @ParameterizedTest
    @CsvSource({
        "2026-03-01, 2026-03-01T00:00:00Z",
        "2026-03-01T09:30:00.25+01:00, 2026-03-01T08:30:00.250Z",
        "2026-03-01t09:30:00z, 2026-03-01T09:30:00Z",
        "2026-03-01 09:30:00-02, 2026-03-01T11:30:00Z",
        "2026-03-01T09:30+01:00[Europe/Stockholm], 2026-03-01T08:30:00Z"
    })
    void reads(String text, String instant) {
        assertThat(Instants.parse(text)).hasToString(instant);
    }

    @ParameterizedTest
    @CsvSource({
        "2026-03-01T09:30:00, end the time with Z",
        "2026-03-01[Asia/Tokyo], no offset",
        "2026-02-30, FEBRUARY 30",
        "2026-03-01T24:00:00Z, HourOfDay",
        "2026-03-01T, such as",
        "01/03/2026, such as",
        "0000-12-31, from 1 to 9999"
    })
    void refuses(String text, String cause) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Instants.parse(text))
                .withMessageContainingAll(text, cause);
    }
}
