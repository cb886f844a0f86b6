package dev.bowline.gpu.internal.plan;

import dev.bowline.gpu.internal.kernel.KernelCode;
import dev.bowline.gpu.internal.kernel.Launch;
import dev.bowline.gpu.internal.kernel.Operand;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that a run will do, and the memory it will do it in.
 *
 * @param tasks the nodes that it runs
 * @param units how they are grouped
 * @param leap the ticks that it can take in one pass, if any
 * @param status the device's status word, if there is one: 0, or the place in {@code tasks}, from 1, of the first node
 *     of the first unit that failed a check
 */
public record Plan(
        List<Task> tasks,
        List<Unit> units,
        @Nullable Leap leap,
        RunPhases steps,
        Slots slots,
        @Nullable Register status) {
    /** The passes that do more than one stage. */
    public Stream<Unit.Pass> fused() {
        return Stream.concat(units.stream(), Stream.ofNullable(leap).map(Leap::pass))
                .flatMap(unit -> unit instanceof Unit.Pass pass && pass.fused() ? Stream.of(pass) : Stream.empty());
    }

    /** The most device memory that it holds at once. */
    public long deviceBytes() {
        // Aparapi keeps each kernel's last buffers until the run ends.
        Map<KernelCode, Long> held = new HashMap<>();
        referenceLaunches().forEach(launch -> held.merge(launch.code(), launch.bytes(), Math::max));
        return slots.bytes(Place.DEVICE)
                + held.values().stream().mapToLong(Long::longValue).sum();
    }

    /** Its largest buffer on the device. */
    public long bufferBytesMax() {
        return Stream.concat(
                        slots.all().stream()
                                .filter(slot -> slot.place() == Place.DEVICE)
                                .map(Slots.Slot::bytes),
                        referenceLaunches()
                                .flatMap(launch -> launch.operands().stream())
                                .map(Operand::bytes))
                .reduce(0L, Math::max);
    }

    /** The registers whose values go to the caller, as sinks or as state. */
    public Set<Register> handedOver() {
        return steps.all().stream()
                .filter(step -> step instanceof Step.Deliver || step instanceof Step.Save)
                .flatMap(step -> step.reads().stream())
                .collect(Collectors.toSet());
    }

    private Stream<Launch> referenceLaunches() {
        return steps.all().stream()
                .flatMap(step -> step instanceof Step.Compute compute && compute.launches() != null
                        ? compute.launches().stream()
                        : Stream.empty());
    }
}
