package dev.bowline.core.internal;

import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.time.zone.ZoneOffsetTransition;
import java.util.List;

/**
 * When a five-field cron schedule is due in a zone. A local time that a clock change skips is due when the gap ends,
 * and one that it repeats is due the first time round.
 *
 * <p>A day must match both day fields if either begins with {@code *}, and otherwise one of them is enough. {@code L}
 * is a month's last day.
 */
public final class Cron {
    private static final int LONGEST = 1000;
    private static final int MINUTES_A_DAY = 24 * 60;

    /** The latest of some due times, and how many they are. */
    public record Span(Instant latest, long count) {}

    private final long minutes;
    private final long hours;
    private final long days;
    private final long months;
    private final long weekdays;
    private final boolean eitherDay;
    private final ZoneId zone;

    private Cron(List<String> fields, ZoneId zone) {
        minutes = CronField.MINUTE.read(fields.get(0));
        hours = CronField.HOUR.read(fields.get(1));
        days = CronField.DAY.read(fields.get(2));
        months = CronField.MONTH.read(fields.get(3));
        weekdays = CronField.WEEKDAY.read(fields.get(4));
        eitherDay = !fields.get(2).startsWith("*") && !fields.get(4).startsWith("*");
        this.zone = zone;
    }

    /** The schedule, or an {@link IllegalArgumentException} that names the field and the cause. */
    public static Cron parse(String text, String zone) {
        if (text.length() > LONGEST) {
            throw new IllegalArgumentException("a schedule has at most " + LONGEST + " characters");
        }
        List<String> fields = List.of(text.strip().split("\\s+", -1));
        if (fields.size() != 5) {
            throw new IllegalArgumentException("\"" + text + "\" does not have the five fields minute, hour, day of the"
                    + " month, month and day of the week; \"0 2 * * *\" is every day at 02:00");
        }
        Cron cron = new Cron(fields, zone(zone));
        // These 28 years have every date on every day of the week.
        if (LocalDate.of(2000, 1, 1).datesUntil(LocalDate.of(2028, 1, 1)).noneMatch(cron::isDueOn)) {
            throw new IllegalArgumentException("\"" + text + "\" is never due: the month \"" + fields.get(3)
                    + "\" has no day \"" + fields.get(2) + "\"; L is a month's last day");
        }
        return cron;
    }

    private static ZoneId zone(String name) {
        try {
            return ZoneId.of(name);
        } catch (DateTimeException e) {
            throw new IllegalArgumentException(
                    "the zone \"" + name + "\" is unknown; write one such as UTC or Europe/Paris", e);
        }
    }

    /** The first due time strictly after {@code t}. */
    public Instant after(Instant t) {
        return instant(nearest(reached(t).plusMinutes(1), 1));
    }

    /** The due times from {@code first}, which is one, up to and including {@code until}. Cost grows with the days. */
    public Span between(Instant first, Instant until) {
        if (until.isBefore(first)) {
            throw new IllegalArgumentException(until + " is before " + first);
        }
        LocalDateTime end = reached(until);
        long count = 1 + count(reached(first), end);
        for (ZoneOffsetTransition change = zone.getRules().nextTransition(first);
                change != null && !change.getInstant().isAfter(until);
                change = zone.getRules().nextTransition(change.getInstant())) {
            if (change.isGap()) {
                // The times in a gap and the one at its end are one instant.
                count -= Math.max(0, count(change.getDateTimeBefore().minusNanos(1), change.getDateTimeAfter()) - 1);
            }
        }
        return new Span(instant(nearest(end, -1)), count);
    }

    /** The latest whole minute that the local clock has shown, or skipped, by {@code t}. */
    private LocalDateTime reached(Instant t) {
        LocalDateTime local = LocalDateTime.ofInstant(t, zone);
        ZoneOffsetTransition change = zone.getRules().getTransition(local);
        if (change != null && !t.isBefore(change.getInstant())) {
            local = change.getDateTimeBefore().minusNanos(1);
        }
        return local.truncatedTo(ChronoUnit.MINUTES);
    }

    private Instant instant(LocalDateTime local) {
        ZoneOffsetTransition change = zone.getRules().getTransition(local);
        return change != null && change.isGap()
                ? change.getInstant()
                : local.atZone(zone).toInstant();
    }

    /** The first matching local time from {@code start} on, going forwards for 1 and backwards for -1. */
    private LocalDateTime nearest(LocalDateTime start, int direction) {
        int minute = minuteOfDay(start);
        for (LocalDate day = start.toLocalDate(); ; day = day.plusDays(direction)) {
            if (isDueOn(day)) {
                for (; minute >= 0 && minute < MINUTES_A_DAY; minute += direction) {
                    if (has(hours, minute / 60) && has(minutes, minute % 60)) {
                        return day.atTime(LocalTime.ofSecondOfDay(minute * 60L));
                    }
                }
            }
            minute = direction > 0 ? 0 : MINUTES_A_DAY - 1;
        }
    }

    /** How many local times match after {@code start}, up to and including {@code end}. */
    private long count(LocalDateTime start, LocalDateTime end) {
        long dueDays = 0;
        for (LocalDate day = start.toLocalDate(); day.isBefore(end.toLocalDate()); day = day.plusDays(1)) {
            dueDays += isDueOn(day) ? 1 : 0;
        }
        return dueDays * Long.bitCount(hours) * Long.bitCount(minutes)
                - countSinceMidnight(start)
                + countSinceMidnight(end);
    }

    private int countSinceMidnight(LocalDateTime time) {
        if (!isDueOn(time.toLocalDate())) {
            return 0;
        }
        return below(hours, time.getHour()) * Long.bitCount(minutes)
                + (has(hours, time.getHour()) ? below(minutes, time.getMinute() + 1) : 0);
    }

    private boolean isDueOn(LocalDate day) {
        if (!has(months, day.getMonthValue())) {
            return false;
        }
        boolean date = has(days, day.getDayOfMonth())
                || (has(days, CronField.LAST_DAY) && day.getDayOfMonth() == day.lengthOfMonth());
        boolean weekday = has(weekdays, day.getDayOfWeek().getValue());
        return eitherDay ? date || weekday : date && weekday;
    }

    private static int minuteOfDay(LocalDateTime time) {
        return time.getHour() * 60 + time.getMinute();
    }

    private static boolean has(long bits, int value) {
        return (bits & (1L << value)) != 0;
    }

    private static int below(long bits, int value) {
        return Long.bitCount(bits & ((1L << value) - 1));
    }
}
