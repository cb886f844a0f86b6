package dev.bowline.gpu.internal.plan;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The memory plan: a buffer for each register, taken from a pool and given back after the register's last use. */
public final class Slots {
    /** A buffer. Registers share one only if they agree in place and size. */
    public record Slot(int index, Place place, long bytes) {}

    private final List<Slot> slots = new ArrayList<>();
    private final Map<Register, Slot> assigned = new HashMap<>();
    private final Map<List<Object>, Deque<Slot>> free = new HashMap<>();

    Slots(RunPhases phases, @Nullable Register status) {
        List<Step> steps = phases.all();
        Map<Register, Integer> lastUses = lastUses(phases);
        // The status word is read whenever the run waits for the device, which no step shows.
        lastUses.remove(status);
        // A queue carries values from tick to tick, and a borrowed buffer is the cache's: neither is ever pooled.
        for (Step step : steps) {
            List<Register> reserved = step instanceof Step.Rotate rotate
                    ? rotate.queue()
                    : step instanceof Step.Borrow ? step.writes() : List.of();
            for (Register register : reserved) {
                assigned.put(register, newSlot(register));
                lastUses.remove(register);
            }
        }
        Map<Integer, List<Register>> endings = new HashMap<>();
        lastUses.forEach((register, at) ->
                endings.computeIfAbsent(at, key -> new ArrayList<>()).add(register));
        for (int at = 0; at < steps.size(); at++) {
            touchedBy(steps.get(at)).forEach(register -> assigned.computeIfAbsent(register, this::take));
            endings.getOrDefault(at, List.of())
                    .forEach(register -> poolFor(register).push(of(register)));
        }
    }

    public Slot of(Register register) {
        return requireNonNull(assigned.get(register));
    }

    public List<Slot> all() {
        return Collections.unmodifiableList(slots);
    }

    public long bytes(Place place) {
        return slots.stream()
                .filter(slot -> slot.place() == place)
                .mapToLong(Slot::bytes)
                .sum();
    }

    /** A register from the setup that the loop uses is needed on the next tick too, so it lasts to the loop's end. */
    private static Map<Register, Integer> lastUses(RunPhases phases) {
        List<Step> steps = phases.all();
        int loopStart = phases.setup().size();
        int loopEnd = steps.size() - phases.finish().size();
        Set<Register> fromSetup = new HashSet<>();
        Map<Register, Integer> lastUses = new LinkedHashMap<>();
        for (int at = 0; at < steps.size(); at++) {
            for (Register register : touchedBy(steps.get(at))) {
                if (at < loopStart) {
                    fromSetup.add(register);
                }
                boolean carried = at >= loopStart && at < loopEnd && fromSetup.contains(register);
                lastUses.put(register, carried ? loopEnd - 1 : at);
            }
        }
        return lastUses;
    }

    private static List<Register> touchedBy(Step step) {
        return Stream.concat(step.reads().stream(), step.writes().stream()).toList();
    }

    private Slot take(Register register) {
        Deque<Slot> pool = poolFor(register);
        return pool.isEmpty() ? newSlot(register) : pool.pop();
    }

    private Deque<Slot> poolFor(Register register) {
        return free.computeIfAbsent(List.of(register.place(), register.bytes()), key -> new ArrayDeque<>());
    }

    private Slot newSlot(Register register) {
        Slot slot = new Slot(slots.size(), register.place(), register.bytes());
        slots.add(slot);
        return slot;
    }
}
