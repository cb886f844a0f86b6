package dev.bowline.gpu;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A graph, or a value given to one, that cannot be run. The message names the node at fault, if there is one. */
public class GraphException extends IllegalArgumentException {
    private final @Nullable String node;
    private final String reason;

    public GraphException(String message) {
        super(message);
        this.node = null;
        this.reason = message;
    }

    public GraphException(String node, String message, @Nullable Throwable cause) {
        super("node '" + node + "': " + message, cause);
        this.node = node;
        this.reason = message;
    }

    /** The message, without the node. */
    public String reason() {
        return reason;
    }

    /** The id of the node at fault. */
    public Optional<String> node() {
        return Optional.ofNullable(node);
    }
}
