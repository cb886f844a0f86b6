package dev.bowline.files;

import dev.bowline.config.Programme;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonNull;
import dev.bowline.core.json.JsonNumber;
import java.math.BigDecimal;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** Turns text into the value of a fact's field: by the field's type if it has one, and else by the text's form. */
public final class FactCells {
    private static final Pattern WITH_COMMAS =
            Pattern.compile("-?(?=.*,)(0|[1-9][\\d.,\u00a0\u202f]*)[.,]\\d+([eE][+-]?\\d{1,3})?");
    private static final Map<String, Boolean> ANSWERS = Map.of(
            "true", true, "wahr", true, "yes", true, "1", true, "false", false, "falsch", false, "no", false, "0",
            false);

    private final Dates dates;

    /** A comma in a number is rare where commas separate, and is then believed only of a field that must be a number. */
    private final boolean commasInNumbers;

    FactCells(TableSettings settings, char separator, Convention.Cells days) {
        dates = new Dates(settings, days);
        commasInNumbers = allowsCommas(settings, separator);
    }

    /** The value of {@code --input NAME=VALUE}. If it is ambiguous, that is an {@link IllegalArgumentException}. */
    public static Json value(String text, Programme.Input input, TableSettings settings) {
        return new FactCells(settings, ',', Convention.Cells.NONE)
                .read(
                        text,
                        FieldType.of(input.schema().orElse(JsonNull.NULL), input.field()),
                        new Numerals(settings, ',', Convention.Cells.NONE));
    }

    static boolean allowsCommas(TableSettings settings, char separator) {
        return separator != ',' || settings.decimalMark() != null;
    }

    /** Whether the cell is to be tried as a number. Where text will do, {@code 007} and {@code +49} are text. */
    static boolean isForNumber(String cell, FieldType type, boolean commasInNumbers) {
        return type.allows("number")
                && (!type.allows("string")
                        || Spellings.isJsonNumber(cell)
                        || (commasInNumbers
                                && cell.length() <= JsonNumber.DIGITS_MAX
                                && WITH_COMMAS.matcher(cell).matches()));
    }

    /** A cell that is not of its field's type stays text, for the schema to refuse. */
    Json read(String cell, FieldType type, Numerals numerals) {
        String number = isForNumber(cell, type, commasInNumbers) ? numerals.read(cell.strip()) : null;
        if (number != null) {
            return Spellings.isJsonNumber(number) ? Json.parse(number) : JsonNumber.of(new BigDecimal(number));
        }
        Optional<Boolean> truth = type.allows("string")
                ? Spellings.truth(cell)
                : Optional.ofNullable(ANSWERS.get(cell.strip().toLowerCase(Locale.ROOT)));
        if (truth.isPresent() && type.allows("boolean")) {
            return Json.of(truth.get());
        }
        return Json.of(type.isDate() ? dates.read(cell, type) : cell);
    }
}
