package dev.bowline.core.internal;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Spans of time as programmes write them: {@code 250ms}, {@code 10s}, {@code 30m}, {@code 1h30m}, {@code 2d}. */
public final class Durations {
    private static final Duration LONGEST = Duration.ofDays(36_500);
    private static final Pattern FORM =
            Pattern.compile("(?:(\\d{1,9})d)?(?:(\\d{1,9})h)?(?:(\\d{1,9})m)?(?:(\\d{1,9})s)?(?:(\\d{1,9})ms)?");
    private static final long[] UNIT_MILLIS = {86_400_000, 3_600_000, 60_000, 1000, 1};

    private Durations() {}

    /** The span, or an {@link IllegalArgumentException} that says how to write one. */
    public static Duration parse(String text) {
        return parse(text, false);
    }

    /** The same, where it may be zero. */
    public static Duration parseFromZero(String text) {
        return parse(text, true);
    }

    private static Duration parse(String text, boolean mayBeZero) {
        Matcher parts = FORM.matcher(text);
        Duration total = Duration.ZERO;
        boolean isSpan = !text.isEmpty() && parts.matches();
        if (isSpan) {
            for (int unit = 0; unit < UNIT_MILLIS.length; unit++) {
                total = total.plusMillis(
                        Long.parseLong(requireNonNullElse(parts.group(unit + 1), "0")) * UNIT_MILLIS[unit]);
            }
        }
        if (!isSpan || (total.isZero() && !mayBeZero) || total.compareTo(LONGEST) > 0) {
            throw new IllegalArgumentException("\"" + text + "\" is not a span from " + (mayBeZero ? "0s" : "1ms")
                    + " to 100 years; write one such as 500ms, 10s, 30m, 1h30m or 2d");
        }
        return total;
    }
}
