package dev.bowline.core.internal.waiting;

import static java.util.Objects.requireNonNull;

import dev.bowline.core.DefinitionId;
import dev.bowline.core.internal.Row;
import dev.bowline.core.internal.StateSize;
import dev.bowline.core.reading.Waiting;
import java.time.Instant;
import java.util.Collection;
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

    /** The waits of one kind: all of them, and again those of each owner that has any. */
    private record Queues(WaitQueue all, Map<DefinitionId, WaitQueue> byOwner) {}

    /** The next wait of a queue that is being read. */
    private record Front(Listed listed, WaitQueue queue) {}

    private final Map<Waiting.Kind, Queues> queues = new EnumMap<>(Waiting.Kind.class);
    private final StateSize stateSize = new StateSize();
    private long nextOrder;

    /** Where all that shares this index counts its heap. */
    public StateSize stateSize() {
        return stateSize;
    }

    /** Begins a wait. One that rests is not listed. */
    public <V> Wait<V> begin(
            Waiting.Kind kind,
            DefinitionId owner,
            @Nullable String key,
            long offset,
            Instant time,
            Wait.Rest rest,
            V value) {
        return list(
                kind,
                new Wait<>(
                        owner,
                        key,
                        offset,
                        time.toEpochMilli(),
                        rest == Wait.Rest.NONE ? nextOrder++ : rest.order,
                        value));
    }

    /** Takes back a row of {@link Wait#cut}, whose value is its cell 1. Call {@link #restored} after the last. */
    public <V> Wait<V> restore(Waiting.Kind kind, DefinitionId owner, Row row, V value) {
        return list(kind, new Wait<>(owner, row.textOrNull(2), row.number(3), row.number(4), row.number(5), value));
    }

    public void restored(long order) {
        nextOrder = order;
        for (Queues kind : queues.values()) {
            kind.all().sort();
            kind.byOwner().values().forEach(WaitQueue::sort);
        }
    }

    public long nextOrder() {
        return nextOrder;
    }

    private <V> Wait<V> list(Waiting.Kind kind, Wait<V> wait) {
        if (!wait.rests()) {
            Queues ofKind = queuesOf(kind);
            ofKind.all().add(wait);
            ofKind.byOwner()
                    .computeIfAbsent(wait.owner(), owner -> new WaitQueue())
                    .add(wait);
        }
        return wait;
    }

    public void end(Waiting.Kind kind, Wait<?> wait) {
        wait.end();
        if (!wait.rests()) {
            Queues ofKind = queuesOf(kind);
            WaitQueue owners = requireNonNull(ofKind.byOwner().get(wait.owner()));
            ofKind.all().ended();
            owners.ended();
            if (owners.size() == 0) {
                ofKind.byOwner().remove(wait.owner());
            }
        }
    }

    /** Gives waits of one owner to another. They stay as old as they are. */
    public void pass(Waiting.Kind kind, Collection<? extends Wait<?>> passed, DefinitionId from, DefinitionId to) {
        Map<DefinitionId, WaitQueue> byOwner = queuesOf(kind).byOwner();
        passed.forEach(wait -> wait.passTo(to));
        Stream.of(from, to)
                .flatMap(owner -> Stream.ofNullable(byOwner.remove(owner)))
                .flatMap(WaitQueue::stream)
                .sorted(Comparator.comparingLong(Wait::order))
                .toList()
                .forEach(wait -> byOwner.computeIfAbsent(wait.owner(), owner -> new WaitQueue())
                        .add(wait));
    }

    private Queues queuesOf(Waiting.Kind kind) {
        return queues.computeIfAbsent(kind, unused -> new Queues(new WaitQueue(), new HashMap<>()));
    }

    public int count(Waiting.Kind kind) {
        return queuesOf(kind).all().size();
    }

    public int count(Waiting.Kind kind, DefinitionId owner) {
        WaitQueue queue = queuesOf(kind).byOwner().get(owner);
        return queue == null ? 0 : queue.size();
    }

    /** Those after this place in the order, oldest first and lazily; of one kind and one knot or bind, unless null. */
    public Stream<Listed> oldestFirst(Waiting.@Nullable Kind kind, @Nullable String id, long after) {
        PriorityQueue<Front> fronts = new PriorityQueue<>(
                Comparator.comparingLong(front -> front.listed().item().order()));
        for (Waiting.Kind next : kind == null ? List.of(Waiting.Kind.values()) : List.of(kind)) {
            Queues ofKind = queuesOf(next);
            if (id == null) {
                offer(fronts, next, ofKind.all(), after);
            } else {
                offer(fronts, next, ofKind.byOwner().get(DefinitionId.knot(id)), after);
                offer(fronts, next, ofKind.byOwner().get(DefinitionId.bind(id)), after);
            }
        }
        return Stream.iterate(fronts.poll(), Objects::nonNull, last -> {
                    offer(
                            fronts,
                            last.listed().kind(),
                            last.queue(),
                            last.listed().item().order());
                    return fronts.poll();
                })
                .map(Front::listed);
    }

    private static void offer(PriorityQueue<Front> fronts, Waiting.Kind kind, @Nullable WaitQueue queue, long after) {
        Wait<?> next = queue == null ? null : queue.after(after);
        if (queue != null && next != null) {
            fronts.add(new Front(new Listed(kind, next), queue));
        }
    }
}
