package dev.bowline.files;

import com.univocity.parsers.csv.CsvFormatDetector;
import com.univocity.parsers.csv.CsvParserSettings;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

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

    /** {@code spaced} is asked about the rows below titles, if only those have a separator in them. */
    static Optional<Character> detect(String sample, Predicate<String> spaced) {
        // The library misses a quote that opens a line, and takes an apostrophe for one, so it is shown neither.
        char[] text = (sample.replaceAll("\"[^\"]*\"|['\"]", "a") + "\n ").toCharArray();
        SeparatorDetector detector = new SeparatorDetector();
        detector.execute(text, text.length - 1);
        return detector.found.map(
                found -> belowTitles(sample, found).filter(spaced).isPresent() ? ' ' : found);
    }

    /** The lines below the last that has the symbol, if spaces part numbers in them and it parts none above. */
    private static Optional<String> belowTitles(String sample, char symbol) {
        List<String> lines =
                sample.lines().filter(line -> !line.isBlank()).limit(ROWS).toList();
        int first = lines.size();
        while (first > 0 && lines.get(first - 1).indexOf(symbol) < 0) {
            first--;
        }
        List<String> below = lines.subList(first, lines.size());
        boolean titles = lines.subList(0, first).stream()
                .allMatch(line -> line.startsWith("# ") || numbers(line, Pattern.quote(String.valueOf(symbol))) < 2);
        boolean table = below.stream()
                .anyMatch(line -> !line.startsWith("#") && line.strip().contains(" ") && numbers(line, " +") > 0);
        boolean footer = below.size() == 1 && first > 1 && numbers(below.get(0), " +") < 2;
        return titles && table && !footer ? Optional.of(String.join("\n", below)) : Optional.empty();
    }

    private static long numbers(String line, String separator) {
        return Stream.of(line.split(separator, -1))
                .map(String::strip)
                .filter(Numerals::isNumeral)
                .count();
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
