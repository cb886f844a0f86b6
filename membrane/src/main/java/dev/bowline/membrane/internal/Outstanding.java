package dev.bowline.membrane.internal;

import static java.util.Objects.requireNonNull;

import dev.bowline.core.internal.log.OpenRequest;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Counts the answers that are due on each key, and tells those who wait for quiescence when none is. */
final class Outstanding {

    private final Map<@Nullable String, Integer> counts = new HashMap<>();

    /** The reasons, by key and then by the offset of their request. */
    private final Map<@Nullable String, Map<Long, String>> defects = new HashMap<>();

    private final List<QuiescenceWaiter> forMachine = new ArrayList<>();
    private final Map<@Nullable String, List<QuiescenceWaiter>> forKeys = new HashMap<>();

    /** Awaited keys that may have fallen quiet since the last {@link #release}. */
    private final Set<@Nullable String> candidates = new HashSet<>();

    void add(@Nullable String key) {
        counts.merge(key, 1, Integer::sum);
    }

    void remove(@Nullable String key) {
        if (counts.computeIfPresent(key, (unused, count) -> count == 1 ? null : count - 1) == null
                && forKeys.containsKey(key)) {
            candidates.add(key);
        }
    }

    void addDefect(OpenRequest request, String reason) {
        defects.computeIfAbsent(request.key(), key -> new TreeMap<>())
                .put(request.offset(), "request " + request.uid() + " on key " + request.key() + ": " + reason);
    }

    void removeDefect(OpenRequest request) {
        defects.computeIfPresent(
                request.key(),
                (key, reasons) -> reasons.remove(request.offset()) != null && reasons.isEmpty() ? null : reasons);
    }

    void await(QuiescenceWaiter waiter) {
        if (waiter.key() == null) {
            forMachine.add(waiter);
        } else {
            forKeys.computeIfAbsent(waiter.key(), unused -> new ArrayList<>()).add(waiter);
            candidates.add(waiter.key());
        }
    }

    /** Call after a whole commit: an answer and the request that it leads to come in the same one. */
    void release() {
        for (String key : candidates) {
            if (!counts.containsKey(key)) {
                requireNonNull(forKeys.remove(key)).forEach(this::answer);
            }
        }
        candidates.clear();
        if (counts.isEmpty()) {
            forMachine.forEach(this::answer);
            forMachine.clear();
        }
    }

    private void answer(QuiescenceWaiter waiter) {
        Map<Long, String> reasons = new TreeMap<>();
        if (waiter.key() == null) {
            defects.values().forEach(reasons::putAll);
        } else {
            reasons.putAll(defects.getOrDefault(waiter.key(), Map.of()));
        }
        waiter.reply().accept(List.copyOf(reasons.values()));
    }
}
