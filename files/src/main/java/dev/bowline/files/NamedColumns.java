package dev.bowline.files;

import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** Finds the header of a table whose columns have names, below any titles. */
final class NamedColumns {
    private NamedColumns() {}

    /**
     * The first header that passes the test and has only titles above it, for choice one that fits the rows below it.
     * If rows pass the test, but all of them below what may be data, the file is refused.
     */
    static Optional<Header> search(
            DelimitedText text, List<Header> candidates, Predicate<String> known, Predicate<Header> test) {
        Integer line = text.settings().headerLine();
        List<Header> passing = candidates.stream()
                .limit(line == null ? candidates.size() : Math.min(1, line))
                .filter(test)
                .toList();
        List<Header> belowTitles = passing.stream()
                .filter(header -> Titles.standAbove(header, candidates, text.separator() == ' ', known, test))
                .toList();
        if (belowTitles.isEmpty() && !passing.isEmpty()) {
            throw doubt(text, passing.get(0), "this row names a field, but the rows above it look like a table too");
        }
        return belowTitles.stream()
                .filter(Header::fits)
                .findFirst()
                .or(() -> belowTitles.stream().findFirst());
    }

    /** A table of facts. {@code known} tells the names that the programme reads. */
    static DataRows find(DelimitedText text, Predicate<String> known) {
        List<Header> candidates = Header.candidates(text);
        Integer line = text.settings().headerLine();
        if (line != null && line == 0) {
            throw BadInput.at(text.name(), 0, "--header-line is 0, but facts need a header that names their fields");
        }
        Optional<Header> named = search(text, candidates, known, header -> line != null || header.any(known));
        Header header = named.orElseGet(() -> belowTitles(candidates));
        boolean numbered =
                header.hasRowNames() && (header.counts(1, "", 0) || header.row().isAllQuoted());
        if (named.isEmpty() && !numbered && header.any(Spellings::isJsonNumber)) {
            throw doubt(text, header, "the first row holds numbers, but it must be a header that names the columns");
        }
        if (header.row().size() > 1
                || header.names().size() > 1
                || text.settings().separator() != null) {
            return DataRows.under(header, text);
        }
        // The header has no separator in it, so those in the rows are text, unless the header may be a title.
        boolean alone = named.isPresent()
                || (text.separator() != ',' && header.below().stream().anyMatch(row -> row.size() == 1));
        boolean split = header.below().stream().anyMatch(row -> row.extent() > 1);
        if (alone && (split || text.separator() != ',')) {
            return DataRows.under(header, text.separatedBy(DelimitedText.NO_SEPARATOR));
        }
        return DataRows.under(header, text);
    }

    /** With no name to go by, a title is passed over only if something shows that a header follows it. */
    private static Header belowTitles(List<Header> candidates) {
        List<TableRow> titles = candidates.stream()
                .takeWhile(NamedColumns::mayBeTitle)
                .map(Header::row)
                .toList();
        Header header = candidates.get(titles.size());
        boolean setApart = titles.stream().anyMatch(title -> title.size() > 1 || title.isComment())
                || header.row().line() > candidates.get(0).row().line() + titles.size();
        boolean aboveNumbers =
                header.below().stream().flatMap(row -> row.cells().stream()).anyMatch(Numerals::isNumeral);
        boolean shown = !header.below().isEmpty() && header.fits() && !header.any(Numerals::isNumeral);
        return shown && (setApart || aboveNumbers) && !Titles.startWithNumbers(titles) ? header : candidates.get(0);
    }

    private static boolean mayBeTitle(Header candidate) {
        boolean remark = candidate.row().isComment();
        if (remark && candidate.names().size() == 1 && candidate.names().get(0).startsWith("#")) {
            return !candidate.below().isEmpty();
        }
        return !candidate.fits() && (remark || candidate.row().filled().size() == 1);
    }

    private static BadInput doubt(DelimitedText text, Header header, String cause) {
        return BadInput.at(text.name(), header.row().line(), cause + "; give the header's line with --header-line");
    }
}
