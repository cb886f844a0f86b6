package dev.bowline.actors;

import dev.bowline.actors.internal.Failures;
import java.util.function.Supplier;

/** The controllers of a machine that may not be the writer yet. They start once at most, and never after its end. Thread-safe. */
final class DeferredControllers {
    private final Supplier<Runnable> starter;
    private Runnable stopper = () -> {};
    private boolean isPending = true;

    /** {@code starter} starts them, and gives what stops them. */
    DeferredControllers(Supplier<Runnable> starter) {
        this.starter = starter;
    }

    synchronized void start() {
        if (isPending) {
            isPending = false;
            stopper = starter.get();
        }
    }

    /** As {@link #start}, where no caller is left to throw to, so that a failure must end the machine. */
    void startOrEnd() {
        try {
            start();
        } catch (RuntimeException e) {
            throw new MachineException(
                    MachineException.Problem.FAILED, "a controller cannot start: " + Failures.describe(e), e);
        }
    }

    synchronized void stop() {
        isPending = false;
        stopper.run();
    }
}
