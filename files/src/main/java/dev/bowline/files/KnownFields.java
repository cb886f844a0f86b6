package dev.bowline.files;

import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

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
        String line = start.strip().lines().findFirst().orElse("");
        return R_TABLE.matcher(start).lookingAt()
                || (line.startsWith("# ") && start.lines().skip(1).limit(1).anyMatch(KnownFields::isNumbers))
                || (!has(line)
                        && Arrays.stream(line.split(" ", -1)).filter(this::has).count() > 1);
    }

    private static boolean isNumbers(String line) {
        return line.contains(" ") && Arrays.stream(line.strip().split(" +", -1)).anyMatch(Numerals::isNumeral);
    }

    private static String letters(String name) {
        return BETWEEN_WORDS.matcher(name).replaceAll("").toLowerCase(Locale.ROOT);
    }
}
