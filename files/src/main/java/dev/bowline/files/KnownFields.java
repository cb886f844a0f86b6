package dev.bowline.files;

import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The fields that a programme reads, by which {@code Order ID} in a header is known as {@code order_id}. */
final class KnownFields {
    private static final Pattern BETWEEN_WORDS = Pattern.compile("(?<=[\\p{L}\\d])[ _.-](?=\\p{L})");
    private static final Pattern R_TABLE = Pattern.compile("\"[^\"]*\"(\\n\"[^\"]*\")? \\S");

    private final Set<String> exact;
    private final Map<String, String> byLetters = new HashMap<>();

    KnownFields(List<String> names) {
        exact = Set.copyOf(names);
        names.forEach(name -> byLetters.putIfAbsent(letters(name), name));
    }

    boolean has(String heading) {
        return byLetters.containsKey(letters(heading));
    }

    /** The headings as the programme spells them. One is left as it is if another column has its field's name. */
    List<String> respell(List<String> headings) {
        Set<String> taken = new HashSet<>(headings);
        return headings.stream()
                .map(heading -> {
                    String field = byLetters.getOrDefault(letters(heading), heading);
                    return exact.contains(heading) || taken.contains(field) ? heading : field;
                })
                .toList();
    }

    /** Whether spaces separate the cells of a text that starts so. R quotes its header, and NumPy puts a hash first. */
    boolean areSpaced(String start) {
        List<String> lines = start.lines()
                .map(String::strip)
                .filter(line -> !line.isEmpty())
                .limit(DelimitedText.HEAD_ROWS)
                .toList();
        String first = lines.isEmpty() ? "" : lines.get(0);
        return R_TABLE.matcher(start).lookingAt()
                || (first.startsWith("# ") && start.lines().skip(1).limit(1).anyMatch(KnownFields::isNumbers))
                || (!has(first) && namesFields(first))
                || IntStream.range(1, lines.size())
                        .takeWhile(i -> !has(lines.get(i - 1)))
                        .anyMatch(i -> namesFields(lines.get(i - 1))
                                && isNumbers(lines.get(i))
                                && words(lines.get(i)).count()
                                        == words(lines.get(i - 1)).count());
    }

    private boolean namesFields(String line) {
        return words(line).filter(this::has).count() > 1;
    }

    private static Stream<String> words(String line) {
        return Arrays.stream(line.strip().split(" +", -1));
    }

    private static boolean isNumbers(String line) {
        return line.contains(" ") && words(line).anyMatch(Numerals::isNumeral);
    }

    /** What the spellings of one name have in common. */
    static String letters(String name) {
        return BETWEEN_WORDS.matcher(name).replaceAll("").toLowerCase(Locale.ROOT);
    }
}
