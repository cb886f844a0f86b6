package dev.bowline.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Estimates the heap that reading an uploaded file takes, without reading it. */
final class UploadCost {
    private static final Pattern NPY_TYPE = Pattern.compile("(?s)\u0093NUMPY.*?'descr'\\s*:\\s*'.[a-z]([1248])'");
    private static final int NPY_HEADER_MAX = 1 << 17;

    /** A row is held as a string for each cell while it is read. */
    private static final int BYTES_PER_CELL_OF_ROW = 64;

    private static final int BYTES_PER_BYTE_OF_ROW = 6;

    private UploadCost() {}

    /** Each number is held twice at the end; and those of a text once more, in an array that grows. */
    static long of(byte[] file, int bytesPerNumber) {
        Matcher npy = NPY_TYPE.matcher(new String(file, 0, Math.min(file.length, NPY_HEADER_MAX), ISO_8859_1));
        if (npy.lookingAt()) {
            return 2L * bytesPerNumber * file.length / Integer.parseInt(npy.group(1));
        }
        long cells = 1;
        long row = 0;
        long longestRow = 0;
        boolean quoted = false;
        for (byte next : file) {
            quoted ^= next == '"';
            boolean endsCell = ",;|\t \r\n".indexOf(next) >= 0;
            cells += endsCell ? 1 : 0;
            row = !quoted && (next == '\n' || next == '\r') ? 0 : row + (endsCell ? BYTES_PER_CELL_OF_ROW : BYTES_PER_BYTE_OF_ROW);
            longestRow = Math.max(longestRow, row);
        }
        return 3 * bytesPerNumber * cells + longestRow;
    }
}
