package dev.bowline.core.internal;

import static java.time.format.DateTimeFormatter.ISO_LOCAL_DATE;
import static java.time.format.DateTimeFormatter.ISO_LOCAL_TIME;

import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.Locale;

/** Points in time as facts write them: {@code 2026-03-01T09:30:00+01:00}, or {@code 2026-03-01} for midnight UTC. */
public final class Instants {
    private static final Instant FIRST = Instant.parse("0001-01-01T00:00:00Z");
    private static final Instant LAST = Instant.parse("9999-12-31T23:59:59.999999999Z");
    private static final int QUOTED_MAX = 80;
    private static final DateTimeFormatter FORM = new DateTimeFormatterBuilder()
            .parseCaseInsensitive()
            .append(ISO_LOCAL_DATE)
            .optionalStart()
            .appendLiteral('T')
            .append(ISO_LOCAL_TIME)
            .optionalStart()
            .parseLenient()
            .appendOffsetId()
            .toFormatter(Locale.ROOT)
            .withResolverStyle(ResolverStyle.STRICT);

    private Instants() {}

    /** The time, or an {@link IllegalArgumentException} that says how to write one. */
    public static Instant parse(String text) {
        // A ZonedDateTime is written with its zone after the offset, and RFC 3339 allows a space for the T.
        int zone = text.endsWith("]") ? text.indexOf('[') : -1;
        TemporalAccessor parts;
        try {
            parts = FORM.parse((zone < 0 ? text : text.substring(0, zone)).replace(' ', 'T'));
        } catch (DateTimeException e) {
            throw refusal(
                    text,
                    e.getCause() == null
                            ? "write one such as 2026-03-01T09:30:00Z or 2026-03-01"
                            : String.valueOf(e.getCause().getMessage()));
        }
        LocalTime time = parts.query(TemporalQueries.localTime());
        if (parts.query(TemporalQueries.offset()) == null && (time != null || zone >= 0)) {
            throw refusal(text, "it has no offset; end the time with Z for UTC, or with one such as +01:00");
        }
        Instant instant = time == null
                ? LocalDate.from(parts).atStartOfDay().toInstant(ZoneOffset.UTC)
                : OffsetDateTime.from(parts).toInstant();
        if (!isInRange(instant)) {
            throw refusal(text, "its year must be from 1 to 9999");
        }
        return instant;
    }

    /** Whether RFC 3339 can write it, and CEL takes it. */
    public static boolean isInRange(Instant time) {
        return !time.isBefore(FIRST) && !time.isAfter(LAST);
    }

    private static IllegalArgumentException refusal(String text, String cause) {
        String quoted = text.length() > QUOTED_MAX ? text.substring(0, QUOTED_MAX) + "…" : text;
        return new IllegalArgumentException(Reasons.of("\"" + quoted + "\" is not a timestamp: " + cause));
    }
}
