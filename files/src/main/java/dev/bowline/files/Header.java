package dev.bowline.files;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * A row near the top of a file, taken as the header.
 *
 * @param names a name for each column; an empty one stands above pandas' index and R's row names
 * @param below the rows after it, as far as the top of the file was read
 */
record Header(TableRow row, List<String> names, List<TableRow> below) {
    /** Each of the first rows, as if it were the header. */
    static List<Header> candidates(DelimitedText text) {
        List<TableRow> head = text.head();
        return IntStream.range(0, head.size())
                .mapToObj(i -> of(head.get(i), head.subList(i + 1, head.size()), text.separator()))
                .toList();
    }

    private static Header of(TableRow row, List<TableRow> below, char separator) {
        List<String> names = new ArrayList<>(row.cells().subList(0, row.extent()));
        names.replaceAll(String::strip);
        boolean spaced = separator == ' ' || separator == '\t';
        if (row.isComment() && separator == ' ' && names.size() > 1) {
            names.remove(0);
        } else if (row.isComment() && names.get(0).matches("# \\S+")) {
            names.set(0, names.get(0).substring(2));
        } else if (spaced
                && row.isAllQuoted()
                && !below.isEmpty()
                && below.get(0).quoted().get(0)
                && below.get(0).extent() > 1
                && below.get(0).size() == row.size() + 1) {
            // R's write.table has no cell above the row names.
            names.add(0, "");
        }
        return new Header(row, names, below);
    }

    /** Whether the rows below have a cell under each name, and none beyond. */
    boolean fits() {
        return below.stream().allMatch(other -> other.isComment() || other.hasWidth(names.size()));
    }

    boolean any(Predicate<String> test) {
        return names.stream().anyMatch(test);
    }

    boolean hasRowNames() {
        return names.size() > 1 && names.get(0).isEmpty();
    }

    /** Whether the names from this column on are the prefix and a count, as in pandas' 0, 1, 2 and R's V1, V2, V3. */
    boolean counts(int column, String prefix, int start) {
        return names.size() > column
                && IntStream.range(column, names.size())
                        .allMatch(i -> names.get(i).equals(prefix + (start + i - column)));
    }
}
