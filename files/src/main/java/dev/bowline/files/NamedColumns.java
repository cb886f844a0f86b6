package dev.bowline.files;

import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** Finds the header of a table whose columns have names, below any titles. */
final class NamedColumns {
    private NamedColumns() {}

    /** The first header that passes the test, for choice one that fits the rows below it. */
    static Optional<Header> search(List<Header> candidates, TableSettings settings, Predicate<Header> test) {
        List<Header> passing = candidates.stream()
                .limit(settings.headerLine() == null ? candidates.size() : Math.min(1, settings.headerLine()))
                .filter(test)
                .toList();
        return passing.stream()
                .filter(Header::fits)
                .findFirst()
                .or(() -> passing.stream().findFirst());
    }

    /** A table of facts. {@code known} tells the names that the programme reads. */
    static DataRows find(DelimitedText text, Predicate<String> known) {
        List<Header> candidates = Header.candidates(text);
        Integer line = text.settings().headerLine();
        if (line != null && line == 0) {
            throw BadInput.at(text.name(), 0, "--header-line is 0, but facts need a header that names their fields");
        }
        Optional<Header> named = search(candidates, text.settings(), header -> line != null || header.any(known));
        Header header = named.orElseGet(() -> belowTitles(candidates));
        boolean numbered =
                header.hasRowNames() && (header.counts(1, "", 0) || header.row().isAllQuoted());
        if (named.isEmpty() && !numbered && header.any(Spellings::isJsonNumber)) {
            throw doubt(text, header, "the first row holds numbers, but it must be a header that names the columns");
        } else if (named.isPresent() && mayBeData(header, candidates, known)) {
            throw doubt(text, header, "this row names a field, but the rows above it look like a table too");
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
        return shown && (setApart || aboveNumbers) ? header : candidates.get(0);
    }

    private static boolean mayBeTitle(Header candidate) {
        boolean remark = candidate.row().isComment();
        if (remark && candidate.names().size() == 1 && candidate.names().get(0).startsWith("#")) {
            return !candidate.below().isEmpty();
        }
        return !candidate.fits() && (remark || candidate.row().filled().size() == 1);
    }

    /** Whether a cell of data may only happen to be a field's name. */
    private static boolean mayBeData(Header header, List<Header> candidates, Predicate<String> known) {
        long asWide = candidates.stream()
                .map(Header::row)
                .filter(row -> row.line() < header.row().line() && !row.isComment())
                .filter(row -> row.filled().size() >= header.row().filled().size())
                .count();
        return header.any(known.negate()) && asWide > (header.any(Numerals::isNumeral) ? 0 : 1);
    }

    private static BadInput doubt(DelimitedText text, Header header, String cause) {
        return BadInput.at(text.name(), header.row().line(), cause + "; give the header's line with --header-line");
    }
}
