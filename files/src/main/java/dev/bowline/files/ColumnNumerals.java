package dev.bowline.files;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides which cells of a table of facts may show a column's decimal mark. A column with no type may hold versions or
 * lists, such as 2.1 or 1,2, so between semicolons or tabs it speaks only for itself.
 */
final class ColumnNumerals {
    /** Stands for all the columns that speak for one another. */
    private static final int SHARED = -1;

    private final DataRows table;
    private final List<FieldType> types;
    private final Map<Integer, Numerals> readers = new HashMap<>();

    /** For each group of columns, the first cell that shows each mark. One pass finds them, when a cell is in doubt. */
    private @Nullable Map<Integer, Map<Character, String>> witnesses;

    private boolean pointShown;

    ColumnNumerals(DataRows table, List<FieldType> types) {
        this.table = table;
        this.types = types;
    }

    Numerals of(int column) {
        return readers.computeIfAbsent(
                group(column),
                group -> new Numerals(table.text().settings(), table.text().separator(), test -> first(group, test)));
    }

    /** A comma in a cell that may be text is no decimal mark if the file also has decimal points. */
    void requireOneMark(String cell, int column) {
        if (table.text().settings().decimalMark() == null
                && cell.contains(",")
                && types.get(column).allows("string")
                && isForNumber(cell, column)
                && Numerals.markShown(cell).equals(Optional.of(','))
                && !witnesses().isEmpty()
                && pointShown) {
            throw new IllegalArgumentException(BadInput.quote(cell)
                    + " may be a number or text, since the file also has decimal points; give the field a type in the"
                    + " input's schema, or the decimal mark with --decimal point or --decimal comma");
        }
    }

    private int group(int column) {
        return Numerals.pointIsUsual(table.text().separator())
                        || !types.get(column).allows("string")
                ? SHARED
                : column;
    }

    private boolean isForNumber(String cell, int column) {
        DelimitedText text = table.text();
        return FactCells.isForNumber(
                cell, types.get(column), FactCells.allowsCommas(text.settings(), text.separator()));
    }

    private Optional<String> first(int group, Predicate<String> test) {
        return Stream.of(group, SHARED)
                .flatMap(source -> witnesses().getOrDefault(source, Map.of()).values().stream())
                .filter(test)
                .findFirst();
    }

    private Map<Integer, Map<Character, String>> witnesses() {
        if (witnesses == null) {
            Map<Integer, Map<Character, String>> found = new HashMap<>();
            table.forEachCell((cell, column) -> Numerals.markShown(cell.strip())
                    .filter(mark -> isForNumber(cell, column))
                    .ifPresent(mark -> found.computeIfAbsent(group(column), group -> new LinkedHashMap<>())
                            .putIfAbsent(mark, cell.strip())));
            pointShown = found.values().stream().anyMatch(marks -> marks.containsKey('.'));
            witnesses = found;
        }
        return witnesses;
    }
}
