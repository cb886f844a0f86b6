package dev.bowline.files;

import java.util.Iterator;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.function.ObjIntConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The rows of data in a file, whether they are facts, points or a grid. {@link NamedColumns} and {@link NumberBlock}
 * find where they start.
 *
 * @param firstLine no data stands above this line
 * @param width how many cells each row has, less empty ones at its end
 */
record DataRows(DelimitedText text, @Nullable Header header, long firstLine, int width) {
    static DataRows under(Header header, DelimitedText text) {
        return new DataRows(
                text, header, header.row().line() + 1, header.names().size());
    }

    long count() {
        return text.scan(rows -> data(rows).count());
    }

    /** Gives each row. An {@link IllegalArgumentException} from the action is bad input at its line. Returns the last. */
    TableRow forEach(Consumer<TableRow> action) {
        return text.scan(rows -> {
            TableRow last = null;
            for (Iterator<TableRow> more = data(rows).iterator(); more.hasNext(); ) {
                last = more.next();
                try {
                    requireWidth(last);
                    action.accept(last);
                } catch (IllegalArgumentException e) {
                    throw BadInput.at(text.name(), last.line(), e.getMessage());
                }
            }
            if (last == null) {
                throw BadInput.at(text.name(), 0, "it has no rows of data, only a header");
            }
            return last;
        });
    }

    /** Looks through the whole table at the cells that the test picks, by row and column. */
    Convention.Cells cells(BiPredicate<TableRow, Integer> picked) {
        return test -> text.<Optional<String>>scan(rows -> data(rows)
                .flatMap(row -> IntStream.range(0, Math.min(width, row.size()))
                        .filter(column -> picked.test(row, column))
                        .mapToObj(column -> row.cell(column).strip()))
                .filter(test)
                .findFirst());
    }

    /** Gives each cell with its column, whatever its row's width. */
    void forEachCell(ObjIntConsumer<String> action) {
        text.scan(rows -> {
            data(rows)
                    .forEach(row -> IntStream.range(0, Math.min(width, row.size()))
                            .forEach(column -> action.accept(row.cell(column), column)));
            return width;
        });
    }

    private Stream<TableRow> data(Stream<TableRow> rows) {
        return rows.filter(row -> row.line() >= firstLine && row.extent() > 0 && !isRemark(row));
    }

    /** A hash may also start a row of data, as in "# 7,late", so it marks a remark only in NumPy's forms. */
    private boolean isRemark(TableRow row) {
        return row.isComment()
                && (text.separator() == ' ' || header == null || (header.row().isComment() && !row.hasWidth(width)));
    }

    private void requireWidth(TableRow row) {
        if (!row.hasWidth(width)) {
            throw new IllegalArgumentException("this row has " + row.size() + (row.size() == 1 ? " cell" : " cells")
                    + (header == null ? ", but the first row has " : ", but the header has ") + width + ": "
                    + BadInput.quote(String.join(String.valueOf(text.separator()), row.cells()))
                    + advice(row));
        }
    }

    private String advice(TableRow row) {
        if (header != null && width == 1) {
            return "; if line " + header.row().line() + " is a title, give the header's line with --header-line";
        }
        if (row.size() == 1 && row.cell(0).matches("(?s).*[,;\\t|].*")) {
            return "; if that shows the separator, name it with --separator";
        }
        boolean mayBeHeader =
                header != null && row.extent() > width && row.filled().stream().noneMatch(Numerals::isNumeral);
        return mayBeHeader ? "; if this row is the header, say --header-line " + row.line() : "";
    }
}
