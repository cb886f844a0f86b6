package dev.bowline.gpu.internal.plan;

import dev.bowline.gpu.internal.ElementType;
import dev.bowline.gpu.internal.Tensor;
import dev.bowline.gpu.internal.cell.Code;
import dev.bowline.gpu.internal.cell.Stage;
import dev.bowline.gpu.internal.kernel.Launch;
import dev.bowline.gpu.internal.kernel.Operand;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Estimates the heap that a run takes, stage by stage, so that each stage can be refused before it is begun.
 *
 * @param node the one that takes the most
 */
public record HeapNeed(String node, long bytes) {
    /** What the records of one node, launch or step of a delay take, in a schedule and its plan. */
    private static final long RECORD_BYTES = 1024;

    private static final long INSTRUCTION_BYTES = 256;
    private static final long NUMBER_BYTES = 96;

    /** What some requests hold, where a value that several share counts once. */
    public static long ofRequests(List<RunRequest> requests) {
        Set<Object> counted = identitySet();
        long records =
                requests.stream().mapToLong(request -> request.nodes().size()).sum();
        return records * RECORD_BYTES
                + requests.stream()
                        .flatMap(RunRequest::values)
                        .filter(value -> counted.add(value.stored()))
                        .mapToLong(Tensor::bytes)
                        .sum();
    }

    /** The inputs, the saved state, and the plan that is yet to be made. */
    public static HeapNeed of(Schedule schedule) {
        Map<String, Long> byNode = new LinkedHashMap<>();
        Set<Object> counted = identitySet();
        RunRequest request = schedule.request();
        for (Task task : schedule.tasks()) {
            long values = Stream.concat(
                            Stream.ofNullable(request.inputs().get(task.id())),
                            request.start().history(task.id()).stream())
                    .filter(value -> counted.add(value.stored()))
                    .mapToLong(Tensor::bytes)
                    .sum();
            byNode.put(task.id(), values + RECORD_BYTES * task.node().depth());
        }
        return sum(byNode);
    }

    /** One node's stages, with the passes and launches that will be made of them. Code counts once, and joins the set. */
    public static long ofStages(List<Stage> stages, Set<Code> counted) {
        return 2L * stages.size() * RECORD_BYTES
                + stages.stream()
                        .map(Stage::program)
                        .distinct()
                        .mapToLong(program -> program.numbers().size() * NUMBER_BYTES
                                + (counted.add(program.code()) ? program.code().size() * INSTRUCTION_BYTES : 0))
                        .sum();
    }

    /** One node's launches, with their constants and the kernels' own copies of their local memory. */
    public static long ofLaunches(List<Launch> launches) {
        Set<Object> counted = identitySet();
        return launches.size() * RECORD_BYTES
                + launches.stream()
                        .flatMap(launch -> launch.arguments().stream())
                        .map(argument -> argument instanceof Operand operand ? operand.array() : argument)
                        .filter(array -> array.getClass().isArray() && counted.add(array))
                        .mapToLong(array -> (long) ElementType.lengthOf(array)
                                * ElementType.ofArray(array).bytes())
                        .sum();
    }

    /** The most that a plan's values hold on the host at once. Ops count their scratch as they go. */
    public static HeapNeed of(Plan plan, int ticks) {
        Map<String, Long> byNode = new LinkedHashMap<>();
        Set<Register> handedOver = plan.handedOver();
        Set<Slots.Slot> filled = new HashSet<>();
        for (Step step : plan.steps().all()) {
            boolean download = step instanceof Step.Move move
                    && move.from().onDevice()
                    && !move.to().onDevice();
            if (step instanceof Step.Compute || download) {
                for (Register value : step.writes()) {
                    if ((download && handedOver.contains(value))
                            || filled.add(plan.slots().of(value))) {
                        byNode.merge(step.node(), value.bytes(), Long::sum);
                    }
                }
            } else if (step instanceof Step.Rotate rotate && !rotate.next().onDevice()) {
                // The last tick's value is counted where it is made.
                byNode.merge(
                        step.node(),
                        Math.min(ticks - 1, rotate.queue().size())
                                * rotate.next().bytes(),
                        Long::sum);
            }
        }
        return sum(byNode);
    }

    private static HeapNeed sum(Map<String, Long> byNode) {
        return new HeapNeed(
                byNode.entrySet().stream()
                        .max(Map.Entry.comparingByValue())
                        .map(Map.Entry::getKey)
                        .orElse(""),
                byNode.values().stream().mapToLong(Long::longValue).sum());
    }

    private static Set<Object> identitySet() {
        return Collections.newSetFromMap(new IdentityHashMap<>());
    }
}
