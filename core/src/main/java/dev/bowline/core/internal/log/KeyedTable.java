package dev.bowline.core.internal.log;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Values by key and then by name, so that one key's are found without a look at any other's. */
final class KeyedTable<N, V> {
    /** Most keys have one value, which is kept in a map that is small and immutable. */
    private final Map<@Nullable String, Map<N, V>> byKey = new HashMap<>();

    private int size;

    @Nullable
    V get(@Nullable String key, N name) {
        Map<N, V> named = byKey.get(key);
        return named == null ? null : named.get(name);
    }

    /** Adds a value under a name that the key does not have. */
    void add(@Nullable String key, N name, V value) {
        byKey.merge(key, Map.of(name, value), (named, one) -> {
            Map<N, V> more = named instanceof LinkedHashMap ? named : new LinkedHashMap<>(named);
            more.putAll(one);
            return more;
        });
        size++;
    }

    @Nullable
    V remove(@Nullable String key, N name) {
        Map<N, V> named = byKey.get(key);
        V value = named == null ? null : named.get(name);
        if (named != null && value != null) {
            size--;
            if (named.size() == 1) {
                byKey.remove(key);
            } else {
                named.remove(name);
            }
        }
        return value;
    }

    int countOn(@Nullable String key) {
        return byKey.getOrDefault(key, Map.of()).size();
    }

    /** The first of the key's values, if it has any. */
    Optional<V> firstOn(@Nullable String key) {
        return byKey.getOrDefault(key, Map.of()).values().stream().findFirst();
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
