package dev.bowline.core.internal.waiting;

import static java.util.Objects.requireNonNull;

import dev.bowline.core.DefinitionId;
import dev.bowline.core.internal.Row;
import dev.bowline.core.reading.Waiting;
import java.time.Instant;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** All the waits of one log, by kind and owner. Not thread-safe. */
public final class WaitIndex {
    /** A wait, and what kind it is. */
    public record Listed(Waiting.Kind kind, Wait<?> item) {}

    private final Map<Waiting.Kind, Map<DefinitionId, WaitQueue>> queues = new EnumMap<>(Waiting.Kind.class);
    private long nextOrder;

    /** Begins a wait. One that {@code rests} is not listed. */
    public <V> Wait<V> begin(
            Waiting.Kind kind,
            DefinitionId owner,
            @Nullable String key,
            long offset,
            Instant time,
            boolean rests,
            V value) {
        return list(kind, new Wait<>(owner, key, offset, time.toEpochMilli(), rests ? Wait.RESTS : nextOrder++, value));
    }

    /** Takes back a row of {@link Wait#cut}, whose value is its cell 1. Call {@link #restored} after the last. */
    public <V> Wait<V> restore(Waiting.Kind kind, DefinitionId owner, Row row, V value) {
        return list(kind, new Wait<>(owner, row.textOrNull(2), row.number(3), row.number(4), row.number(5), value));
    }

    public void restored(long order) {
        nextOrder = order;
        queues.values().forEach(byOwner -> byOwner.values().forEach(WaitQueue::sort));
    }

    public long nextOrder() {
        return nextOrder;
    }

    private <V> Wait<V> list(Waiting.Kind kind, Wait<V> wait) {
        if (!wait.rests()) {
            queuesOf(kind)
                    .computeIfAbsent(wait.owner(), owner -> new WaitQueue())
                    .add(wait);
        }
        return wait;
    }

    public void end(Waiting.Kind kind, Wait<?> wait) {
        wait.end();
        if (!wait.rests()) {
            WaitQueue queue = requireNonNull(queuesOf(kind).get(wait.owner()));
            queue.ended();
            if (queue.size() == 0) {
                queuesOf(kind).remove(wait.owner());
            }
        }
    }

    private Map<DefinitionId, WaitQueue> queuesOf(Waiting.Kind kind) {
        return queues.computeIfAbsent(kind, unused -> new HashMap<>());
    }

    public int count(Waiting.Kind kind, DefinitionId owner) {
        WaitQueue queue = queuesOf(kind).get(owner);
        return queue == null ? 0 : queue.size();
    }

    /** Those after this place in the order, oldest first and lazily; of one kind and one knot or bind, unless null. */
    public Stream<Listed> oldestFirst(Waiting.@Nullable Kind kind, @Nullable String id, long after) {
        PriorityQueue<Listed> fronts = new PriorityQueue<>(
                Comparator.comparingLong(front -> front.item().order()));
        for (Waiting.Kind next : kind == null ? List.of(Waiting.Kind.values()) : List.of(kind)) {
            (id == null ? queuesOf(next).keySet() : List.of(DefinitionId.knot(id), DefinitionId.bind(id)))
                    .forEach(owner -> offer(fronts, next, owner, after));
        }
        return Stream.iterate(fronts.poll(), Objects::nonNull, last -> {
            offer(fronts, last.kind(), last.item().owner(), last.item().order());
            return fronts.poll();
        });
    }

    private void offer(PriorityQueue<Listed> fronts, Waiting.Kind kind, DefinitionId owner, long after) {
        WaitQueue queue = queuesOf(kind).get(owner);
        Wait<?> next = queue == null ? null : queue.after(after);
        if (next != null) {
            fronts.add(new Listed(kind, next));
        }
    }
}
