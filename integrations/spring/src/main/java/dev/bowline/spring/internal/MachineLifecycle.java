package dev.bowline.spring.internal;

import org.springframework.context.SmartLifecycle;

/** When the machines start and stop: after all beans are made, and before any is destroyed. */
public abstract class MachineLifecycle implements SmartLifecycle {
    /** The name of the one that {@code @BowlineTest} defines. */
    public static final String IN_TESTS = "bowlineTestMachines";

    /**
     * Below what calls a machine: the web server and message listeners near the maximum, and task executors at half of it. Above
     * what functions use, such as connection factories at 0.
     */
    private static final int PHASE = Integer.MAX_VALUE / 4;

    private volatile boolean isRunning;

    protected abstract void startMachines();

    /** It is also called after a start that threw. */
    protected abstract void stopMachines();

    @Override
    public final void start() {
        try {
            startMachines();
            isRunning = true;
        } finally {
            if (!isRunning) {
                stopMachines();
            }
        }
    }

    @Override
    public final void stop() {
        isRunning = false;
        stopMachines();
    }

    @Override
    public final boolean isRunning() {
        return isRunning;
    }

    @Override
    public final int getPhase() {
        return PHASE;
    }

    /** Overrides Spring 7's method. Its test cache pauses a context between classes, but leaves the web server running. */
    public final boolean isPauseable() {
        return false;
    }
}
