package dev.bowline.files;

import com.univocity.parsers.csv.CsvFormatDetector;
import com.univocity.parsers.csv.CsvParserSettings;
import java.util.Map;
import java.util.Optional;

/**
 * The library's detector, which finds the symbols that most rows share. Left to itself it would take the commonest of
 * them, and so split {@code 1,5;2,5} at its commas. Here the comma comes last.
 */
final class SeparatorDetector extends CsvFormatDetector {
    private static final String PREFERRED = "\t;|,";
    private static final int ROWS = 20;

    private Optional<Character> found = Optional.empty();

    private SeparatorDetector() {
        super(ROWS, new CsvParserSettings(), -1);
    }

    static Optional<Character> detect(String sample) {
        // The library misses a quote that opens a line, and takes an apostrophe for one, so it is shown neither.
        char[] text = (sample.replaceAll("\"[^\"]*\"|['\"]", "a") + "\n ").toCharArray();
        SeparatorDetector detector = new SeparatorDetector();
        detector.execute(text, text.length - 1);
        return detector.found;
    }

    @Override
    protected boolean isSymbol(char symbol) {
        return PREFERRED.indexOf(symbol) >= 0;
    }

    @Override
    protected char pickDelimiter(Map<Character, Integer> shared, Map<Character, Integer> all) {
        found = PREFERRED
                .chars()
                .mapToObj(c -> (char) c)
                .filter((shared.isEmpty() ? all : shared)::containsKey)
                .findFirst();
        return found.orElse(',');
    }

    @Override
    protected void apply(char separator, char quote, char quoteEscape) {}
}
