package dev.bowline.files;

import dev.bowline.gpu.Box;
import dev.bowline.gpu.GraphException;
import dev.bowline.gpu.Grid;
import dev.bowline.gpu.Kind;
import dev.bowline.gpu.Matrix;
import dev.bowline.gpu.Points;
import dev.bowline.gpu.Shape;
import dev.bowline.gpu.Value;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** The rows of a table as points, a grid or a matrix. They are counted first, so that too many take no memory. */
final class CsvValues {
    private final DataRows table;
    private final Numerals numerals;

    private CsvValues(DataRows table, IntPredicate columns) {
        this.table = table;
        DelimitedText text = table.text();
        numerals = new Numerals(text.settings(), text.separator(), table.cells((row, column) -> columns.test(column)));
    }

    /** {@code admit} is shown the value's shape before it is read, and may refuse it. */
    static Value read(
            Object name, DelimitedText.Source source, Kind kind, TableSettings settings, Consumer<Shape> admit) {
        DelimitedText text = DelimitedText.open(name, source, settings, start -> true);
        if (kind == Kind.POINTS) {
            return points(text, admit);
        }
        NumberBlock block = NumberBlock.find(text, Header.candidates(text), kind == Kind.MATRIX);
        int rows = (int) Math.min(block.rows(), Integer.MAX_VALUE);
        admit.accept(kind == Kind.GRID ? Shape.grid(block.columns(), rows, null) : Shape.matrix(rows, block.columns()));
        float[] cells = new CsvValues(block.table(), column -> column >= block.firstColumn()).cells(block, kind);
        return kind == Kind.GRID ? Grid.of(block.columns(), rows, cells) : Matrix.of(rows, block.columns(), cells);
    }

    private static Points points(DelimitedText text, Consumer<Shape> admit) {
        List<Header> candidates = Header.candidates(text);
        Optional<Header> named = NamedColumns.search(
                text,
                candidates,
                name -> name.equalsIgnoreCase("x") || name.equalsIgnoreCase("y"),
                header -> header.any("x"::equalsIgnoreCase) && header.any("y"::equalsIgnoreCase));
        if (named.isPresent()) {
            DataRows table = DataRows.under(named.get(), text);
            return points(table, table.count(), column(text, named.get(), "x"), column(text, named.get(), "y"), admit);
        }
        Header widest = candidates.stream().filter(Header::fits).findFirst().orElseThrow();
        if (widest.names().size() <= 3 && candidates.stream().anyMatch(row -> row.any(Numerals::isNumeral))) {
            NumberBlock block = NumberBlock.find(text, candidates, false);
            Header header = block.table().header();
            int x = block.firstColumn();
            if (block.columns() == 2 && header == null && text.settings().headerLine() == null) {
                refuseOtherNames(text, candidates, block.table().firstLine());
            }
            if (block.columns() == 2 && (header == null || isNumbered(header, x))) {
                return points(block.table(), block.rows(), x, x + 1, admit);
            }
        }
        throw BadInput.at(
                text.name(),
                widest.row().line(),
                "points need a header with the columns x and y, or two columns of numbers and no header, but this row is "
                        + BadInput.quote(String.join(",", widest.row().cells()))
                        + "; if the file is misread, give --header-line or --separator");
    }

    private static boolean isNumbered(Header header, int x) {
        return header.counts(x, "", 0) || header.counts(x, "V", 1) || header.counts(x, "X", 1);
    }

    /** NumPy writes a header as a remark, and its names may be separated otherwise than the numbers. */
    private static void refuseOtherNames(DelimitedText text, List<Header> candidates, long firstLine) {
        for (Header above : candidates) {
            TableRow row = above.row();
            String line = String.join(" ", row.filled()).replaceFirst("^# ?", "");
            List<String> words = List.of(line.split("[\\s,;|]+", -1));
            if (row.line() < firstLine
                    && (row.isComment() || text.separator() == ' ')
                    && (above.fits() || words.size() == 2)
                    && words.stream().noneMatch(Numerals::isNumeral)
                    && !String.join(",", words).equalsIgnoreCase("x,y")
                    && !isNumbered(new Header(row, words, List.of()), 0)) {
                throw BadInput.at(
                        text.name(),
                        row.line(),
                        "points need a header with the columns x and y, but this row names them " + BadInput.quote(line)
                                + "; if it is a title, and x comes first, say --header-line "
                                + (row.isComment() ? 0 : row.line()));
            }
        }
    }

    private static int column(DelimitedText text, Header header, String name) {
        int[] found = IntStream.range(0, header.names().size())
                .filter(i -> header.names().get(i).equalsIgnoreCase(name))
                .toArray();
        if (found.length > 1) {
            throw BadInput.at(
                    text.name(), header.row().line(), "the header has " + found.length + " columns named " + name);
        }
        return found[0];
    }

    private static Points points(DataRows table, long count, int x, int y, Consumer<Shape> admit) {
        admit.accept(Shape.points((int) Math.min(count, Integer.MAX_VALUE), null, 0, 0));
        CsvValues values = new CsvValues(table, column -> column == x || column == y);
        DoubleBuffer xs = DoubleBuffer.allocate((int) count);
        DoubleBuffer ys = DoubleBuffer.allocate((int) count);
        TableRow last = table.forEach(row -> {
            requireUnchanged(xs.hasRemaining());
            xs.put(values.coordinate(row.cell(x).strip(), "x"));
            ys.put(values.coordinate(row.cell(y).strip(), "y"));
        });
        requireUnchanged(!xs.hasRemaining());
        Totals.refuse(table, last, column -> values.numerals);
        return Points.of(xs.array(), ys.array());
    }

    private double coordinate(String cell, String name) {
        String numeral = numerals.read(cell);
        if (numeral == null) {
            throw notANumber(name, cell, false);
        }
        double number = Double.parseDouble(numeral);
        if (Math.abs(number) > Box.COORDINATE_MAX) {
            throw new IllegalArgumentException(
                    name + " is " + BadInput.quote(cell) + ", which is too large for a coordinate");
        }
        return number;
    }

    private float[] cells(NumberBlock block, Kind kind) {
        FloatBuffer cells = FloatBuffer.allocate((int) block.rows() * block.columns());
        table.forEach(row -> {
            requireUnchanged(cells.hasRemaining());
            if (row.gapAbove() > table.firstLine()) {
                throw BadInput.at(
                        table.text().name(),
                        row.gapAbove(),
                        "this row is empty, but every cell of a " + kind + " needs a number");
            }
            for (int column = block.firstColumn(); column < table.width(); column++) {
                cells.put(cell(row, column));
            }
        });
        requireUnchanged(!cells.hasRemaining());
        return cells.array();
    }

    private float cell(TableRow row, int column) {
        String cell = row.cell(column).strip();
        String numeral = numerals.read(cell);
        if (numeral == null) {
            boolean mayBeHeader = row.line() == table.firstLine();
            return Spellings.truth(cell).orElseThrow(() -> notANumber("column " + (column + 1), cell, mayBeHeader))
                    ? 1
                    : 0;
        }
        float number = Float.parseFloat(numeral);
        if (Float.isInfinite(number)) {
            throw new IllegalArgumentException("column " + (column + 1) + " is " + BadInput.quote(cell)
                    + ", which is too large for a 32-bit float");
        }
        return number;
    }

    private static IllegalArgumentException notANumber(String place, String cell, boolean mayBeHeader) {
        String found = place + " is " + BadInput.quote(cell.replace(DelimitedText.UNDECODED, '?'));
        if (cell.isEmpty()) {
            return new IllegalArgumentException(place + " is empty, where a number is needed");
        } else if (Spellings.isMissing(cell) || cell.matches("(?i)[-+]?inf(inity)?")) {
            return new IllegalArgumentException(
                    found + ", not a finite number; fill in or remove missing and infinite values");
        } else if (Numerals.isNumeral(cell)) {
            return new IllegalArgumentException(
                    found + ", which has too many digits, or not the mark that --decimal names");
        } else if (cell.matches("[-+\\d.,eE]*\\d[ ;|\t,]+[-+\\d][-+\\d.,eE ;|\t]*")) {
            return new IllegalArgumentException(
                    found + ", not one number; say what separates the cells with --separator");
        }
        return new IllegalArgumentException(found + ", not a number such as -1234.5"
                + (mayBeHeader
                        ? "; if this row is a header or title, give the line above the numbers with --header-line"
                        : ""));
    }

    private static void requireUnchanged(boolean asCounted) {
        if (!asCounted) {
            throw new GraphException("it changed while it was read");
        }
    }
}
