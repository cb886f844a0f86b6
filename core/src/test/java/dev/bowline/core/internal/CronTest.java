package dev.bowline.core.internal;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.zone.ZoneOffsetTransition;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CronTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            0 2 * * *           | UTC               | 2027-01-01T02:00:00Z | 01-02T02:00 01-03T02:00
            10-40/15,59 0 * * * | UTC               | 2027-01-01T00:10:01Z | 01-01T00:25 01-01T00:40 01-01T00:59
            0 0 L * *           | UTC               | 2028-01-01T00:00:00Z | 01-31T00:00 02-29T00:00 03-31T00:00
            0 0 15,l Feb *      | UTC               | 2027-01-01T00:00:00Z | 02-15T00:00 02-28T00:00
            0 0 * * sat-SUN     | UTC               | 2027-01-01T00:00:00Z | 01-02T00:00 01-03T00:00 01-09T00:00
            0 0 * * 0           | UTC               | 2027-01-01T00:00:00Z | 01-03T00:00 01-10T00:00
            0 0 * * 7           | UTC               | 2027-01-01T00:00:00Z | 01-03T00:00 01-10T00:00
            0 0 13 * FRI        | UTC               | 2027-01-01T00:00:00Z | 01-08T00:00 01-13T00:00 01-15T00:00
            0 0 */2 * FRI       | UTC               | 2027-01-01T00:00:00Z | 01-15T00:00 01-29T00:00
            0 0 30 2 MON        | UTC               | 2027-01-01T00:00:00Z | 02-01T00:00
            0,30 2,3 * * *      | Europe/Paris      | 2027-03-28T00:00:00Z | 03-28T01:00 03-28T01:30 03-29T00:00
            30 2 * * *          | Europe/Paris      | 2027-10-31T00:00:00Z | 10-31T00:30 11-01T01:30
            0 0 * * *           | America/Sao_Paulo | 2017-10-14T12:00:00Z | 10-15T03:00 10-16T02:00
            0 12 30 12 *        | Pacific/Apia      | 2011-12-01T00:00:00Z | 12-30T10:00
            """)
    void isDueAtTheseTimes(String text, String zone, Instant start, String times) {
        Cron cron = Cron.parse(text, zone);
        List<Instant> expected = Stream.of(times.split(" "))
                .map(time -> Instant.parse(start.toString().substring(0, 5) + time + ":00Z"))
                .toList();
        assertThat(Stream.iterate(cron.after(start), cron::after).limit(expected.size()))
                .isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ''                    | does not have the five fields
            @daily                | does not have the five fields
            0 0 2 * * *           | does not have the five fields
            60 * * * *            | the minute "60" is not allowed; the values are 0 to 59
            99999999999 * * * *   | the minute "99999999999" is not allowed
            1, * * * *            | the minute "" is not allowed
            */90 * * * *          | the minute "*/90" needs a step from 1 to 59
            */0 * * * *           | the minute "*/0" needs a step
            5/15 * * * *          | the minute "5/15" has a step but no range; write 5-59/15
            0 22-2 * * *          | the hour "22-2" runs backwards
            0 1-2-3 * * *         | the hour "1-2-3" is not allowed
            0 0 0 * *             | the day of the month "0" is not allowed
            0 0 L-1 * *           | 1 to 31, or L alone for the last day
            0 0 1 January *       | the month "January" is not allowed; the values are 1 to 12, or JAN to DEC
            0 0 * * 5L            | the day of the week "5L" is not allowed
            0 0 * * 8             | 0 to 7, or SUN to SAT
            0 0 30 2 *            | is never due: the month "2" has no day "30"
            0 0 31 4,6 */2        | is never due
            """)
    void refusesWithTheFieldAndTheCause(String text, String message) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Cron.parse(text, "UTC"))
                .withMessageContaining(message);
    }

    @Test
    void refusesAnUnknownZoneAndAnEndlessText() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Cron.parse("* * * * *", "Europe/Lyon"))
                .withMessageContaining("the zone \"Europe/Lyon\" is unknown");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Cron.parse("1,".repeat(500) + "1 * * * *", "UTC"))
                .withMessageContaining("at most 1000 characters");
    }

    @Test
    void findsALeapDayOnASundayFortyYearsOn() {
        assertThat(Cron.parse("0 0 29 2 */7", "UTC").after(Instant.parse("2088-03-01T00:00:00Z")))
                .isEqualTo("2128-02-29T00:00:00Z");
    }

    @Test
    void countsACenturyOfMinutes() {
        Instant first = Instant.parse("2030-01-01T00:00:00Z");
        Instant last = Instant.parse("2130-01-01T00:00:00Z");
        long minutes = Duration.between(first, last).toMinutes() + 1;
        assertThat(Cron.parse("* * * * *", "UTC").between(first, last.plusSeconds(59)))
                .isEqualTo(new Cron.Span(last, minutes));
        assertThat(Cron.parse("* * * * *", "Europe/Paris").between(first, last))
                .as("each autumn repeats an hour")
                .isEqualTo(new Cron.Span(last, minutes - 100 * 60));
    }

    @ParameterizedTest
    @CsvSource({
        "Australia/Lord_Howe, 2020",
        "Pacific/Apia, 2011",
        "America/Sao_Paulo, 2016",
        "America/St_Johns, 2006",
        "America/Havana, 2020",
        "Antarctica/Troll, 2020",
        "Pacific/Kwajalein, 1969"
    })
    void agreesWithAClockThatIsWatchedEveryMinute(String name, int year) {
        ZoneId zone = ZoneId.of(name);
        Random random = new Random(name.hashCode());
        int checked = 0;
        for (int round = 0; round < 60; round++) {
            Instant around = Instant.parse(year + "-01-01T00:00:00Z");
            for (int skip = random.nextInt(3); skip >= 0; skip--) {
                ZoneOffsetTransition change = zone.getRules().nextTransition(around);
                around = change == null ? around : change.getInstant();
            }
            Field minute = Field.random(random, 0, 59, 4);
            Field hour = Field.random(random, 0, 23, 3);
            Field day = Field.random(random, 1, 28, 2);
            Field weekday = Field.random(random, 0, 6, 2);
            String text = String.join(" ", minute.text, hour.text, day.text, "*", weekday.text);
            Instant start = around.minus(Duration.ofDays(2));
            List<Instant> due = watch(zone, start, 4 * 24 * 60, time -> {
                boolean date = day.has(time.getDayOfMonth());
                boolean named = weekday.has(time.getDayOfWeek().getValue() % 7);
                return minute.has(time.getMinute())
                        && hour.has(time.getHour())
                        && ((day.isAny() || weekday.isAny()) ? (date && named) : (date || named));
            });
            Cron cron = Cron.parse(text, name);
            for (int i = 0; i < due.size(); i++, checked++) {
                Instant before = i == 0 ? start : due.get(i - 1);
                Instant justBefore = due.get(i).minusNanos(1);
                Instant meanwhile = before.plusSeconds(
                        random.nextLong(Duration.between(before, due.get(i)).toSeconds()));
                assertThat(Stream.of(before, meanwhile, justBefore)
                                .map(cron::after)
                                .distinct()
                                .toList())
                        .as(text)
                        .isEqualTo(List.of(due.get(i)));
                int from = random.nextInt(i + 1);
                assertThat(cron.between(due.get(from), due.get(i)))
                        .as(text)
                        .isEqualTo(new Cron.Span(due.get(i), i - from + 1));
                if (from < i) {
                    assertThat(cron.between(due.get(from), meanwhile))
                            .as(text)
                            .isEqualTo(new Cron.Span(before, i - from));
                }
            }
        }
        assertThat(checked).isGreaterThan(1000);
    }

    /** The minutes at which the local clock first shows, or has jumped over, a time that matches. */
    private static List<Instant> watch(ZoneId zone, Instant start, int minutes, Predicate<LocalDateTime> matches) {
        List<Instant> due = new ArrayList<>();
        LocalDateTime seen = LocalDateTime.ofInstant(start, zone);
        for (int minute = 1; minute <= minutes; minute++) {
            Instant now = start.plusSeconds(60L * minute);
            boolean matched = false;
            while (seen.isBefore(LocalDateTime.ofInstant(now, zone))) {
                seen = seen.plusMinutes(1);
                matched |= matches.test(seen);
            }
            if (matched) {
                due.add(now);
            }
        }
        return due;
    }

    private record Field(String text, Set<Integer> values) {
        static Field random(Random random, int least, int most, int anyOneIn) {
            Set<Integer> values = new TreeSet<>();
            if (random.nextInt(anyOneIn) == 0) {
                return new Field("*", values);
            }
            String text = Stream.generate(() -> {
                        int from = random.nextBoolean() ? least : random.nextInt(least, most + 1);
                        int to = random.nextInt(from, most + 1);
                        int step = random.nextInt(1, most / 2);
                        Stream.iterate(from, value -> value <= to, value -> value + step)
                                .forEach(values::add);
                        return from == to ? "" + from : from + "-" + to + "/" + step;
                    })
                    .limit(random.nextInt(1, 4))
                    .collect(joining(","));
            return new Field(text, values);
        }

        boolean isAny() {
            return text.equals("*");
        }

        boolean has(int value) {
            return isAny() || values.contains(value);
        }
    }
}
