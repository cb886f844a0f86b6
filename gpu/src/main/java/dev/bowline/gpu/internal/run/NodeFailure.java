package dev.bowline.gpu.internal.run;

import org.jspecify.annotations.Nullable;

/** Says that the device could not do a node's work. The node's id is empty if it is unknown which one failed. */
final class NodeFailure extends RuntimeException {
    private final String node;

    NodeFailure(String node, @Nullable String reason) {
        super(reason);
        this.node = node;
    }

    static NodeFailure notFinite(String node) {
        return new NodeFailure(node, "its kernel gave NaN or an infinity from finite inputs");
    }

    String node() {
        return node;
    }

    String reason() {
        return String.valueOf(getMessage());
    }
}
