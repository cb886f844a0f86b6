package dev.bowline.files;

import static java.util.Objects.requireNonNullElse;

import com.univocity.parsers.common.TextParsingException;
import com.univocity.parsers.common.input.BomInput;
import com.univocity.parsers.csv.CsvParser;
import com.univocity.parsers.csv.CsvParserSettings;
import com.univocity.parsers.csv.UnescapedQuoteHandling;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CodingErrorAction;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A file as rows of cells. It holds none of them: each {@link #scan} reads the file again.
 *
 * @param name what messages call the file
 * @param linesAbove how many lines at the top are passed over
 */
record DelimitedText(Object name, Source source, TableSettings settings, char separator, int linesAbove) {
    /** Stands for bytes that the encoding has no character for. They do harm only in a cell that is used. */
    static final char UNDECODED = '\uFFFF';

    /** The separator of a file with one column. */
    static final char NO_SEPARATOR = '\uFFFE';

    /** How many rows at the top are searched for the header. */
    static final int HEAD_ROWS = 20;

    private static final int COLUMNS_MAX = 65_536;
    private static final int BUFFER_CHARS = 1 << 14;
    private static final int HEAD_BYTES = 4 << 20;
    private static final Pattern EXCEL_HINT = Pattern.compile("(?i)\"?sep=([^\"\\n])\"?[,;\\t]*\\n");

    interface Source {
        InputStream open() throws IOException;
    }

    /** {@code spaced} says, from the start of a text that has no other separator, whether spaces separate its cells. */
    static DelimitedText open(Object name, Source source, TableSettings settings, Predicate<String> spaced) {
        int linesAbove = Math.max(0, requireNonNullElse(settings.headerLine(), 0) - 1);
        CharBuffer start = CharBuffer.allocate(4 * BUFFER_CHARS);
        try (Reader text = decode(source, settings, linesAbove)) {
            for (int count = 0; count >= 0 && start.hasRemaining(); ) {
                count = text.read(start);
            }
        } catch (IOException e) {
            throw BadInput.unreadable(name, e);
        }
        String sample = start.flip().toString().replace("\uFEFF", "");
        if (sample.startsWith("PK\3\4")) {
            throw BadInput.at(
                    name,
                    0,
                    "it is a zip archive, as .npz and .xlsx files are; save one array with numpy.save, or one sheet as CSV");
        } else if (sample.indexOf('\0') >= 0) {
            throw BadInput.at(
                    name, 0, "it has zero bytes in it, so it is not a CSV file, unless it needs --encoding utf-16le");
        }
        Matcher hint = EXCEL_HINT.matcher(sample);
        boolean hinted = hint.lookingAt();
        char separator = Optional.ofNullable(settings.separator())
                .or(() -> hinted ? Optional.of(hint.group(1).charAt(0)) : SeparatorDetector.detect(sample, spaced))
                .orElseGet(() -> spaced.test(sample) ? ' ' : ',');
        return new DelimitedText(name, source, settings, separator, hinted ? linesAbove + 1 : linesAbove);
    }

    private static LineReader decode(Source source, TableSettings settings, int linesAbove) throws IOException {
        try (BomInput mark = new BomInput(source.open())) {
            Charset charset = requireNonNullElse(mark.getCharset(), settings.encoding());
            return new LineReader(
                    new InputStreamReader(
                            source.open(),
                            charset.newDecoder()
                                    .onMalformedInput(CodingErrorAction.REPLACE)
                                    .onUnmappableCharacter(CodingErrorAction.REPLACE)
                                    .replaceWith(String.valueOf(UNDECODED))),
                    linesAbove);
        }
    }

    DelimitedText separatedBy(char other) {
        return new DelimitedText(name, source, settings, other, linesAbove);
    }

    /** The first rows that have anything in them, among which is the header. A file with none is refused. */
    List<TableRow> head() {
        List<TableRow> head = scan(rows -> {
            List<TableRow> first = new ArrayList<>();
            Iterator<TableRow> more = rows.filter(row -> row.extent() > 0).iterator();
            for (long bytes = 0;
                    first.size() < HEAD_ROWS && (bytes < HEAD_BYTES || first.size() < 3) && more.hasNext(); ) {
                TableRow row = more.next();
                first.add(row);
                bytes += row.cells().stream()
                        .mapToLong(cell -> 48L + cell.length())
                        .sum();
            }
            return first;
        });
        if (head.isEmpty()) {
            throw BadInput.at(name, 0, linesAbove == 0 ? "it is empty" : "it has nothing after line " + linesAbove);
        }
        return head;
    }

    <T> T scan(Function<Stream<TableRow>, T> reader) {
        try (LineReader text = decode(source, settings, linesAbove)) {
            return reader.apply(Stream.generate(new Cursor(text)::next).takeWhile(Objects::nonNull));
        } catch (IOException e) {
            throw BadInput.unreadable(name, e);
        }
    }

    private CsvParserSettings parserSettings() {
        CsvParserSettings csv = new CsvParserSettings();
        csv.getFormat().setDelimiter(separator);
        csv.getFormat().setLineSeparator("\n");
        // R's write.table puts a backslash before a quote, where all others double it.
        csv.getFormat().setQuoteEscape(separator == ' ' ? '\\' : '"');
        csv.getFormat().setCharToEscapeQuoteEscaping('\0');
        csv.setUnescapedQuoteHandling(UnescapedQuoteHandling.RAISE_ERROR);
        // Only so does a quote show that is never closed: the library takes the rest of the file for one cell.
        csv.setKeepQuotes(true);
        csv.setCommentProcessingEnabled(false);
        csv.setSkipEmptyLines(false);
        csv.setMaxColumns(COLUMNS_MAX);
        csv.setMaxCharsPerColumn(-1);
        csv.setInputBufferSize(BUFFER_CHARS);
        csv.setReadInputOnSeparateThread(false);
        csv.setErrorContentLength(0);
        return csv;
    }

    /** One pass over the rows. */
    private final class Cursor {
        private final CsvParser parser = new CsvParser(parserSettings());
        private final LineReader text;
        private long nextLine = linesAbove + 1L;
        private long gap;

        Cursor(LineReader text) {
            this.text = text;
        }

        @Nullable
        TableRow next() {
            try {
                if (parser.getContext() == null) {
                    parser.beginParsing(text);
                }
                String[] cells = parser.parseNext();
                TableRow row = cells == null ? null : row(cells);
                text.endRow();
                return row;
            } catch (TextParsingException e) {
                Throwable cause = requireNonNullElse(e.getCause(), e);
                if (cause.getCause() instanceof IOException failure) {
                    throw BadInput.unreadable(name, failure);
                } else if (cause instanceof IllegalArgumentException) {
                    throw BadInput.at(name, nextLine, cause.getMessage());
                } else if (e.getColumnIndex() >= COLUMNS_MAX) {
                    throw BadInput.at(name, nextLine, "this row is past the limit of 65,536 cells");
                }
                throw BadInput.at(
                        name, nextLine, "not CSV: text follows a closing quote; within quotes, write a quote twice");
            }
        }

        private TableRow row(@Nullable String[] written) {
            TableRow row = new TableRow(nextLine++, new ArrayList<>(written.length), new BitSet(), gap);
            for (String cell : written) {
                if (cell != null && cell.startsWith("\"")) {
                    if (cell.length() < 2 || !cell.endsWith("\"")) {
                        throw BadInput.at(name, row.line(), "not CSV: a quote opens here and is never closed");
                    }
                    nextLine += cell.chars().filter(c -> c == '\n').count();
                    row.quoted().set(row.size());
                    row.cells().add(text.withLineEnds(cell.substring(1, cell.length() - 1)));
                } else if (cell != null || separator != ' ') {
                    row.cells().add(requireNonNullElse(cell, ""));
                }
            }
            if (row.extent() == 0 && (row.size() > 1 || !row.quoted().isEmpty())) {
                gap = row.line();
            }
            return row;
        }
    }
}
