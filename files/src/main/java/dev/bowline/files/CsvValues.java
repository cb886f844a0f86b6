package dev.bowline.files;

import dev.bowline.gpu.Box;
import dev.bowline.gpu.CellBuffer;
import dev.bowline.gpu.DType;
import dev.bowline.gpu.GraphException;
import dev.bowline.gpu.Kind;
import dev.bowline.gpu.Points;
import dev.bowline.gpu.Shape;
import dev.bowline.gpu.Value;
import java.math.BigDecimal;
import java.nio.DoubleBuffer;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** The rows of a table as points, a grid or a matrix. They are counted first, so that too many take no memory. */
final class CsvValues {
    private final DataRows table;
    private final Numerals numerals;

    /** The line of the first large number that was altered, once there is one. */
    private long alteredLine;

    private CsvValues(DataRows table, IntPredicate columns) {
        this.table = table;
        DelimitedText text = table.text();
        numerals = new Numerals(text.settings(), text.separator(), table.cells((row, column) -> columns.test(column)));
    }

    /** {@code admit} is shown the value's shape before it is read, and may refuse it. */
    static Value read(
            Object name,
            DelimitedText.Source source,
            Kind kind,
            DType dtype,
            TableSettings settings,
            Consumer<Shape> admit) {
        DelimitedText text = DelimitedText.open(name, source, settings, start -> true);
        if (kind == Kind.POINTS) {
            return points(text, admit);
        }
        NumberBlock block = NumberBlock.find(text, Header.candidates(text), kind == Kind.MATRIX);
        int rows = (int) Math.min(block.rows(), Integer.MAX_VALUE);
        Shape shape = (kind == Kind.GRID
                        ? Shape.grid(block.columns(), rows, null)
                        : Shape.matrix(rows, block.columns()))
                .as(dtype);
        admit.accept(shape);
        return new CsvValues(block.table(), column -> column >= block.firstColumn()).cells(shape, block.firstColumn());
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

    private Value cells(Shape shape, int firstColumn) {
        CellBuffer cells = new CellBuffer(shape, index -> "column " + (firstColumn + index % shape.columns() + 1));
        table.forEach(row -> {
            requireUnchanged(!cells.isFull());
            if (row.gapAbove() > table.firstLine()) {
                throw BadInput.at(
                        table.text().name(),
                        row.gapAbove(),
                        "this row is empty, but every cell of a " + shape.kind() + " needs a number");
            }
            if (!cells.hasAltered()) {
                alteredLine = row.line();
            }
            for (int column = firstColumn; column < table.width(); column++) {
                add(row, column, shape.dtype(), cells);
            }
        });
        requireUnchanged(cells.isFull());
        try {
            return cells.value();
        } catch (GraphException e) {
            throw BadInput.at(table.text().name(), alteredLine, e.getMessage());
        }
    }

    private String numeral(TableRow row, int column) {
        String cell = row.cell(column).strip();
        String numeral = numerals.read(cell);
        if (numeral != null) {
            return numeral;
        }
        boolean mayBeHeader = row.line() == table.firstLine();
        return Spellings.truth(cell).orElseThrow(() -> notANumber("column " + (column + 1), cell, mayBeHeader))
                ? "1"
                : "0";
    }

    private void add(TableRow row, int column, DType dtype, CellBuffer cells) {
        String numeral = numeral(row, column);
        double nearest = dtype == DType.F32 ? (double) Float.parseFloat(numeral) : Double.parseDouble(numeral);
        if (Double.isInfinite(nearest)) {
            throw new IllegalArgumentException("column " + (column + 1) + " is "
                    + BadInput.quote(row.cell(column).strip()) + ", which is too large for a "
                    + Byte.SIZE * dtype.bytes() + "-bit float");
        } else if (Math.abs(nearest) < CellBuffer.FLOAT_WHOLE_MAX) {
            cells.add(nearest);
        } else if (!numeral.contains("e") && !numeral.contains("E")) {
            cells.add(new BigDecimal(numeral));
        } else {
            BigDecimal written = new BigDecimal(numeral);
            // 1.2345679E9 is how a float is written, and claims no more digits than the float has. 1.70000005E9 does.
            boolean keepsItsDigits =
                    written.subtract(new BigDecimal(nearest)).abs().compareTo(written.ulp()) < 0;
            cells.add(keepsItsDigits ? nearest : Double.parseDouble(numeral));
        }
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
