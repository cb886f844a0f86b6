package dev.bowline.files;

import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What a user says about a table that its file does not show. Null leaves a matter to the file.
 *
 * @param encoding of a file that has no byte order mark
 * @param headerLine the header's line, from 1; 0 if there is no header
 */
public record TableSettings(
        Charset encoding,
        @Nullable Character separator,
        @Nullable Character decimalMark,
        @Nullable Integer headerLine,
        @Nullable Boolean dayFirst) {
    public static final TableSettings NONE = from(name -> Optional.empty());

    /** Reads the settings by the names that users type. A value that is unfit is {@link BadInput}. */
    public static TableSettings from(Function<String, Optional<String>> given) {
        Map<String, Character> separators =
                Map.of("comma", ',', "semicolon", ';', "tab", '\t', "bar", '|', "space", ' ');
        Map<String, Character> marks = Map.of("point", '.', "comma", ',');
        Map<String, Boolean> orders = Map.of("dmy", true, "mdy", false);
        return new TableSettings(
                read(given, "encoding", "a name such as windows-1252", Charset::forName)
                        .orElse(StandardCharsets.UTF_8),
                read(given, "separator", "comma, semicolon, tab, bar or space", separators::get)
                        .orElse(null),
                read(given, "decimal", "point or comma", marks::get).orElse(null),
                read(
                                given,
                                "header-line",
                                "a line's number, or 0",
                                line -> line.matches("\\d{1,9}") ? Integer.valueOf(line) : null)
                        .orElse(null),
                read(given, "date-order", "dmy or mdy", orders::get).orElse(null));
    }

    private static <T> Optional<T> read(
            Function<String, Optional<String>> given,
            String name,
            String choices,
            Function<String, @Nullable T> reader) {
        return given.apply(name).map(text -> {
            try {
                return Optional.ofNullable(reader.apply(text)).orElseThrow(IllegalArgumentException::new);
            } catch (IllegalArgumentException e) {
                throw new BadInput("--" + name + " must be " + choices + ", but found " + BadInput.quote(text));
            }
        });
    }
}
