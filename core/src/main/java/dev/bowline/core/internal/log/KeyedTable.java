package dev.bowline.core.internal.log;

import dev.bowline.core.internal.StateSize;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** Values by key and then by name, so that one key's are found without a look at any other's. It counts their heap. */
final class KeyedTable<N, V> {
    /** Most keys have one value, which is kept in a map that is small and immutable. */
    private final Map<@Nullable String, Map<N, V>> byKey = new HashMap<>();

    private final StateSize stateSize;
    private final ToLongFunction<V> footprint;
    private int size;

    /** The values of a key that has had more than one. */
    private static final class Several<N, V> extends LinkedHashMap<N, V> {
        long bytes;
    }

    /** A value's footprint must not change while it is here. */
    KeyedTable(StateSize stateSize, ToLongFunction<V> footprint) {
        this.stateSize = stateSize;
        this.footprint = footprint;
    }

    @Nullable
    V get(@Nullable String key, N name) {
        Map<N, V> named = byKey.get(key);
        return named == null ? null : named.get(name);
    }

    /** Adds a value under a name that the key does not have. */
    void add(@Nullable String key, N name, V value) {
        long bytes = footprint.applyAsLong(value);
        Map<N, V> named = byKey.putIfAbsent(key, Map.of(name, value));
        if (named instanceof Several<N, V> several) {
            several.put(name, value);
            several.bytes += bytes;
        } else if (named != null) {
            Several<N, V> several = new Several<>();
            several.bytes = footprintOn(key) + bytes;
            several.putAll(named);
            several.put(name, value);
            byKey.put(key, several);
        }
        stateSize.add(bytes);
        size++;
    }

    @Nullable
    V remove(@Nullable String key, N name) {
        Map<N, V> named = byKey.get(key);
        V value = named == null ? null : named.get(name);
        if (named != null && value != null) {
            long bytes = footprint.applyAsLong(value);
            stateSize.add(-bytes);
            size--;
            if (named instanceof Several<N, V> several && several.size() > 1) {
                several.remove(name);
                several.bytes -= bytes;
            } else {
                byKey.remove(key);
            }
        }
        return value;
    }

    long footprintOn(@Nullable String key) {
        Map<N, V> named = byKey.getOrDefault(key, Map.of());
        return named instanceof Several<N, V> several
                ? several.bytes
                : named.values().stream().mapToLong(footprint).sum();
    }

    /** A copy of the key's values. */
    List<V> on(@Nullable String key) {
        return List.copyOf(byKey.getOrDefault(key, Map.of()).values());
    }

    /** A copy of all values. Each key's are in the order that they were added. */
    List<V> all() {
        List<V> all = new ArrayList<>(size);
        byKey.values().forEach(named -> all.addAll(named.values()));
        return all;
    }

    /** A copy of all values, in this order. */
    List<V> sorted(Comparator<? super V> order) {
        List<V> all = all();
        all.sort(order);
        return all;
    }

    int size() {
        return size;
    }
}
