package dev.bowline.files;

import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Judges whether the rows above a header may be passed over, so that no row of data is ever taken for a title. */
final class Titles {
    private Titles() {}

    /** {@code known} tells the names that are sought, and {@code isHeader} a row that has enough of them. */
    static boolean standAbove(
            Header header,
            List<Header> candidates,
            boolean spaced,
            Predicate<String> known,
            Predicate<Header> isHeader) {
        List<Header> above = candidates.stream()
                .filter(other ->
                        other.row().line() < header.row().line() && !other.row().isComment())
                .toList();
        if (above.isEmpty()) {
            return true;
        } else if (above.subList(0, above.size() - 1).stream().anyMatch(isHeader)) {
            return false;
        }
        List<TableRow> rows = above.stream().map(Header::row).toList();
        int width = header.row().filled().size();
        boolean setApart = isSetApart(header, candidates);
        boolean asWide = rows.stream().anyMatch(row -> row.filled().size() >= width);
        boolean shown = (!header.any(known.negate().and(name -> !name.isEmpty())) && (width > 1 || setApart))
                || standsAboveNumber(header, known);
        return (shown || !asWide) && (setApart || !(startWithNumbers(rows) || formTable(rows, width, spaced)));
    }

    /** A number alone, such as a year, may be the first title. */
    static boolean startWithNumbers(List<TableRow> rows) {
        return IntStream.range(0, rows.size())
                .anyMatch(i -> Numerals.isNumeral(rows.get(i).filled().get(0))
                        && (i > 0 || rows.get(i).filled().stream().skip(1).anyMatch(Numerals::isNumeral)));
    }

    /** Blank lines set nothing apart in a file that has one after every row. */
    private static boolean isSetApart(Header header, List<Header> candidates) {
        TableRow row = header.row();
        return candidates.stream().noneMatch(other -> other.row().nextLine() == row.line())
                && header.below().stream().limit(1).allMatch(first -> first.line() == row.nextLine());
    }

    private static boolean standsAboveNumber(Header header, Predicate<String> known) {
        return !header.any(Numerals::isNumeral)
                && IntStream.range(0, header.names().size())
                        .filter(column -> known.test(header.names().get(column)))
                        .anyMatch(column -> header.below().stream()
                                .limit(1)
                                .anyMatch(row -> column < row.size() && Numerals.isNumeral(row.cell(column))));
    }

    /** One title may have the separator in it. Any may have spaces, but two with as many may be a table. */
    private static boolean formTable(List<TableRow> rows, int width, boolean spaced) {
        List<Integer> widths = rows.stream()
                .map(row -> row.filled().size())
                .filter(cells -> cells >= Math.min(2, width))
                .toList();
        return widths.size() > (spaced ? widths.stream().distinct().count() : 1);
    }
}
