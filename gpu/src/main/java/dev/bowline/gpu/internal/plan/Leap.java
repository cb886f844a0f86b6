package dev.bowline.gpu.internal.plan;

import static java.util.Objects.requireNonNull;

import dev.bowline.gpu.internal.graph.Ref;
import dev.bowline.gpu.internal.graph.Structural;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * Several ticks in one pass, for when nobody looks at them. It computes only what the memories need. Each tick
 * must be finite, but only the last is held to its ops' own rules, which may cost more than the tick itself.
 *
 * @param nexts for each memory, the value that it holds afterwards
 */
public record Leap(int ticks, Unit.Pass pass, Map<String, Ref> nexts) {
    /** In a shorter run, it would not earn back the building of its kernel. */
    private static final int RUN_TICKS_MIN = 32;

    /** By then a pass spends its time on arithmetic, and not on memory. */
    private static final int TICKS_MAX = 8;

    /** The longest that fits in a pass, if the loop is all expressions on cells of one size, and looks one tick back. */
    static Optional<Leap> of(Schedule schedule, List<Task> tasks, Placement placement) {
        List<Task> memories =
                tasks.stream().filter(task -> task.node().isMemory()).toList();
        if (schedule.request().ticks() < RUN_TICKS_MIN
                || memories.stream().anyMatch(memory -> memory.node().depth() > 1)) {
            return Optional.empty();
        }
        List<Task> loop = loop(tasks, memories);
        if (loop.stream()
                        .anyMatch(task -> !placement.stages().containsKey(task.id())
                                || placement.apart().contains(task.id()))
                || loop.stream()
                                .map(task -> Fusion.kindOf(task, placement))
                                .distinct()
                                .count()
                        != 1) {
            return Optional.empty();
        }
        List<Piece> pieces = loop.stream()
                .flatMap(task ->
                        Piece.of(task, requireNonNull(placement.stages().get(task.id()))).stream())
                .toList();
        Optional<Leap> longest = Optional.empty();
        for (int ticks = TICKS_MAX; ticks > 1 && longest.isEmpty(); ticks--) {
            longest = unroll(schedule, pieces, memories, ticks);
        }
        return longest;
    }

    /** The nodes that change with time and lead to a memory's {@code next} within a tick. */
    private static List<Task> loop(List<Task> tasks, List<Task> memories) {
        Set<String> needed = new HashSet<>();
        memories.forEach(
                memory -> needed.add(memory.node().input(Structural.NEXT).node()));
        List<Task> loop = new ArrayList<>();
        for (int i = tasks.size() - 1; i >= 0; i--) {
            Task task = tasks.get(i);
            if (needed.contains(task.id()) && task.computes() && !task.timeless()) {
                loop.add(task);
                task.node().reads().forEach(read -> needed.add(read.node()));
            }
        }
        Collections.reverse(loop);
        return loop;
    }

    private static Optional<Leap> unroll(Schedule schedule, List<Piece> pieces, List<Task> memories, int ticks) {
        List<Piece> unrolled = new ArrayList<>();
        Map<String, Ref> held = new LinkedHashMap<>();
        memories.forEach(memory -> held.put(memory.id(), memory.node().outputs().get(0)));
        for (int tick = 0; tick < ticks; tick++) {
            Map<String, Ref> before = Map.copyOf(held);
            String suffix = "@" + tick;
            UnaryOperator<Ref> name = ref -> schedule.isTimeless(ref)
                    ? ref
                    : before.getOrDefault(ref.node(), new Ref(ref.node(), ref.port() + suffix));
            for (Piece piece : pieces) {
                unrolled.add((tick < ticks - 1 ? piece.withoutRules() : piece).renamed(name));
            }
            memories.forEach(
                    memory -> held.put(memory.id(), name.apply(memory.node().input(Structural.NEXT))));
        }
        Map<Ref, Integer> readers = new HashMap<>();
        held.values().forEach(next -> readers.merge(next, 1, Integer::sum));
        unrolled.forEach(piece -> piece.reads().forEach(read -> readers.merge(read, 1, Integer::sum)));
        Group group = new Group(readers);
        return unrolled.stream().allMatch(group::add)
                ? Optional.of(new Leap(ticks, group.pass(), held))
                : Optional.empty();
    }
}
