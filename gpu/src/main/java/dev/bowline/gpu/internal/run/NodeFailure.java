package dev.bowline.gpu.internal.run;

import dev.bowline.gpu.internal.plan.Task;
import dev.bowline.gpu.op.KernelOp;
import org.jspecify.annotations.Nullable;

/** Says that the device could not do a node's work. The node's id is empty if it is unknown which one failed. */
final class NodeFailure extends RuntimeException {
    private final String node;

    NodeFailure(String node, @Nullable String reason) {
        super(reason);
        this.node = node;
    }

    static NodeFailure notFinite(Task task) {
        return new NodeFailure(task.id(), ((KernelOp) task.node().op()).whyNotFinite());
    }

    String node() {
        return node;
    }

    String reason() {
        return String.valueOf(getMessage());
    }
}
