package dev.bowline.gpu;

import dev.bowline.gpu.internal.plan.TickState;

/**
 * What a graph's feedbacks and delays hold between runs, by node id, so a graph that is built again carries on from it.
 * It lives on the host. Only a run that succeeds changes it.
 */
public final class State {
    private volatile TickState snapshot;

    /** The state before tick 0. */
    public State() {
        this(TickState.START);
    }

    State(TickState snapshot) {
        this.snapshot = snapshot;
    }

    /**
     * Reads what {@link #save} wrote.
     *
     * @throws GraphException if the bytes are anything else, are damaged, or come from a newer Bowline
     */
    public static State restore(byte[] saved) {
        return new State(StateFormat.read(saved));
    }

    /** How many ticks have run. */
    public long tick() {
        return snapshot.tick();
    }

    /** The state as bytes, which any device and tier can carry on from. Equal states give equal bytes. */
    public byte[] save() {
        return StateFormat.write(snapshot);
    }

    /** Goes back to before tick 0. */
    public void reset() {
        snapshot = TickState.START;
    }

    TickState snapshot() {
        return snapshot;
    }

    void become(State other) {
        snapshot = other.snapshot;
    }
}
