package dev.bowline.files;

import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A table in which every cell is a number, found below any titles and header, and beside any row names.
 *
 * @param firstColumn 1 if the rows have names, else 0
 */
record NumberBlock(DataRows table, int firstColumn, long rows) {
    /** A number, or an attempt at one, such as {@code 1.5x}, {@code -inf} or Excel's {@code #DIV/0!}. */
    private static final Pattern ATTEMPT = Pattern.compile("(?is)[-+\u2212.,]*\\d.*|[-+]?inf(inity)?|#[a-z/0]+[!?]");

    private static final Pattern YEAR = Pattern.compile("(1[5-9]|20)\\d\\d");
    private static final Pattern LETTER = Pattern.compile("\\p{L}");

    /** {@code mayBeSquare} takes a first row of 0, 1, 2… for data if the table is square with it, as distances are. */
    static NumberBlock find(DelimitedText text, List<Header> candidates, boolean mayBeSquare) {
        Integer line = text.settings().headerLine();
        int above = rowsAbove(text, candidates, line);
        if (above == candidates.size()) {
            throw BadInput.at(
                    text.name(),
                    0,
                    "it has no rows of numbers below line "
                            + candidates.get(above - 1).row().line()
                            + "; if they start further down, give the line above them with --header-line");
        }
        Header first = candidates.get(above);
        Header header = candidates.subList(0, above).stream()
                .filter(other -> !other.row().isComment()
                        && !isSpacedTitle(text, other)
                        && (other.fits() || other.hasRowNames()))
                .reduce((upper, lower) -> lower)
                .orElse(null);
        int widest = first.below().stream()
                .mapToInt(TableRow::extent)
                .reduce(first.row().extent(), Math::max);
        int width = header == null
                ? Math.min(first.row().size(), widest)
                : header.names().size();
        DataRows table = new DataRows(text, header, first.row().line(), width);
        long rows = table.count();
        if (line == null && header == null && rows > 1 && first.counts(0, "", 0) && !(mayBeSquare && rows == width)) {
            throw BadInput.at(
                    text.name(),
                    first.row().line(),
                    "this row counts up from 0, so it may be the header that pandas writes; say --header-line "
                            + first.row().line() + " if it is, or --header-line 0 if it is data");
        }
        boolean named = header != null
                && width > 1
                && (header.hasRowNames()
                        || header.counts(1, "", 0)
                        || (isWord(first.row().cell(0)) && !numbersBelow(first)));
        return new NumberBlock(table, named ? 1 : 0, rows);
    }

    int columns() {
        return table.width() - firstColumn;
    }

    private static int rowsAbove(DelimitedText text, List<Header> candidates, @Nullable Integer line) {
        int above = line == null || line == 0 ? 0 : 1;
        for (boolean headed = false; above < candidates.size(); above++) {
            Header candidate = candidates.get(above);
            if (!candidate.row().isComment() && (line != null || headed || !isSpacedTitle(text, candidate))) {
                // Below a header, a row with one word is a named row of data, even if its numbers are all missing.
                long words =
                        candidate.names().stream().filter(NumberBlock::isWord).count();
                if (line != null || isData(candidate) || (headed && words < 2)) {
                    break;
                }
                headed = candidate.fits() && candidate.names().size() > 1;
            }
        }
        return above;
    }

    /** Spaces split a title such as "Rain 2024" into cells. A word and other numbers may be a row with a mistake in it. */
    private static boolean isSpacedTitle(DelimitedText text, Header candidate) {
        List<String> cells = candidate.row().filled();
        List<String> numbers = cells.stream().filter(Numerals::isNumeral).toList();
        return text.separator() == ' '
                && candidate.row().quoted().isEmpty()
                && !numbers.isEmpty()
                && isWord(cells.get(0))
                && numbersBelow(candidate)
                && (cells.stream().filter(NumberBlock::isWord).count() > 1
                        || (numbers.size() == 1 && YEAR.matcher(numbers.get(0)).matches()));
    }

    /** Whether the first column has a number further down. */
    private static boolean numbersBelow(Header candidate) {
        return candidate.below().stream().anyMatch(row -> Numerals.isNumeral(row.cell(0)));
    }

    private static boolean isData(Header candidate) {
        TableRow row = candidate.row();
        List<String> filled = row.filled();
        boolean numbered = candidate.counts(1, "", 0) && !candidate.below().isEmpty();
        if (row.isAllQuoted()
                && candidate.below().stream().anyMatch(other -> !other.quoted().get(other.extent() - 1))) {
            // R quotes its header even if it is of numbers.
            return false;
        } else if (candidate.hasRowNames()) {
            boolean numbers = filled.stream().anyMatch(cell -> Numerals.isNumeral(cell) || Spellings.isMissing(cell));
            return numbers && !numbered;
        } else if (isWord(filled.get(0))) {
            return !(numbered && numbersBelow(candidate))
                    && candidate.fits()
                    && filled.stream().anyMatch(Numerals::isNumeral);
        }
        return true;
    }

    private static boolean isWord(String cell) {
        return LETTER.matcher(cell).find()
                && !ATTEMPT.matcher(cell).matches()
                && !Spellings.isMissing(cell)
                && Spellings.truth(cell).isEmpty();
    }
}
