package dev.bowline.core.internal.expression;

import dev.bowline.core.internal.Instants;
import dev.bowline.core.internal.Reasons;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads timestamps and durations, and counts by the calendar. */
final class TimeFunctions {
    static final List<Function> ALL = List.of(
            Function.asDeclared("timestamp", call -> timestamp(call.get(0), call.budget())),
            Function.asDeclared("duration", call -> duration(call.get(0), call.budget())),
            Function.global("addDays", call -> add(call, ChronoUnit.DAYS), 2, 3),
            Function.global("addMonths", call -> add(call, ChronoUnit.MONTHS), 2, 3));

    /** CEL's limit, of 10,000 years. */
    private static final Duration LONGEST = Duration.ofDays(3_652_500);

    private static final long SECOND = 1_000_000_000;
    private static final Pattern PART = Pattern.compile("(\\d++(?:\\.\\d*+)?|\\.\\d++)([num\u00b5\u03bc]?s|[mhd])");
    private static final Map<String, Long> NANOSECONDS = Map.of(
            "ns", 1L,
            "us", 1000L,
            "\u00b5s", 1000L,
            "\u03bcs", 1000L,
            "ms", 1_000_000L,
            "s", SECOND,
            "m", 60 * SECOND,
            "h", 3600 * SECOND,
            "d", 86_400 * SECOND);

    private TimeFunctions() {}

    private static Instant timestamp(Object value, Budget budget) {
        budget.spend(30 + Values.length(value) / 4);
        budget.allocate(48);
        if (value instanceof Instant time) {
            return time;
        } else if (value instanceof Number && Values.key(value, budget) instanceof Long seconds) {
            if (seconds < Instant.MIN.getEpochSecond()
                    || seconds > Instant.MAX.getEpochSecond()
                    || !Instants.isInRange(Instant.ofEpochSecond(seconds))) {
                throw failure(seconds + " seconds since 1970 is not in the years 1 to 9999", budget);
            }
            return Instant.ofEpochSecond(seconds);
        } else if (!(value instanceof String)) {
            throw EvaluationFailure.expected("a timestamp, its text or whole seconds since 1970", value);
        }
        try {
            return Instants.parse((String) value);
        } catch (IllegalArgumentException e) {
            throw failure(String.valueOf(e.getMessage()), budget);
        }
    }

    private static Duration duration(Object value, Budget budget) {
        long length = Values.length(value);
        budget.spend(10 + length / 4 + length * length / 256);
        budget.allocate(48);
        if (value instanceof Duration span) {
            return span;
        }
        String text = Operators.text(value);
        try {
            Duration span = text.contains("P") ? Duration.parse(text) : sumOfParts(text);
            if (span.abs().compareTo(LONGEST) <= 0) {
                return span;
            }
        } catch (DateTimeException | ArithmeticException e) {
            throw notADuration(text, budget);
        }
        throw notADuration(text, budget);
    }

    /** Each part is cut to whole nanoseconds, as CEL has it. */
    private static Duration sumOfParts(String text) {
        String parts = text.startsWith("-") || text.startsWith("+") ? text.substring(1) : text;
        Matcher part = PART.matcher(parts);
        BigInteger total = BigInteger.ZERO;
        for (int at = 0; !parts.equals("0") && (at == 0 || at < parts.length()); at = part.end()) {
            if (!part.region(at, parts.length()).lookingAt()) {
                throw new DateTimeException("no number and unit");
            }
            BigDecimal unit = BigDecimal.valueOf(Objects.requireNonNull(NANOSECONDS.get(part.group(2))));
            total = total.add(new BigDecimal(part.group(1)).multiply(unit).toBigInteger());
        }
        BigInteger[] split = total.divideAndRemainder(BigInteger.valueOf(SECOND));
        Duration span = Duration.ofSeconds(split[0].longValueExact(), split[1].longValueExact());
        return text.startsWith("-") ? span.negated() : span;
    }

    private static EvaluationFailure notADuration(String text, Budget budget) {
        return failure(
                "\"" + text + "\" is not a duration of up to 10,000 years; write one such as 90s, 1h30m, 3d or PT1H",
                budget);
    }

    /** The time of day in the zone is kept. A day that the month lacks becomes its last. */
    private static Instant add(Arguments call, ChronoUnit unit) {
        Object start = call.get(0);
        if (start instanceof Number) {
            throw EvaluationFailure.expected("a timestamp or its text", start);
        }
        Instant time = timestamp(start, call.budget());
        long count = call.whole(1);
        ZoneId zone = call.size() > 2 ? zone(Operators.text(call.get(2)), call.budget()) : ZoneOffset.UTC;
        try {
            Instant moved = time.atZone(zone).plus(count, unit).toInstant();
            if (Instants.isInRange(moved)) {
                return moved;
            }
        } catch (DateTimeException | ArithmeticException e) {
            throw failure("a time is out of range", call.budget());
        }
        throw failure("a time is out of range", call.budget());
    }

    /** As in CEL's {@code getHours}, an offset with no sign is ahead of UTC. */
    private static ZoneId zone(String text, Budget budget) {
        budget.spend(20 + text.length() / 4);
        try {
            return ZoneId.of(text.indexOf(':') == 2 && Character.isDigit(text.charAt(0)) ? "+" + text : text);
        } catch (DateTimeException e) {
            throw failure("\"" + text + "\" is not a time zone; write one such as Europe/Stockholm or +01:00", budget);
        }
    }

    private static EvaluationFailure failure(String cause, Budget budget) {
        budget.spend(2000);
        return new EvaluationFailure(Reasons.of(cause));
    }
}
