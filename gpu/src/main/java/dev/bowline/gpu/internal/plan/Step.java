package dev.bowline.gpu.internal.plan;

import dev.bowline.gpu.internal.Tensor;
import dev.bowline.gpu.internal.graph.Ref;
import dev.bowline.gpu.internal.kernel.Launch;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One thing for a run to do. Each says what it reads and writes, and slots and barriers are derived from that alone. */
public sealed interface Step {
    /** The node that it serves, and that falls back if it fails; empty if it serves the run as a whole. */
    default String node() {
        return "";
    }

    default List<Register> reads() {
        return List.of();
    }

    default List<Register> writes() {
        return List.of();
    }

    /** A step that fills one register from nothing. */
    sealed interface Source extends Step {
        Register to();

        @Override
        default List<Register> writes() {
            return List.of(to());
        }
    }

    /** Puts an input or a saved value into a host register. */
    record Bind(Tensor value, Register to) implements Source {}

    /** Lends a register a value from the cache. */
    record Borrow(Ref ref, Register to) implements Source {}

    /** Sends a kernel's constant array to the device. */
    record Load(String node, Object array, Register to) implements Source {}

    record Zero(String node, Register to) implements Source {}

    /**
     * An upload, a download, or a copy within one place.
     *
     * @param ticks it is done only on this many first ticks; see {@link #ALWAYS}
     */
    record Move(String node, Register from, Register to, int ticks) implements Step {
        public static final int ALWAYS = Integer.MAX_VALUE;

        @Override
        public List<Register> reads() {
            return List.of(from);
        }

        @Override
        public List<Register> writes() {
            return List.of(to);
        }
    }

    /** A kernel on resident buffers: one register for each of the launch's operands. */
    record Dispatch(Unit unit, Launch launch, List<Register> reads, List<Register> writes, List<Register> operands)
            implements Step {
        @Override
        public String node() {
            return unit.first().id();
        }
    }

    /**
     * A unit from host values to host values.
     *
     * @param launches its kernels, to be run through Aparapi (Tier 1); null for plain Java
     */
    record Compute(Unit unit, @Nullable List<Launch> launches, List<Register> reads, List<Register> writes)
            implements Step {
        @Override
        public String node() {
            return unit.first().id();
        }
    }

    /** Every step before it finishes before any after it starts. */
    record Barrier() implements Step {}

    /** Hands the sinks to the caller. */
    record Deliver(List<Register> reads) implements Step {}

    /** Ends a memory's tick: its queue moves up, and {@code next} joins the back. Buffers change hands; none is copied. */
    record Rotate(String node, List<Register> queue, Register next) implements Step {
        @Override
        public List<Register> reads() {
            return Stream.concat(queue.stream(), Stream.of(next)).toList();
        }

        @Override
        public List<Register> writes() {
            return reads();
        }
    }

    /** Hands a memory's history to the caller. */
    record Save(String node, List<Register> reads) implements Step {}

    /** Hands a value, and the buffer that holds it, to the cache. */
    record Keep(Ref ref, Register from) implements Step {
        @Override
        public List<Register> reads() {
            return List.of(from);
        }
    }
}
