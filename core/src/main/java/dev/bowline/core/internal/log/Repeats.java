package dev.bowline.core.internal.log;

import java.util.HashMap;
import java.util.Map;

/** Lets state that is read from a snapshot or journal share its equal parts again, so that it takes no more heap than it did. */
final class Repeats {
    private static final int KEPT_MAX = 1000;

    private final Map<Object, Object> recent = new HashMap<>();

    /** The value, or an equal one that was given before. */
    @SuppressWarnings("unchecked")
    <T> T once(T value) {
        if (recent.size() == KEPT_MAX) {
            recent.clear();
        }
        return (T) recent.computeIfAbsent(value, first -> first);
    }
}
