package dev.bowline.config;

import java.util.Collection;
import java.util.Locale;
import java.util.Optional;
import org.apache.commons.text.similarity.DamerauLevenshteinDistance;

/** Finds the word that was probably meant. */
final class Spelling {
    private static final int LISTED_MAX = 12;
    private static final int QUOTED_MAX = 80;

    /** Counts the letters added, dropped, changed or swapped with a neighbour. */
    private static final DamerauLevenshteinDistance SLIPS = new DamerauLevenshteinDistance();

    private Spelling() {}

    /** The end of a message: the near miss if there is one, else the choices if they are few. */
    static String hint(String word, Collection<String> choices) {
        String suggestion = suggestion(word, choices);
        return suggestion.isEmpty() && !choices.isEmpty() && choices.size() <= LISTED_MAX
                ? "; expected " + (choices.size() == 1 ? "" : "one of ") + String.join(", ", choices)
                : suggestion;
    }

    /** The end of a message: the near miss, or nothing. */
    static String suggestion(String word, Collection<String> choices) {
        return nearest(word, choices)
                .map(meant -> "; did you mean " + quote(meant) + "?")
                .orElse("");
    }

    /** The closest choice within one slip, or two in a long word. Letter case and separators count for nothing. */
    static Optional<String> nearest(String word, Collection<String> choices) {
        String typed = fold(word);
        String nearest = null;
        int fewest = typed.length() < 7 ? 2 : 3;
        for (String choice : choices) {
            String meant = fold(choice);
            if (typed.length() <= QUOTED_MAX && Math.abs(typed.length() - meant.length()) < fewest) {
                int slips = SLIPS.apply(typed, meant);
                if (slips < fewest && slips < Math.max(typed.length(), meant.length())) {
                    nearest = choice;
                    fewest = slips;
                }
            }
        }
        return Optional.ofNullable(nearest);
    }

    /** The user's text for a message: in quotes, on one line, and cut short if it is long. */
    static String quote(String text) {
        String shown = text.codePointCount(0, text.length()) <= QUOTED_MAX
                ? text
                : text.substring(0, text.offsetByCodePoints(0, QUOTED_MAX)) + "...";
        return '"' + shown.replaceAll("\\p{Cc}", " ") + '"';
    }

    private static String fold(String word) {
        return word.toLowerCase(Locale.ROOT).replace("_", "").replace("-", "");
    }
}
