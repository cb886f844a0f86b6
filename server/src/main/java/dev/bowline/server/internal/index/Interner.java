package dev.bowline.server.internal.index;

import java.util.HashMap;
import java.util.Map;

/** Lets equal values share one instance. It forgets them all when it is full. */
final class Interner<T> {
    private static final int VALUES_MAX = 1 << 16;

    private final Map<T, T> values = new HashMap<>();

    T of(T value) {
        if (values.size() == VALUES_MAX) {
            values.clear();
        }
        return values.computeIfAbsent(value, first -> first);
    }
}
