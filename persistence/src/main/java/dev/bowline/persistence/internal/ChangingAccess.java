package dev.bowline.persistence.internal;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/** A {@link WriteAccess} that says what it was last told. */
public final class ChangingAccess implements WriteAccess {
    private final List<Consumer<State>> listeners = new CopyOnWriteArrayList<>();
    private volatile State state;

    public ChangingAccess(State first) {
        this.state = first;
    }

    public synchronized void set(State next) {
        if (!next.equals(state)) {
            state = next;
            listeners.forEach(listener -> listener.accept(next));
        }
    }

    @Override
    public State state() {
        return state;
    }

    @Override
    public Runnable watch(Consumer<State> listener) {
        listeners.add(listener);
        return () -> listeners.remove(listener);
    }
}
