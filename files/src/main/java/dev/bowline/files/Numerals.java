package dev.bowline.files;

import dev.bowline.core.json.JsonNumber;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the numbers of one file, with a decimal point or comma, and with or without marks between thousands. */
final class Numerals {
    private static final Pattern PLAIN = Pattern.compile("[-+]?(?:\\d++(?:\\.\\d*+)?|\\.\\d++)(?:[eE][-+]?\\d{1,9})?");
    private static final Pattern WITH_POINT = form("\\.", ',');
    private static final Pattern WITH_COMMA = form(",", '.');
    private static final Pattern DOUBTFUL = Pattern.compile("[-+\u2212]?[1-9]\\d{0,2}[.,]\\d{3}");
    private static final Pattern NOT_OF_A_NUMBER = Pattern.compile("[^-+\\deE.]");

    private final @Nullable Character given;
    private final boolean pointIsUsual;
    private final Convention<Character> marks;

    Numerals(TableSettings settings, char separator, Convention.Cells cells) {
        given = settings.decimalMark();
        pointIsUsual = pointIsUsual(separator);
        marks = new Convention<>(
                cells, Numerals::markShown, "give the decimal mark with --decimal point or --decimal comma");
    }

    /** Excel separates with semicolons or tabs where 1.234 is a whole number, so only other files are given the point. */
    static boolean pointIsUsual(char separator) {
        return separator != ';' && separator != '\t';
    }

    private static Pattern form(String mark, char thousands) {
        return Pattern.compile("[-+\u2212]?(?:(?:\\d+(?:M\\d+)?|M\\d+|\\d+\\.)(?:[eE][-+]?\\d{1,9})?".replace("M", mark)
                + "|[1-9]\\d{0,2}(?:[" + thousands + "'\u00a0\u202f]\\d{3}){1,9}(?:" + mark + "\\d+)?)");
    }

    static boolean isNumeral(String cell) {
        return WITH_POINT.matcher(cell).matches() || WITH_COMMA.matcher(cell).matches();
    }

    /**
     * The number as Java writes it, or null if the cell is none.
     *
     * @throws IllegalArgumentException if it may be either of two numbers
     */
    @Nullable
    String read(String cell) {
        if (cell.length() > JsonNumber.DIGITS_MAX) {
            return null;
        } else if (given != null) {
            return read(cell, given);
        } else if (cell.length() <= 8 && DOUBTFUL.matcher(cell).matches()) {
            return read(cell, marks.decide(cell, Optional.of('.').filter(point -> pointIsUsual && cell.contains("."))));
        } else if (PLAIN.matcher(cell).matches()) {
            if (cell.contains(".")) {
                marks.note('.');
            }
            return cell;
        }
        markShown(cell).ifPresent(marks::note);
        return read(cell, WITH_POINT.matcher(cell).matches() ? '.' : ',');
    }

    private static @Nullable String read(String cell, char mark) {
        if (!(mark == '.' ? WITH_POINT : WITH_COMMA).matcher(cell).matches()) {
            return null;
        }
        String pointed = mark == '.' ? cell : cell.replace(".", "").replace(',', '.');
        return NOT_OF_A_NUMBER.matcher(pointed.replace('\u2212', '-')).replaceAll("");
    }

    static Optional<Character> markShown(String cell) {
        boolean point = WITH_POINT.matcher(cell).matches();
        char mark = point ? '.' : ',';
        boolean marked = cell.indexOf(mark) >= 0 || cell.indexOf(point ? ',' : '.') >= 0;
        return marked && point != WITH_COMMA.matcher(cell).matches() ? Optional.of(mark) : Optional.empty();
    }
}
