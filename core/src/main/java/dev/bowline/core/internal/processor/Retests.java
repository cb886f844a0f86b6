package dev.bowline.core.internal.processor;

import static java.util.Objects.requireNonNullElse;

import dev.bowline.core.DefinitionId;
import dev.bowline.core.Emission;
import dev.bowline.core.internal.FactTypes;
import dev.bowline.core.internal.Row;
import dev.bowline.core.internal.Rows;
import dev.bowline.core.internal.StateSize;
import dev.bowline.core.internal.log.Timers;
import dev.bowline.core.json.JsonObject;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The clews that a load has left to be tested. Each gets a wave of its own, which a {@code sys.retest} begins. */
public final class Retests {
    /** The field that says that the clew is past its deadline, and so must expire and not be announced. */
    static final String OVERDUE = "overdue";

    private static final int KEY_BYTES = 48;

    /** By knot id, the oldest clew first. */
    private final TreeMap<String, Set<@Nullable String>> keys = new TreeMap<>();

    private final StateSize size;

    private final Topology machineWide;

    Retests(Topology machineWide, StateSize size) {
        this.machineWide = machineWide;
        this.size = size;
    }

    public boolean isEmpty() {
        return keys.isEmpty();
    }

    /** How many are left on one key, or with null on all. */
    public int countOn(@Nullable String key) {
        return keys.values().stream()
                .mapToInt(left -> key == null ? left.size() : left.contains(key) ? 1 : 0)
                .sum();
    }

    /** What begins the next, at this time. There must be one. */
    public Emission next(Timers timers, Instant now) {
        String key = keys.firstEntry().getValue().iterator().next();
        JsonObject data = JsonObject.of("knotId", keys.firstKey());
        boolean isOverdue = machineWide.knots.get(DefinitionId.knot(keys.firstKey())) instanceof KnotCell<?> cell
                && cell.isOverdue(key, timers, now);
        return Emission.fact(key, FactTypes.RETEST, isOverdue ? data.with(OVERDUE, true) : data);
    }

    void add(String knotId, @Nullable String key) {
        size.add(keys.computeIfAbsent(knotId, unused -> new LinkedHashSet<>()).add(key) ? KEY_BYTES : 0);
    }

    void remove(String knotId, @Nullable String key) {
        keys.computeIfPresent(knotId, (unused, left) -> {
            size.add(left.remove(key) ? -KEY_BYTES : 0);
            return left.isEmpty() ? null : left;
        });
    }

    /** Takes all of a knot's away, and gives them. */
    Set<@Nullable String> removeAll(String knotId) {
        Set<@Nullable String> removed =
                requireNonNullElse(keys.remove(knotId), Collections.<@Nullable String>emptySet());
        size.add((long) -KEY_BYTES * removed.size());
        return removed;
    }

    void forget(@Nullable String key) {
        List.copyOf(keys.keySet()).forEach(knotId -> remove(knotId, key));
    }

    Rows cut() {
        return Rows.concat(keys.entrySet().stream()
                .map(knot -> Map.entry(knot.getKey(), new ArrayList<>(knot.getValue())))
                .<Rows>map(knot ->
                        sink -> knot.getValue().forEach(key -> sink.accept(Row.of("retest", knot.getKey(), key))))
                .toList());
    }

    void restore(Row row) {
        add(row.text(1), row.textOrNull(2));
    }
}
