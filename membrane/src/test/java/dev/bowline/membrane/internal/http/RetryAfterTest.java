package dev.bowline.membrane.internal.http;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.http.HttpHeaders;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RetryAfterTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            1500  | 2                                | ''                       | PT1.5S
            0.2   | ''                               | ''                       | PT0.001S
            soon  | 2                                | ''                       | PT2S
            ''    | 1.2345678901234                  | ''                       | PT1.235S
            ''    | Fri, 06 Nov 2026 08:49:37 GMT    | ''                       | PT37S
            ''    | Friday, 06-Nov-26 08:49:37 GMT   | ''                       | PT37S
            ''    | Fri Nov  6 08:49:37 2026         | ''                       | PT37S
            ''    | Sunday, 06-Nov-94 08:49:37 GMT   | ''                       | PT0S
            ''    | Sunday, 06-Nov-94 08:49:37 GMT   | Sun Nov  6 08:49:30 1994 | PT7S
            ''    | 99999999999999999999999          | ''                       | PT9223372036854775.807S
            -1    | -1                               | ''                       |
            """)
    void readsEveryFormOfHint(String millis, String retryAfter, String date, Duration wait) {
        HttpHeaders headers = HttpHeaders.of(
                Map.of("Retry-After-Ms", List.of(millis), "retry-after", List.of(retryAfter), "Date", List.of(date)),
                (name, value) -> !value.isEmpty());

        assertThat(RetryAfter.in(headers, Instant.parse("2026-11-06T08:49:00Z")).orElse(null))
                .isEqualTo(wait);
    }
}
