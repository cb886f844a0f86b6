package dev.bowline.core.internal.expression;

import dev.bowline.core.internal.Regex;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What one evaluation may spend. Work is counted and never timed, and no count depends on a cache or on the heap's size, so a
 * replay fails exactly where the first run did. A change to any price is a change of the rules.
 */
final class Budget {
    /** A step is about the work of one operator on small values. */
    private static final long STEPS_MAX = 10_000_000;

    private static final int MEBIBYTES_MAX = 48;
    private static final int CHARACTERS_A_STEP = 16;

    /** The budget is spent. No operator absorbs this, as {@code ||} may an {@link EvaluationFailure}. */
    static final class Spent extends RuntimeException {
        private Spent(String message) {
            super(message, null, false, false);
        }
    }

    private long steps;
    private long bytes;
    private @Nullable Map<String, Regex> patterns;

    void spend(long more) {
        steps += more;
        if (steps > STEPS_MAX) {
            throw new Spent("it takes more than " + STEPS_MAX + " steps, which is the limit of one evaluation");
        }
    }

    /** The steps that were taken. One that passes the limit is priced, and never taken. */
    long steps() {
        return Math.min(steps, STEPS_MAX);
    }

    void read(long characters) {
        spend(characters / CHARACTERS_A_STEP);
    }

    /** Pays for a search that may compare the part at each place in the text. */
    void search(String text, String part) {
        read(text.length() + Math.max(0L, text.length() - part.length() + 1) * part.length() / 4);
    }

    /** Pays for heap that is about to be taken. */
    void allocate(long more) {
        bytes += more;
        if (bytes > (long) MEBIBYTES_MAX << 20) {
            throw new Spent(
                    "it builds more than " + MEBIBYTES_MAX + " MiB of values, which is the limit of one evaluation");
        }
    }

    void allocateText(long characters) {
        allocate(48 + 2 * characters);
        read(characters);
    }

    void allocateList(long items) {
        allocate(48 + Values.ITEM_BYTES * items);
        spend(items);
    }

    long allocated() {
        return bytes;
    }

    /** Gives back the heap that was paid for since {@link #allocated} said this. Nothing may still refer to it. */
    void releaseTo(long earlier) {
        bytes = earlier;
    }

    /** A pattern that came as data, compiled. An evaluation keeps the last few, and pays for the rest again. */
    Regex compile(String source) {
        if (patterns == null || patterns.size() > 32) {
            patterns = new HashMap<>();
        }
        Regex regex = patterns.get(source);
        if (regex == null) {
            spend(1000 + 200L * source.length());
            try {
                regex = Regex.of(source);
            } catch (IllegalArgumentException e) {
                spend(50_000);
                throw new EvaluationFailure("not a usable pattern: " + e.getMessage());
            }
            spend(10L * regex.size());
            patterns.put(source, regex);
        }
        return regex;
    }
}
