package dev.bowline.core.internal.processor;

import static java.util.Objects.requireNonNullElse;

import dev.bowline.core.DefinitionId;
import dev.bowline.core.internal.Row;
import dev.bowline.core.internal.Rows;
import dev.bowline.core.internal.StateSize;
import dev.bowline.core.internal.waiting.Wait;
import dev.bowline.core.internal.waiting.WaitIndex;
import dev.bowline.core.json.Json;
import dev.bowline.core.reading.Waiting;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** One knot's clews or one bind's barriers, by key. It keeps them listed in the {@link WaitIndex}. */
final class Holdings<V> {
    /** A wait, and its places here and in the index. */
    private static final int WAIT_BYTES = 104;

    private final WaitIndex index;
    private final Waiting.Kind kind;
    private final DefinitionId owner;
    private final ToLongFunction<V> footprint;
    private final Map<@Nullable String, Wait<V>> byKey = new HashMap<>();

    Holdings(WaitIndex index, Waiting.Kind kind, DefinitionId owner, ToLongFunction<V> footprint) {
        this.index = index;
        this.kind = kind;
        this.owner = owner;
        this.footprint = footprint;
    }

    @Nullable
    Wait<V> get(@Nullable String key) {
        return byKey.get(key);
    }

    /** Where the key's holding began to gather, or {@code otherwise} if it has none. */
    long since(@Nullable String key, long otherwise) {
        Wait<V> held = byKey.get(key);
        return held == null ? otherwise : held.offset();
    }

    /** Holds this value. It stays as old as it was, unless it starts afresh or wakes from a rest. */
    void put(@Nullable String key, V value, long since, Wait.Rest rest, Instant time) {
        Wait<V> held = byKey.get(key);
        if (held != null && held.offset() == since && held.rest() == rest) {
            index.stateSize().add(footprint.applyAsLong(value) - footprint.applyAsLong(held.value()));
            held.update(value);
            return;
        } else if (held != null) {
            end(held);
        }
        keep(index.begin(kind, owner, held == null ? key : held.key(), since, time, rest, value));
    }

    private void keep(Wait<V> held) {
        byKey.put(held.key(), held);
        index.stateSize().add(footprintOf(held));
    }

    private void end(Wait<V> held) {
        index.stateSize().add(-footprintOf(held));
        index.end(kind, held);
    }

    long footprintOn(@Nullable String key) {
        Wait<V> held = byKey.get(key);
        return held == null ? 0 : footprintOf(held);
    }

    private long footprintOf(Wait<V> held) {
        return WAIT_BYTES + StateSize.of(held.key()) + footprint.applyAsLong(held.value());
    }

    void remove(@Nullable String key) {
        Wait<V> held = byKey.remove(key);
        if (held != null) {
            end(held);
        }
    }

    void clear() {
        byKey.values().forEach(this::end);
        byKey.clear();
    }

    /** Takes all that another holds, as it is. */
    void takeFrom(Holdings<V> other) {
        index.pass(kind, other.byKey.values(), other.owner, owner);
        for (Wait<V> held : other.byKey.values()) {
            index.stateSize().add(-other.footprintOf(held));
            keep(held);
        }
        other.byKey.clear();
    }

    Collection<Wait<V>> all() {
        return byKey.values();
    }

    /** A copy, in an order that is the same after a snapshot. */
    List<Wait<V>> oldestFirst() {
        return oldestFirst(value -> true);
    }

    List<Wait<V>> oldestFirst(Predicate<V> wanted) {
        return all().stream()
                .filter(held -> wanted.test(held.value()))
                .sorted(Comparator.<Wait<V>>comparingLong(Wait::offset)
                        .thenComparing(held -> requireNonNullElse(held.key(), "")))
                .toList();
    }

    Rows cut(Function<V, Json> save) {
        return Wait.cut("held", byKey.values(), save);
    }

    void restore(Row row, Function<Json, V> load) {
        keep(index.restore(kind, owner, row, load.apply(row.get(1))));
    }
}
