package dev.bowline.core.internal;

import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/** Finds what the knots, binds or slots of one programme were called in the one before. */
public final class Renames {
    private Renames() {}

    /**
     * The earlier name of each later one that has any. Both maps give each name's {@code was}, or else the name again. A name
     * that is in both stays as it is. The earlier programme's {@code was} is read backwards, so that a deploy can be undone.
     */
    public static Map<String, String> earlierNames(Map<String, String> earlier, Map<String, String> later) {
        Map<String, String> found = new LinkedHashMap<>();
        Set<String> gone = new HashSet<>(earlier.keySet());
        gone.removeAll(later.keySet());
        later.forEach((name, was) -> {
            if (earlier.containsKey(name)) {
                found.put(name, name);
            } else if (gone.remove(was)) {
                found.put(name, was);
            }
        });
        earlier.forEach((name, was) -> {
            if (gone.contains(name) && later.containsKey(was)) {
                found.putIfAbsent(was, name);
            }
        });
        return found;
    }
}
