package dev.bowline.gpu.internal.run;

import dev.bowline.gpu.internal.Tensor;
import dev.bowline.gpu.internal.device.Device;
import dev.bowline.gpu.internal.kernel.Launch;
import dev.bowline.gpu.internal.kernel.Operand;
import dev.bowline.gpu.internal.plan.Unit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Runs one unit in Tier 1: its kernels through Aparapi, on arrays that live on the host. */
final class ReferenceWork {
    private ReferenceWork() {}

    static List<Tensor> run(
            Device device, Unit unit, List<Launch> launches, List<Tensor> inputs, RunMonitor monitor, HeapBudget heap) {
        List<Tensor> outputs = unit.shapes().stream().map(Tensor::zeros).toList();
        int[] status = new int[1];
        Map<Operand, Integer> lastUses = new HashMap<>();
        for (int i = 0; i < launches.size(); i++) {
            for (Operand operand : launches.get(i).operands()) {
                lastUses.put(operand, i);
            }
        }
        Map<Operand, Object> scratch = new HashMap<>();
        long held = heap.taken();
        for (int i = 0; i < launches.size(); i++) {
            monitor.checkCancelled();
            heap.rewind(held);
            heap.take(
                    unit.first().id(),
                    Stream.concat(scratch.keySet().stream(), launches.get(i).operands().stream())
                            .filter(operand ->
                                    operand.role() == Operand.Role.SCRATCH || operand.role() == Operand.Role.COUNTERS)
                            .distinct()
                            .mapToLong(Operand::bytes)
                            .sum());
            List<Object> arrays = new ArrayList<>();
            for (Operand operand : launches.get(i).operands()) {
                arrays.add(
                        switch (operand.role()) {
                            case INPUT -> inputs.get(operand.port()).data();
                            case OUTPUT -> outputs.get(operand.port()).data();
                            case STATUS -> status;
                            case CONSTANT -> operand.array();
                            case SCRATCH, COUNTERS ->
                                scratch.computeIfAbsent(
                                        operand, key -> key.element().newArray(key.length()));
                        });
                if (lastUses.remove(operand, i)) {
                    scratch.remove(operand);
                }
            }
            device.execute(launches.get(i), arrays);
        }
        for (Tensor output : outputs) {
            if (status[0] != 0
                    || !IntStream.range(0, output.shape().length()).allMatch(i -> Double.isFinite(output.get(i)))) {
                throw NodeFailure.failedCheck(unit.first());
            }
        }
        return outputs;
    }
}
