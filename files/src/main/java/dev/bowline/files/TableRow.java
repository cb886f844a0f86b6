package dev.bowline.files;

import java.util.BitSet;
import java.util.List;

/**
 * The cells of one row, without the quotes and spaces around them.
 *
 * @param line where the row starts, from 1
 * @param quoted which cells stood in quotes
 * @param gapAbove the last line above it that has cells, all of them empty; 0 if none has. A blank line has no cells.
 */
record TableRow(long line, List<String> cells, BitSet quoted, long gapAbove) {
    int size() {
        return cells.size();
    }

    /** The line after its last. */
    long nextLine() {
        return line + (String.join(",", cells) + ",").lines().count();
    }

    String cell(int column) {
        return cells.get(column);
    }

    /** How many cells there are, up to the last that has anything in it. */
    int extent() {
        int extent = size();
        while (extent > 0 && cell(extent - 1).isBlank()) {
            extent--;
        }
        return extent;
    }

    /** Whether it has this many cells, and after them only empty ones. */
    boolean hasWidth(int width) {
        return size() >= width && extent() <= width;
    }

    List<String> filled() {
        return cells.stream().map(String::strip).filter(cell -> !cell.isEmpty()).toList();
    }

    boolean isAllQuoted() {
        return quoted.cardinality() == size();
    }

    /** Whether it starts with a hash and a space, as NumPy's header and footer do. */
    boolean isComment() {
        return !quoted.get(0) && (cell(0).startsWith("# ") || cell(0).equals("#"));
    }
}
