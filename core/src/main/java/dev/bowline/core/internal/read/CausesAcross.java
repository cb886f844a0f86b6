package dev.bowline.core.internal.read;

import static java.util.Objects.requireNonNull;

import dev.bowline.core.HeapShare;
import dev.bowline.core.TrimmedException;
import dev.bowline.core.internal.log.Arrived;
import dev.bowline.core.reading.CauseFinder;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Follows a chain of causes from each {@code sys.arrived} into the partition that forwarded the fact. */
public final class CausesAcross {
    /** The logs of one machine. */
    public interface Partitions {
        /** As {@link Causes#chain}, within one of them. */
        List<CauseFinder.Step> chain(int partition, long offset, int stepsMax);
    }

    private record Place(int partition, long offset) {}

    /** What has been found and not yet put in order, by partition and offset. */
    private final Map<Integer, TreeMap<Long, CauseFinder.Step>> found = new LinkedHashMap<>();

    /** The sources that a trim has removed. */
    private final Map<Place, CauseFinder.Cut> removed = new HashMap<>();

    private CausesAcross() {}

    /**
     * The tuple and all that led to it, each after its causes. With a {@code stepsMax}, those that are fewest crossings away are
     * kept.
     *
     * @param logIds names each partition
     */
    public static List<CauseFinder.Step> chain(
            int partition, long offset, int stepsMax, Partitions partitions, IntFunction<String> logIds) {
        CausesAcross across = new CausesAcross();
        long bytesLeft = stepsMax == Integer.MAX_VALUE ? Long.MAX_VALUE : HeapShare.READING.bytes() / 2;
        Deque<Place> due = new ArrayDeque<>(List.of(new Place(partition, offset)));
        for (int steps = 0; !due.isEmpty() && steps < stepsMax && bytesLeft > 0; ) {
            Place place = due.remove();
            String log = logIds.apply(place.partition());
            List<CauseFinder.Step> chain = List.of();
            try {
                if (!across.has(place)) {
                    int stepsLeft = stepsMax == Integer.MAX_VALUE ? stepsMax : stepsMax - steps;
                    chain = partitions.chain(place.partition(), place.offset(), stepsLeft);
                }
            } catch (TrimmedException e) {
                if (steps == 0) {
                    throw e;
                }
                across.removed.put(place, new CauseFinder.Cut(log, place.offset(), e.firstOffset()));
            }
            for (int i = chain.size() - 1; i >= 0; i--) {
                CauseFinder.Step step = chain.get(i);
                CauseFinder.Place source = sourceOf(step)
                        .map(from -> new CauseFinder.Place(logIds.apply(from.partition()), from.offset()))
                        .orElse(null);
                CauseFinder.Cut cut = step.cut() == null
                        ? null
                        : new CauseFinder.Cut(
                                log, step.cut().offset(), step.cut().firstOffset());
                if (across.add(place.partition(), placed(step, log, source, cut))) {
                    steps++;
                    bytesLeft -= step.tuple().payload().footprint();
                    sourceOf(step).ifPresent(due::add);
                }
            }
        }
        return across.inOrder().stream()
                .map(step -> sourceOf(step)
                        .map(across.removed::get)
                        .map(cut -> placed(step, step.log(), step.source(), cut))
                        .orElse(step))
                .toList();
    }

    private static CauseFinder.Step placed(
            CauseFinder.Step step,
            @Nullable String log,
            CauseFinder.@Nullable Place source,
            CauseFinder.@Nullable Cut cut) {
        return new CauseFinder.Step(step.tuple(), step.label(), step.causes(), step.by(), log, source, cut);
    }

    private static Optional<Place> sourceOf(CauseFinder.Step step) {
        return Arrived.in(step.tuple()).map(arrived -> new Place(arrived.partition(), arrived.offset()));
    }

    private boolean has(Place place) {
        return found.containsKey(place.partition())
                && found.get(place.partition()).containsKey(place.offset());
    }

    private boolean add(int partition, CauseFinder.Step step) {
        return found.computeIfAbsent(partition, unused -> new TreeMap<>())
                        .putIfAbsent(step.tuple().offset(), step)
                == null;
    }

    /** Each log's steps keep their order, and before an arrival comes all of its sender's up to the one that it came from. */
    private List<CauseFinder.Step> inOrder() {
        List<CauseFinder.Step> ordered = new ArrayList<>();
        Set<Place> entered = new HashSet<>();
        Deque<Place> upTo = new ArrayDeque<>();
        found.keySet().forEach(partition -> upTo.add(new Place(partition, Long.MAX_VALUE)));
        while (!upTo.isEmpty()) {
            Place goal = upTo.getFirst();
            TreeMap<Long, CauseFinder.Step> left = requireNonNull(found.get(goal.partition()));
            if (left.isEmpty() || left.firstKey() > goal.offset()) {
                upTo.removeFirst();
                continue;
            }
            // Logs that do not belong together could make a circle, so each source is gone to only once.
            sourceOf(left.firstEntry().getValue())
                    .filter(source -> has(source) && entered.add(source))
                    .ifPresentOrElse(
                            upTo::addFirst,
                            () -> ordered.add(left.pollFirstEntry().getValue()));
        }
        return ordered;
    }
}
