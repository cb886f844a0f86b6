package dev.bowline.files;

import java.io.IOException;
import java.io.Reader;

/** Text in which every line ends in one line feed, whatever mix of line ends it had, and no row is past the limit. */
final class LineReader extends Reader {
    /** The parser holds a row several times over, so a small heap lowers the limit. */
    static final long ROW_CHARS_MAX = Math.min(8 << 20, Runtime.getRuntime().maxMemory() / 128);

    private final Reader text;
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
                if (!repeated && linesToSkip == 0) {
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
