package dev.bowline.gpu.internal.run;

import dev.bowline.gpu.internal.cell.CellOp;
import dev.bowline.gpu.internal.plan.Task;
import dev.bowline.gpu.op.KernelOp;
import dev.bowline.gpu.op.Op;
import org.jspecify.annotations.Nullable;

/**
 * Says that the device could not do a node's work, or that a fused pass which begins with the node failed a check. The
 * node's id is empty if it is unknown which one failed.
 */
final class NodeFailure extends RuntimeException {
    private final String node;

    NodeFailure(String node, @Nullable String reason) {
        super(reason);
        this.node = node;
    }

    static NodeFailure failedCheck(Task task) {
        Op op = task.node().op();
        return new NodeFailure(
                task.id(), op instanceof CellOp cells ? cells.whyFaulty() : ((KernelOp) op).whyNotFinite());
    }

    String node() {
        return node;
    }

    String reason() {
        return String.valueOf(getMessage());
    }
}
