package dev.bowline.gpu.op;

import dev.bowline.gpu.Kind;
import java.util.List;
import java.util.stream.Collectors;

/**
 * An input or output of an op, and the kinds of value that pass through it.
 *
 * @param optional whether it is an input that may be left unwired
 */
public record Port(String name, List<Kind> kinds, boolean optional) {
    public Port {
        kinds = List.copyOf(kinds);
        if (kinds.isEmpty()) {
            throw new IllegalArgumentException("port '" + name + "' needs a kind");
        }
    }

    /** "grid or matrix". */
    public String describeKinds() {
        return kinds.size() == Kind.values().length
                ? "any"
                : kinds.stream().map(Kind::toString).collect(Collectors.joining(" or "));
    }
}
