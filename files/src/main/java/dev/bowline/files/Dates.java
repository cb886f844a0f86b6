package dev.bowline.files;

import java.time.DateTimeException;
import java.time.LocalDate;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Rewrites the dates of one file as 2024-05-31, from the forms in which spreadsheets save them. */
final class Dates {
    private static final Pattern YEAR_FIRST = Pattern.compile("(\\d{4})[-/](\\d\\d?)[-/](\\d\\d?)");
    private static final Pattern YEAR_LAST = Pattern.compile("(\\d\\d?)([-/.])(\\d\\d?)\\2(\\d{4})");

    private final @Nullable Boolean given;
    private final Convention<Boolean> dayFirst;

    Dates(TableSettings settings, Convention.Cells cells) {
        given = settings.dayFirst();
        dayFirst = new Convention<>(
                cells, Dates::orderShown, "say --date-order dmy if the day is first, or --date-order mdy");
    }

    /** A cell in no such form is left as it is. */
    String read(String cell) {
        Matcher date = YEAR_FIRST.matcher(cell);
        if (date.matches()) {
            return write(cell, date.group(1), date.group(2), date.group(3));
        } else if (!date.usePattern(YEAR_LAST).matches()) {
            return cell;
        }
        boolean same = Integer.parseInt(date.group(1)) == Integer.parseInt(date.group(3));
        return same || isDayFirst(cell)
                ? write(cell, date.group(4), date.group(3), date.group(1))
                : write(cell, date.group(4), date.group(1), date.group(3));
    }

    private boolean isDayFirst(String cell) {
        if (given != null) {
            return given;
        }
        Optional<Boolean> shown = orderShown(cell);
        shown.ifPresent(dayFirst::note);
        return shown.orElseGet(() -> dayFirst.decide(cell, Optional.empty()));
    }

    /** Dates with points have the day first wherever they are used. */
    private static Optional<Boolean> orderShown(String cell) {
        Matcher date = YEAR_LAST.matcher(cell);
        if (!date.matches()) {
            return Optional.empty();
        } else if (date.group(2).equals(".") || Integer.parseInt(date.group(1)) > 12) {
            return Optional.of(true);
        }
        return Integer.parseInt(date.group(3)) > 12 ? Optional.of(false) : Optional.empty();
    }

    private static String write(String cell, String year, String month, String day) {
        try {
            return LocalDate.of(Integer.parseInt(year), Integer.parseInt(month), Integer.parseInt(day))
                    .toString();
        } catch (DateTimeException e) {
            throw new IllegalArgumentException(
                    BadInput.quote(cell) + " is not a date: there is no day " + day + " in month " + month, e);
        }
    }
}
