package dev.bowline.server;

import dev.bowline.core.reading.Waiting;
import java.time.Duration;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the query of {@code GET /waiting}. */
final class WaitingQuery {
    private static final Pattern SPAN =
            Pattern.compile("(?:(\\d{1,9})d)?(?:(\\d{1,9})h)?(?:(\\d{1,9})m)?(?:(\\d{1,9})s)?(?:(\\d{1,9})ms)?");
    private static final List<ChronoUnit> UNITS =
            List.of(ChronoUnit.DAYS, ChronoUnit.HOURS, ChronoUnit.MINUTES, ChronoUnit.SECONDS, ChronoUnit.MILLIS);

    private WaitingQuery() {}

    static Waiting.Query of(ApiRequest request) {
        Map<String, String> given = request.only("id", "kind", "key", "olderThan", "limit", "after");
        String kind = given.get("kind");
        String olderThan = given.get("olderThan");
        String limit = given.getOrDefault("limit", Integer.toString(Waiting.Query.ALL.limit()));
        if (!limit.matches("\\d{1,9}")) {
            throw new HttpError(400, "limit must be from 1 to " + Waiting.Query.LIMIT_MAX + ", not \"" + limit + "\"");
        }
        try {
            return new Waiting.Query(
                    given.get("id"),
                    kind == null ? null : Waiting.Kind.named(kind),
                    given.get("key"),
                    olderThan == null ? null : span(olderThan),
                    Integer.parseInt(limit),
                    given.get("after"));
        } catch (DateTimeParseException e) {
            throw new HttpError(
                    400, "olderThan must be a span such as 10s, 1h30m, 2d or PT30M, not \"" + olderThan + "\"");
        } catch (IllegalArgumentException e) {
            throw new HttpError(400, e.getMessage());
        }
    }

    /** As a programme writes it, though it may be zero; or in ISO 8601. */
    private static Duration span(String text) {
        Matcher parts = SPAN.matcher(text);
        if (!parts.matches()) {
            return Duration.parse(text);
        }
        Duration total = Duration.ZERO;
        for (int i = 0; i < UNITS.size(); i++) {
            String number = parts.group(i + 1);
            total = number == null ? total : total.plus(Long.parseLong(number), UNITS.get(i));
        }
        return total;
    }
}
