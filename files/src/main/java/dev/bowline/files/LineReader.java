package dev.bowline.files;

import java.io.IOException;
import java.io.Reader;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.regex.Pattern;

/** Text in which every line ends in one line feed, whatever mix of line ends it had, and no row is past the limit. */
final class LineReader extends Reader {
    /** The parser holds a row several times over, so a small heap lowers the limit. */
    static final long ROW_CHARS_MAX = Math.min(8 << 20, Runtime.getRuntime().maxMemory() / 128);

    private static final Pattern LINE_FEED = Pattern.compile("\n");

    private final Reader text;

    /** The line ends as they were written, of the lines that were read and are not yet in a row. */
    private final Deque<String> lineEnds = new ArrayDeque<>();

    private long linesToSkip;
    private long rowChars;
    private char previous = '\n';

    LineReader(Reader text, long linesToSkip) {
        this.text = text;
        this.linesToSkip = linesToSkip;
    }

    /** Starts the count for the next row. A row may span lines, so only the parser knows where it ends. */
    void endRow() {
        rowChars = 0;
        lineEnds.pollFirst();
    }

    /** A quoted cell with the line ends that it had in the file. Each such cell must be given, in order. */
    String withLineEnds(String cell) {
        return cell.indexOf('\n') < 0 ? cell : LINE_FEED.matcher(cell).replaceAll(end -> lineEnds.removeFirst());
    }

    @Override
    public int read(char[] buffer, int offset, int length) throws IOException {
        if (rowChars > ROW_CHARS_MAX) {
            throw new IllegalArgumentException("this row is past the limit of " + ROW_CHARS_MAX
                    + " characters, or opens a quote that is never closed");
        }
        int end = offset;
        while (end == offset) {
            int count = text.read(buffer, offset, length);
            if (count < 0 && previous == '\n') {
                return -1;
            } else if (count < 0) {
                buffer[offset] = '\n';
                count = 1;
            }
            for (int i = offset; i < offset + count; i++) {
                char next = buffer[i] == '\r' ? '\n' : buffer[i];
                boolean repeated = buffer[i] == '\n' && previous == '\r';
                previous = buffer[i];
                if (repeated && lineEnds.pollLast() != null) {
                    lineEnds.add("\r\n");
                } else if (!repeated && linesToSkip == 0) {
                    if (next == '\n') {
                        lineEnds.add(previous == '\r' ? "\r" : "\n");
                    }
                    buffer[end++] = next;
                } else if (!repeated && next == '\n') {
                    linesToSkip--;
                }
            }
        }
        rowChars += end - offset;
        return end - offset;
    }

    @Override
    public void close() throws IOException {
        text.close();
    }
}
