package dev.bowline.files;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonNull;
import dev.bowline.core.json.JsonObject;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The rows of a table as the data of facts. */
final class FactTable {
    /** The field for row names that are more than a count. */
    private static final String ROW_NAME = "row";

    private final DataRows table;
    private final Header header;
    private final List<String> names;
    private final List<FieldType> types;
    private final int keyIndex;
    private final String headings;
    private final ColumnNumerals numerals;
    private final FactCells cells;

    FactTable(DataRows table, KnownFields fields, Json schema, @Nullable String keyColumn) {
        this.table = table;
        header = requireNonNull(table.header());
        names = new ArrayList<>(fields.respell(header.names()));
        if (header.hasRowNames()
                && header.below().stream().limit(1).anyMatch(row -> !row.cell(0).matches("\\d*"))) {
            names.set(0, ROW_NAME);
        }
        keyIndex = names.indexOf(keyColumn);
        try {
            checkNames(keyColumn);
        } catch (IllegalArgumentException e) {
            throw BadInput.at(table.text().name(), header.row().line(), e.getMessage());
        }
        types = names.stream().map(name -> FieldType.of(schema, name)).toList();
        headings = header.names().stream().map(KnownFields::letters).collect(joining("\0", "", "\0"));
        numerals = new ColumnNumerals(table, types);
        DelimitedText text = table.text();
        cells = new FactCells(
                text.settings(),
                text.separator(),
                table.cells((row, column) -> types.get(column).isDate()));
    }

    void forEach(BiConsumer<TableRow, JsonObject> action) {
        TableRow last = table.forEach(row -> {
            JsonObject data = data(row);
            try {
                action.accept(row, data);
            } catch (IllegalArgumentException e) {
                throw new IllegalArgumentException(e.getMessage() + misfit(data), e);
            }
        });
        Totals.refuse(table, last, numerals::of);
    }

    /** The headings and the row's cells, free of what a schema decides and of how the file was saved. */
    String text(TableRow row) {
        return headings
                + String.join("\0", row.cells().subList(0, names.size()))
                        .replace("\r\n", "\n")
                        .replace('\r', '\n');
    }

    /** The key is the cell's text, whatever its field's type. */
    Optional<String> key(TableRow row) {
        if (keyIndex >= 0 && (row.cell(keyIndex).isEmpty() || isNaOfR(row, keyIndex))) {
            throw new IllegalArgumentException("the key column " + names.get(keyIndex) + " is empty");
        }
        return keyIndex < 0 ? Optional.empty() : Optional.of(row.cell(keyIndex));
    }

    private void checkNames(@Nullable String keyColumn) {
        Set<String> seen = new HashSet<>();
        boolean detected = table.text().settings().separator() == null;
        for (String name : names) {
            requireDecoded(name);
            if (!name.isEmpty() && !seen.add(name)) {
                throw new IllegalArgumentException("the header has " + name + " twice");
            } else if (detected && header.row().quoted().isEmpty() && (name.contains(";") || name.contains("\t"))) {
                throw new IllegalArgumentException("the heading " + BadInput.quote(name)
                        + " has another separator in it; say which one separates the cells with --separator");
            }
        }
        if (keyColumn != null && keyIndex < 0) {
            throw new IllegalArgumentException("there is no column " + keyColumn + " for --key-column in the header "
                    + BadInput.quote(String.join(",", names)));
        }
    }

    private JsonObject data(TableRow row) {
        JsonObject.Builder data = JsonObject.builder();
        for (int column = 0; column < names.size(); column++) {
            String name = names.get(column);
            String cell = requireDecoded(row.cell(column));
            FieldType type = types.get(column);
            if (name.isEmpty()) {
                if (!cell.isBlank() && !(column == 0 && cell.matches("\\d+"))) {
                    throw new IllegalArgumentException("column " + (column + 1) + " has " + BadInput.quote(cell)
                            + " in it, but no name in the header");
                }
            } else if (!isMissing(row, column)) {
                numerals.requireOneMark(cell, column);
                data.put(name, cells.read(cell, type, numerals.of(column)));
            } else if (type.allows("null")) {
                data.put(name, JsonNull.NULL);
            } else if (type.isRequired()) {
                throw new IllegalArgumentException(name + " is " + (cell.isBlank() ? "empty" : BadInput.quote(cell))
                        + ", but the input's schema requires a value");
            }
        }
        return data.build();
    }

    /** A schema's refusal does not show the value, so this adds the first that stayed text against its type. */
    private String misfit(JsonObject data) {
        return IntStream.range(0, names.size())
                .filter(column -> !types.get(column).allows("string") && data.text(names.get(column)) != null)
                .mapToObj(column -> "; " + names.get(column) + " is "
                        + BadInput.quote(data.path(names.get(column)).asString()))
                .findFirst()
                .orElse("");
    }

    private boolean isMissing(TableRow row, int column) {
        FieldType type = types.get(column);
        return isNaOfR(row, column)
                || ((type.isDate() || !type.allows("string"))
                        && Spellings.isMissing(row.cell(column).strip()));
    }

    /** R quotes its header and all text, so that NA without quotes is not the text "NA". */
    private boolean isNaOfR(TableRow row, int column) {
        return row.cell(column).equals("NA")
                && !row.quoted().get(column)
                && header.row().isAllQuoted();
    }

    private String requireDecoded(String cell) {
        if (cell.indexOf(DelimitedText.UNDECODED) >= 0) {
            throw new IllegalArgumentException(
                    BadInput.quote(cell.replace(DelimitedText.UNDECODED, '?')) + " is not "
                            + table.text().settings().encoding()
                            + " text, and a file does not say which other encoding it has."
                            + " Excel's plain CSV needs --encoding windows-1252 in Western Europe and the Americas; or save it as CSV UTF-8");
        }
        return cell;
    }
}
