package dev.bowline.core.internal.step;

import dev.bowline.core.DefinitionId;
import dev.bowline.core.Emission;
import dev.bowline.core.Kind;
import dev.bowline.core.internal.Limits;
import dev.bowline.core.internal.StateSize;
import dev.bowline.core.internal.log.Ledger;
import dev.bowline.core.internal.log.OpenRequest;
import dev.bowline.core.internal.log.Outcome;
import dev.bowline.core.internal.processor.Processor;
import dev.bowline.core.internal.waiting.WaitIndex;
import dev.bowline.core.reading.Waiting;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * Judges whether a machine's state has room for more, before any of it is wound. New keys are turned away first, so that those
 * under way can finish; and a key may gather no more than is left for all the others.
 */
record StateLimit(Processor processor, Ledger ledger, WaitIndex waits, StateSize size) {
    /** This fraction of the limit is kept for keys that hold something already, and they may pass it by as much again. */
    private static final int RESERVE_DIVISOR = 8;

    /** A key that holds no more than this is not the cause of a shortage. */
    private static final int SMALL_KEY_DIVISOR = 64;

    /** What an ordinary fact or answer takes, with all that is derived from it. */
    private static final int ORDINARY_BYTES = 4096;

    /** A wave is gone once it is written, so it may borrow from what the state has to spare. */
    static long roomForAWave(StateSize size, MachineState.Writer writer) {
        return writer.limits().waveMemory() + Math.max(0, writer.stateBytes() - size.bytes()) / 2;
    }

    /** Why a caller's emissions are turned away, if they are. */
    Optional<Outcome> judge(List<Emission> emissions, MachineState.Writer writer) {
        long limit = writer.stateBytes();
        if (size.bytes() > limit / 4 && (long) emissions.size() * ORDINARY_BYTES > roomForAWave(size, writer)) {
            return Optional.of(new Outcome.Full("there is no room for so many facts at once: "
                    + full(writer).reason()));
        }
        long free = limit - size.bytes() - Limits.footprintOf(emissions);
        Optional<Outcome> refusal = Optional.empty();
        for (int i = 0; i < emissions.size() && free < size.bytes() && refusal.isEmpty(); i++) {
            refusal = judge(emissions.get(i), free, writer);
        }
        return refusal;
    }

    private Optional<Outcome> judge(Emission emission, long free, MachineState.Writer writer) {
        long reserve = writer.stateBytes() / RESERVE_DIVISOR;
        long inKnots = processor.footprintOn(emission.key());
        long inLedger = ledger.footprintOn(emission.key());
        long held = inKnots + inLedger;
        if (held > 0 && processor.topologies().isClosedBy(emission)) {
            return Optional.empty();
        }
        // Any fact may lead to one more request, but one that no knot appends is how a large clew gets finished.
        long growing = inLedger + (inKnots > 0 && processor.topologies().gathers(emission) ? inKnots : 0);
        if (growing > Math.max(free, writer.stateBytes() / SMALL_KEY_DIVISOR)) {
            String reason = "the key " + emission.key() + " holds about " + mebibytes(held)
                    + ", which is more than is left for all other keys" + advice(writer);
            return Optional.of(held > size.bytes() / 2 ? new Outcome.Rejected(reason) : new Outcome.Full(reason));
        }
        if (free < (held == 0 ? reserve : -reserve)) {
            return Optional.of(full(writer));
        }
        return held == 0 && free < 2 * reserve && emission.kind() == Kind.FACT
                ? judgeBacklogs(emission.fact().type(), writer)
                : Optional.empty();
    }

    /** A bind whose controller is down is stopped early, so that keys which do not need it still have room. */
    private Optional<Outcome> judgeBacklogs(String factType, MachineState.Writer writer) {
        for (DefinitionId bind : processor.topologies().bindsReachedBy(factType)) {
            long stuck = (long) waits.count(Waiting.Kind.REQUEST, bind) + waits.count(Waiting.Kind.FAILURE, bind);
            if (stuck * OpenRequest.BYTES_MIN > size.bytes() / 2) {
                return Optional.of(new Outcome.Full(factType + " leads to " + bind + ", which has " + stuck
                        + " requests that are open or have failed: "
                        + full(writer).reason()));
            }
        }
        return Optional.empty();
    }

    /** Whether the state is so far past its limit that no caller can have brought it there. */
    boolean isSwamped(MachineState.Writer writer) {
        return size.bytes() > writer.stateBytes() + 2 * (writer.stateBytes() / RESERVE_DIVISOR);
    }

    boolean takesNewKeys(MachineState.Writer writer) {
        return size.bytes() <= writer.stateBytes() - writer.stateBytes() / RESERVE_DIVISOR;
    }

    /** A small answer frees about as much as it brings, so it always has room. */
    boolean takesAnswer(List<Emission> answer, MachineState.Writer writer) {
        return size.bytes() <= writer.stateBytes() + writer.stateBytes() / RESERVE_DIVISOR
                || Limits.footprintOf(answer) <= ORDINARY_BYTES;
    }

    /**
     * A fact from another partition is turned away after callers' facts are, and waits there. What this log has yet to deliver
     * does not count, or two full partitions would wait for each other.
     */
    boolean takesArrival(Emission fact, MachineState.Writer writer) {
        return size.bytes() - ledger.forwards().footprint()
                        <= writer.stateBytes() + writer.stateBytes() / RESERVE_DIVISOR
                || processor.topologies().isClosedBy(fact);
    }

    Outcome.Full full(MachineState.Writer writer) {
        return new Outcome.Full(
                "the machine holds about " + mebibytes(size.bytes()) + " for its keys" + advice(writer));
    }

    private static String advice(MachineState.Writer writer) {
        return "; its state may take " + mebibytes(writer.stateBytes())
                + " (bowline.limits.state-bytes, or else a share of -Xmx)";
    }

    private static String mebibytes(long bytes) {
        return String.format(Locale.ROOT, "%.1f MiB", bytes / (double) (1 << 20));
    }
}
