package dev.bowline.files;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.dataformat.csv.CsvFactory;
import com.fasterxml.jackson.dataformat.csv.CsvParser;
import dev.bowline.gpu.Box;
import dev.bowline.gpu.GraphException;
import dev.bowline.gpu.Grid;
import dev.bowline.gpu.Kind;
import dev.bowline.gpu.Matrix;
import dev.bowline.gpu.Points;
import dev.bowline.gpu.Shape;
import dev.bowline.gpu.Value;
import java.io.IOException;
import java.io.InputStream;
import java.io.Writer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** Values as CSV. Points, records and tables have a header; grids and matrices have none, and start with the top row. */
final class CsvValues {
    private static final Pattern NUMBER = Pattern.compile("[+-]?(\\d+\\.?\\d*|\\.\\d+)([eE][+-]?\\d+)?");
    private static final int QUOTED_MAX = 60;

    private final Object file;
    private final CsvParser parser;
    private final List<String> cells = new ArrayList<>();
    private long line;

    /** The line of a row of commas that was passed over. Within a grid it is missing data, where a blank line is not. */
    private long emptyRow;

    private CsvValues(Object file, CsvParser parser) {
        this.file = file;
        this.parser = parser;
    }

    /** {@code file} is what messages call it. */
    static Value read(Object file, InputStream in, Kind kind) {
        try (CsvParser parser = new CsvFactory().createParser(in)) {
            CsvValues reader = new CsvValues(file, parser);
            if (!reader.nextRow()) {
                throw BadInput.at(file, 0, "it is empty");
            }
            return kind == Kind.POINTS ? reader.points() : reader.rows(kind);
        } catch (JsonProcessingException e) {
            throw BadInput.at(
                    file, e.getLocation() == null ? 1 : e.getLocation().getLineNr(), e.getOriginalMessage());
        } catch (IOException e) {
            throw BadInput.unreadable(file, e);
        }
    }

    /** With enough digits to read back exactly. */
    static void write(Value value, Writer out) throws IOException {
        Shape shape = value.shape();
        List<String> header = shape.kind() == Kind.POINTS ? List.of("x", "y") : shape.names();
        if (!header.isEmpty()) {
            out.write(header.stream().map(CsvValues::text).collect(Collectors.joining(",", "", "\n")));
        }
        for (int row = 0; row < shape.rows(); row++) {
            for (int column = 0; column < shape.columns(); column++) {
                double number = value.get(row, column);
                String digits = header.isEmpty() ? Float.toString((float) number) : Double.toString(number);
                out.write(
                        digits.endsWith(".0")
                                ? digits.substring(0, digits.length() - 2)
                                : digits.replace("Infinity", "inf"));
                out.write(column == shape.columns() - 1 ? '\n' : ',');
            }
        }
    }

    private static String text(String name) {
        return name.matches("\\w+") ? name : '"' + name.replace("\"", "\"\"") + '"';
    }

    private Points points() throws IOException {
        int width = cells.size();
        int x = column("x");
        int y = column("y");
        DoubleStream.Builder xs = DoubleStream.builder();
        DoubleStream.Builder ys = DoubleStream.builder();
        for (int count = 1; nextRow(); count++) {
            requireWidth(width, "the header");
            if (count > Shape.POINTS_MAX) {
                throw problem("the file is past the limit of 100,000,000 points");
            }
            xs.add(number(x, "x", Box.COORDINATE_MAX));
            ys.add(number(y, "y", Box.COORDINATE_MAX));
        }
        return Points.of(xs.build().toArray(), ys.build().toArray());
    }

    private int column(String name) {
        int[] found = IntStream.range(0, cells.size())
                .filter(i -> cells.get(i).equalsIgnoreCase(name))
                .toArray();
        if (found.length > 1) {
            throw problem("the header has " + found.length + " columns named " + name);
        } else if (found.length == 0) {
            throw problem("points need a header with the columns x and y as the first row, but it is "
                    + quote(String.join(",", cells)) + separatorHint());
        }
        return found[0];
    }

    private Value rows(Kind kind) throws IOException {
        int width = cells.size();
        float[] numbers = new float[width];
        int rows = 0;
        do {
            requireWidth(width, "the first row");
            if (rows > 0 && emptyRow > 0) {
                throw BadInput.at(file, emptyRow, "this row is empty, but every cell of a " + kind + " needs a number");
            }
            emptyRow = 0;
            int length = shape(kind, ++rows, width).length();
            if (length > numbers.length) {
                numbers = Arrays.copyOf(numbers, Math.min(Shape.CELLS_MAX, 2 * length));
            }
            for (int column = 0; column < width; column++) {
                String hint = rows == 1 ? "; a " + kind + " has no header or title" : "";
                numbers[length - width + column] = cell(column, hint);
            }
        } while (nextRow());
        numbers = Arrays.copyOf(numbers, rows * width);
        return kind == Kind.GRID ? Grid.of(width, rows, numbers) : Matrix.of(rows, width, numbers);
    }

    private Shape shape(Kind kind, int rows, int width) {
        try {
            return kind == Kind.GRID ? Shape.grid(width, rows, null) : Shape.matrix(rows, width);
        } catch (GraphException e) {
            throw problem(String.valueOf(e.getMessage()));
        }
    }

    private float cell(int column, String hint) {
        String text = cells.get(column);
        float number = NUMBER.matcher(text).matches() ? Float.parseFloat(text) : Float.NaN;
        if (!Float.isFinite(number)) {
            throw notANumber("column " + (column + 1), text, "a 32-bit float", hint);
        }
        return number;
    }

    private double number(int column, String name, double limit) {
        String text = cells.get(column);
        double number = NUMBER.matcher(text).matches() ? Double.parseDouble(text) : Double.NaN;
        if (!(Math.abs(number) <= limit)) {
            throw notANumber(name, text, "a coordinate", "");
        }
        return number;
    }

    private BadInput notANumber(String place, String text, String what, String hint) {
        if (text.isEmpty()) {
            return problem(place + " is empty, where a number is needed");
        } else if (NUMBER.matcher(text).matches()) {
            return problem(place + " is " + quote(text) + ", which is too large for " + what);
        }
        return problem(place + " is " + quote(text) + ", not a finite number such as -1234.5"
                + (separatorHint().isEmpty() ? hint : separatorHint()));
    }

    private void requireWidth(int width, String model) {
        if (cells.size() != width) {
            throw problem("this row has " + cells.size() + (cells.size() == 1 ? " cell" : " cells") + ", but " + model
                    + " has " + width + separatorHint());
        }
    }

    private String separatorHint() {
        return cells.stream().anyMatch(cell -> cell.contains(";") || cell.contains("\t") || cell.contains("|"))
                ? "; separate cells with commas, and write decimals with a point"
                : "";
    }

    /** Reads the next row that has anything in it. */
    private boolean nextRow() throws IOException {
        while (parser.nextToken() == JsonToken.START_ARRAY) {
            cells.clear();
            while (parser.nextToken() == JsonToken.VALUE_STRING) {
                line = cells.isEmpty() ? parser.currentTokenLocation().getLineNr() : line;
                cells.add(parser.getText().strip());
                if (cells.size() > Shape.POINTS_MAX / 100) {
                    throw problem("this row is past the limit of 1,000,000 cells");
                }
            }
            if (!cells.stream().allMatch(String::isEmpty)) {
                return true;
            } else if (cells.size() > 1) {
                emptyRow = line;
            }
        }
        return false;
    }

    private BadInput problem(String cause) {
        return BadInput.at(file, line, cause);
    }

    private static String quote(String text) {
        return "'"
                + (text.length() > QUOTED_MAX ? text.substring(0, QUOTED_MAX) + "..." : text)
                        .replaceAll("\\p{Cntrl}", " ")
                + "'";
    }
}
