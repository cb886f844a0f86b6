package dev.bowline.core.internal;

import java.util.List;
import java.util.Locale;

/** One of a schedule's five fields, which reads its text as a set of numbers, one bit each. */
enum CronField {
    MINUTE("minute", 0, 59),
    HOUR("hour", 0, 23),
    DAY("day of the month", 1, 31),
    MONTH("month", 1, 12, "JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC"),
    WEEKDAY("day of the week", 0, 7, "SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT");

    /** The number that stands for {@code L} among the days of the month. */
    static final int LAST_DAY = 0;

    private final String label;
    private final int least;
    private final int most;

    @SuppressWarnings("ImmutableEnumChecker")
    private final List<String> names;

    CronField(String label, int least, int most, String... names) {
        this.label = label;
        this.least = least;
        this.most = most;
        this.names = List.of(names);
    }

    /** Sunday is given as 7, however it was written. */
    long read(String text) {
        long bits = 0;
        for (String part : text.split(",", -1)) {
            bits |= this == DAY && part.equalsIgnoreCase("L") ? 1L << LAST_DAY : range(part);
        }
        return this == WEEKDAY ? (bits & ~1L) | ((bits & 1) << 7) : bits;
    }

    private long range(String part) {
        String[] stepped = part.split("/", 2);
        String[] ends = stepped[0].split("-", 2);
        boolean all = stepped[0].equals("*");
        int from = all ? least : value(ends[0], part);
        int to = all ? most : value(ends[ends.length - 1], part);
        if (this == WEEKDAY && to == 0 && from > 0) {
            to = 7;
        }
        if (to < from) {
            throw refusal(part, "runs backwards; write two ranges with a comma between them");
        }
        int step = stepped.length == 1 ? 1 : number(stepped[1]);
        if (step < 1 || step > most) {
            throw refusal(part, "needs a step from 1 to " + most);
        }
        if (stepped.length == 2 && ends.length == 1 && !all) {
            throw refusal(part, "has a step but no range; write " + from + "-" + most + "/" + step);
        }
        long bits = 0;
        for (int value = from; value <= to; value += step) {
            bits |= 1L << value;
        }
        return bits;
    }

    private int value(String word, String part) {
        int named = names.indexOf(word.toUpperCase(Locale.ROOT));
        int value = named < 0 ? number(word) : least + named;
        if (value < least || value > most) {
            String others = this == DAY
                    ? ", or L alone for the last day"
                    : names.isEmpty() ? "" : ", or " + names.get(0) + " to " + names.get(names.size() - 1);
            throw refusal(part, "is not allowed; the values are " + least + " to " + most + others);
        }
        return value;
    }

    private static int number(String word) {
        return word.matches("[0-9]{1,9}") ? Integer.parseInt(word) : -1;
    }

    private IllegalArgumentException refusal(String part, String cause) {
        return new IllegalArgumentException("the " + label + " \"" + part + "\" " + cause);
    }
}
