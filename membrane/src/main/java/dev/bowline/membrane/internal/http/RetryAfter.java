package dev.bowline.membrane.internal.http;

import static java.time.ZoneOffset.UTC;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.net.http.HttpHeaders;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoField;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Reads how long a server asks its client to wait. */
public final class RetryAfter {
    private static final BigDecimal MILLIS_MAX = BigDecimal.valueOf(Long.MAX_VALUE);
    private static final DateTimeFormatter ASCTIME =
            DateTimeFormatter.ofPattern("EEE MMM d HH:mm:ss uuuu", Locale.US).withZone(UTC);

    private RetryAfter() {}

    /** {@code retry-after-ms}, else {@code Retry-After}. A date is measured by the server's own clock if it gives one. */
    public static Optional<Duration> in(HttpHeaders headers, Instant now) {
        Optional<String> retryAfter = headers.firstValue("Retry-After");
        Instant from =
                headers.firstValue("Date").flatMap(text -> date(text, now)).orElse(now);
        return headers.firstValue("retry-after-ms")
                .flatMap(text -> amount(text, 1))
                .or(() -> retryAfter.flatMap(text -> amount(text, 1000)))
                .or(() -> retryAfter
                        .flatMap(text -> date(text, from))
                        .map(until -> until.isAfter(from) ? Duration.between(from, until) : Duration.ZERO));
    }

    private static Optional<Duration> amount(String text, int unitMillis) {
        if (!text.matches("\\d{1,40}(\\.\\d{1,40})?")) {
            return Optional.empty();
        }
        BigDecimal millis = new BigDecimal(text).multiply(BigDecimal.valueOf(unitMillis));
        return Optional.of(Duration.ofMillis(
                millis.setScale(0, RoundingMode.CEILING).min(MILLIS_MAX).longValue()));
    }

    /** The three forms of RFC 9110, by which a year of two digits is at most 50 years ahead. */
    private static Optional<Instant> date(String text, Instant now) {
        DateTimeFormatter rfc850 = new DateTimeFormatterBuilder()
                .appendPattern("EEEE, dd-MMM-")
                .appendValueReduced(ChronoField.YEAR, 2, 4, now.atZone(UTC).getYear() - 49)
                .appendPattern(" HH:mm:ss 'GMT'")
                .toFormatter(Locale.US)
                .withZone(UTC);
        for (DateTimeFormatter form : List.of(DateTimeFormatter.RFC_1123_DATE_TIME, rfc850, ASCTIME)) {
            try {
                return Optional.of(form.parse(text.replace("  ", " "), Instant::from));
            } catch (DateTimeParseException e) {
                // It may be in the next form.
            }
        }
        return Optional.empty();
    }
}
