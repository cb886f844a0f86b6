package dev.bowline.files;

import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** How Excel, R, pandas and NumPy spell truth, and the lack of a value. */
final class Spellings {
    private static final Set<String> TRUE = Set.of("true", "True", "TRUE", "WAHR");
    private static final Set<String> FALSE = Set.of("false", "False", "FALSE", "FALSCH");
    private static final Set<String> MISSING =
            Set.of("", "NA", "<NA>", "N/A", "n/a", "#N/A", "#NV", "NaN", "nan", "None", "null", "NULL");
    private static final Pattern JSON_NUMBER = Pattern.compile("-?(0|[1-9]\\d*)(\\.\\d+)?([eE][+-]?\\d{1,3})?");

    private Spellings() {}

    static Optional<Boolean> truth(String cell) {
        return TRUE.contains(cell) || FALSE.contains(cell) ? Optional.of(TRUE.contains(cell)) : Optional.empty();
    }

    /** Whether it stands for no value, where a number or boolean belongs. */
    static boolean isMissing(String cell) {
        return MISSING.contains(cell);
    }

    static boolean isJsonNumber(String cell) {
        return JSON_NUMBER.matcher(cell).matches();
    }
}
