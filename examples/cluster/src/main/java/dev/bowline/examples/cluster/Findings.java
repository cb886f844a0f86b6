package dev.bowline.examples.cluster;

import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;

/** Prints what a trial finds, and remembers whether any of it was wrong. */
final class Findings {
    private static final int EXAMPLES_MAX = 3;

    private boolean sound = true;

    static String seconds(long millis) {
        return String.format(Locale.ROOT, "%.1f s", millis / 1000.0);
    }

    void print(String topic, String text) {
        System.out.printf("%-11s%s%n", topic, text);
    }

    void require(boolean holds, String otherwise) {
        if (!holds) {
            sound = false;
            print("WRONG", otherwise);
        }
    }

    /** Requires this of them all, and says of how many it holds. */
    <T> void requireOfAll(String topic, Collection<T> all, String claim, Predicate<T> test) {
        List<T> wrong = all.stream().filter(test.negate()).toList();
        print(topic, (all.size() - wrong.size()) + " of " + all.size() + " " + claim);
        wrong.stream().limit(EXAMPLES_MAX).forEach(example -> require(false, "not " + example));
    }

    boolean isSound() {
        return sound;
    }
}
