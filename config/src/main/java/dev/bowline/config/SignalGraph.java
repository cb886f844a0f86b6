package dev.bowline.config;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** Finds what in a programme can never happen, and what can loop for ever, by following signals from part to part. */
final class SignalGraph {
    /** A fact of some type, a knot's readiness, and so on. */
    record Signal(Sort sort, String name) {
        enum Sort {
            FACT,
            READY,
            /** The {@code inference.response} to one knot, which is no delta for that knot. */
            RESPONSE,
            /** An unfold has sown the knot of this template. */
            SOWN
        }

        static Signal fact(String type) {
            return new Signal(Sort.FACT, type);
        }

        static Signal ready(String knot) {
            return new Signal(Sort.READY, knot);
        }
    }

    /** One signal from each of these sets. */
    record Need(List<Set<Signal>> sets) {
        static final Need NOTHING = new Need(List.of());
        static final Need IMPOSSIBLE = anyOf(Set.of());

        static Need anyOf(Set<Signal> signals) {
            return new Need(List.of(signals));
        }

        Need and(Need other) {
            List<Set<Signal>> both = new ArrayList<>(sets);
            both.addAll(other.sets);
            return new Need(both);
        }

        boolean isMetBy(Predicate<Signal> comes) {
            return sets.stream().allMatch(set -> set.stream().anyMatch(comes));
        }
    }

    /** A knot, a bind, or one side of a knot. Parts are told apart by identity. */
    static final class Part {
        final Node place;
        final String id;
        final Need first;

        /** What makes it act again with no condition to stop it; impossible if it has a brake. */
        final Need again;

        final Set<Signal> gives;

        Part(Node place, String id, Need first, Need again, Set<Signal> gives) {
            this.place = place;
            this.id = id;
            this.first = first;
            this.again = again;
            this.gives = gives;
        }
    }

    private final List<Part> parts;
    private final Predicate<Signal> fromOutside;
    private final Map<Signal, List<Part>> takers = new HashMap<>();
    private final Set<Signal> given = new HashSet<>();
    private final Set<Signal> reached = new HashSet<>();
    private final Set<Part> live = new HashSet<>();
    private final Set<Part> endless = new HashSet<>();

    SignalGraph(List<Part> parts, Predicate<Signal> fromOutside) {
        this.parts = parts;
        this.fromOutside = fromOutside;
        for (Part part : parts) {
            given.addAll(part.gives);
            part.first.and(part.again).sets().stream()
                    .flatMap(Collection::stream)
                    .distinct()
                    .forEach(signal -> takers.computeIfAbsent(signal, none -> new ArrayList<>())
                            .add(part));
        }
        findLive();
        findEndless();
    }

    /** Every signal that some part gives, whether or not that part can act. */
    Set<Signal> given() {
        return given;
    }

    /** Whether some part waits for it. */
    boolean isTaken(Signal signal) {
        return takers.containsKey(signal);
    }

    boolean canCome(Signal signal) {
        return reached.contains(signal) || fromOutside.test(signal);
    }

    /** The shortest way by which this part makes itself act for ever, starting with it; empty if there is none. */
    List<Part> loopThrough(Part start) {
        Map<Part, Part> cameFrom = new HashMap<>();
        Set<Signal> followed = new HashSet<>();
        Deque<Part> queue = new ArrayDeque<>(endless.contains(start) ? List.of(start) : List.of());
        while (!queue.isEmpty() && !cameFrom.containsKey(start)) {
            Part part = queue.remove();
            for (Signal signal : part.gives) {
                for (Part taker : followed.add(signal) ? takersOf(signal) : List.<Part>of()) {
                    boolean repeats = taker.again.sets().stream().anyMatch(set -> set.contains(signal));
                    if (repeats && endless.contains(taker) && cameFrom.putIfAbsent(taker, part) == null) {
                        queue.add(taker);
                    }
                }
            }
        }
        Deque<Part> loop = new ArrayDeque<>();
        for (Part part = cameFrom.get(start); part != null; part = part.equals(start) ? null : cameFrom.get(part)) {
            loop.addFirst(part);
        }
        return List.copyOf(loop);
    }

    /** Grows from what the outside gives. */
    private void findLive() {
        Deque<Part> queue = new ArrayDeque<>(parts);
        while (!queue.isEmpty()) {
            Part part = queue.remove();
            if (part.first.isMetBy(this::canCome) && live.add(part)) {
                part.gives.stream().filter(reached::add).forEach(signal -> queue.addAll(takersOf(signal)));
            }
        }
    }

    /** Shrinks from all that is live, to the parts that keep each other going with no help from outside. */
    private void findEndless() {
        Map<Signal, Integer> givers = new HashMap<>();
        endless.addAll(live);
        live.forEach(part -> part.gives.forEach(signal -> givers.merge(signal, 1, Integer::sum)));
        Deque<Part> queue = new ArrayDeque<>(parts);
        while (!queue.isEmpty()) {
            Part part = queue.remove();
            if (!part.again.isMetBy(signal -> givers.getOrDefault(signal, 0) > 0) && endless.remove(part)) {
                part.gives.stream()
                        .filter(signal -> givers.merge(signal, -1, Integer::sum) == 0)
                        .forEach(signal -> queue.addAll(takersOf(signal)));
            }
        }
    }

    private List<Part> takersOf(Signal signal) {
        return takers.getOrDefault(signal, List.of());
    }
}
