package dev.bowline.gpu.internal.kernel;

import dev.bowline.gpu.internal.ElementType;

/** An array that an op's kernels use. Each is equal only to itself. */
public final class Operand {
    public enum Role {
        INPUT,
        OUTPUT,
        SCRATCH,
        /** Scratch that starts as zeros. */
        COUNTERS,
        /** An array of the op's own, sent to the device as it is. */
        CONSTANT,
        /** The word that names the first node to fail a check. */
        STATUS
    }

    private final Role role;
    private final int port;
    private final Object array;
    private final int length;

    /** The array is a constant's data, and otherwise an empty stand-in. The port is −1 unless it is an input or output. */
    Operand(Role role, int port, Object array, int length) {
        if (length < 0) {
            throw new IllegalArgumentException("an array cannot have the length " + length);
        }
        this.role = role;
        this.port = port;
        this.array = array;
        this.length = length;
    }

    public Role role() {
        return role;
    }

    public int port() {
        return port;
    }

    public Object array() {
        return array;
    }

    public ElementType element() {
        return ElementType.ofArray(array);
    }

    public int length() {
        return length;
    }

    public long bytes() {
        return (long) length * element().bytes();
    }
}
