package dev.bowline.persistence.internal;

import java.util.function.Consumer;

/** Whether this process may write a log just now. It is thread-safe, and no method blocks. */
public interface WriteAccess {
    State HELD = new Held();

    /** For storage that is the machine's own from when it is opened until it is released. */
    WriteAccess ALWAYS = new WriteAccess() {
        @Override
        public State state() {
            return HELD;
        }

        @Override
        public Runnable watch(Consumer<State> listener) {
            return () -> {};
        }
    };

    sealed interface State {}

    /** This process has the machine's lock, and the storage answers. */
    record Held() implements State {}

    /** Another process has the lock. The reason names it. */
    record HeldByAnother(String reason) implements State {}

    /**
     * The storage does not answer, so nobody is known to have the lock.
     *
     * @param isStarved see {@link Outages#isStarvation}
     */
    record Unreachable(String reason, boolean isStarved) implements State {
        public Unreachable(String reason) {
            this(reason, false);
        }
    }

    /** Waiting would not help. No other state follows. */
    record Refused(RuntimeException cause) implements State {}

    State state();

    /** Tells the listener of each later change, in order, until the result is run. The listener must not block. */
    Runnable watch(Consumer<State> listener);
}
