package dev.bowline.gpu.internal.run;

import dev.bowline.gpu.DType;
import dev.bowline.gpu.GraphException;
import dev.bowline.gpu.Shape;
import dev.bowline.gpu.internal.Tensor;
import dev.bowline.gpu.internal.cell.Program;
import dev.bowline.gpu.internal.loop.Tiles;
import dev.bowline.gpu.internal.plan.Unit;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Runs one pass on the CPU. */
final class CellWork {
    private final Unit.Pass pass;
    private final List<Tensor> inputs;
    private final RunMonitor monitor;
    private final HeapBudget heap;

    private CellWork(Unit.Pass pass, List<Tensor> inputs, RunMonitor monitor, HeapBudget heap) {
        this.pass = pass;
        this.inputs = inputs;
        this.monitor = monitor;
        this.heap = heap;
    }

    /** Its outputs. A failed check is a {@link NodeFailure} if the pass is fused, and else a {@link GraphException}. */
    static List<Tensor> run(Unit.Pass pass, List<Tensor> inputs, RunMonitor monitor, HeapBudget heap) {
        CellWork work = new CellWork(pass, inputs, monitor, heap);
        List<Tensor> outputs = pass.shapes().stream().map(Tensor::zeros).toList();
        if (!work.fill(pass.program(), outputs)) {
            if (pass.fused()) {
                throw NodeFailure.failedCheck(pass.first());
            }
            work.refuse(outputs);
        }
        return outputs;
    }

    private boolean fill(Program program, List<Tensor> outputs) {
        Tiles tiles = new Tiles(program, pass.first().outputs().get(0));
        heap.take(pass.first().id(), tiles.scratchBytes());
        return tiles.run(
                inputs.stream().map(Tensor::data).toList(),
                outputs.stream().map(Tensor::data).toList(),
                monitor::checkCancelled);
    }

    /** Finds the first cell that breaks one of the stage's rules, or else is not finite. */
    private void refuse(List<Tensor> outputs) {
        String node = pass.first().id();
        List<Program.Reason> reasons = pass.program().reasons();
        Shape cells = outputs.get(0).shape().as(DType.F32);
        heap.take(node, reasons.size() * Tensor.bytesOf(cells));
        List<Tensor> checks = Collections.nCopies(reasons.size(), cells).stream()
                .map(Tensor::zeros)
                .toList();
        List<Tensor> revealed = new ArrayList<>(outputs);
        revealed.addAll(checks);
        fill(pass.program().revealingChecks(), revealed);
        for (int rule = 0; rule < reasons.size(); rule++) {
            for (int cell = 0; cell < cells.length(); cell++) {
                if (checks.get(rule).get(cell) != 0) {
                    String place = Tensor.place(cell, cells.columns());
                    throw new GraphException(
                            node, reasons.get(rule).describe(at(inputs, cell), at(outputs, cell), place), null);
                }
            }
        }
        for (int port = 0; port < outputs.size(); port++) {
            CpuWork.requireValid(pass.first().node(), port, outputs.get(port));
        }
    }

    private static List<Number> at(List<Tensor> values, int cell) {
        return values.stream()
                .map(value -> (Number) Array.get(value.data(), cell))
                .toList();
    }
}
