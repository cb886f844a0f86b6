package dev.bowline.spring.internal;

import java.util.Map;

/**
 * A bean that runs beside the machines, such as the studio or what feeds them. It starts once they have recovered or stand by, and
 * stops after the web server and before them.
 */
public interface Companion {
    /** It may be called again after {@link #stop}. */
    void start();

    /** Blocks until it has stopped. It is also called after a start that threw. */
    void stop();

    /** What the health indicator's details say of each of its parts, by the part's name. */
    default Map<String, String> details() {
        return Map.of();
    }

    /** The details of those parts that cannot go on. Any makes the health indicator {@code DOWN}. */
    default Map<String, String> failures() {
        return Map.of();
    }

    /**
     * Whether {@code @BowlineTest} runs it. It is then stopped after each test, and stopped and started around a machine's restart.
     * The kit's waits see the work that it does on the machine's dispatchers.
     */
    default boolean runsInTests() {
        return false;
    }

    /** Under {@code @BowlineTest}, before each test's {@link #start} and after its {@link #stop}: a test's logs do not outlive it. */
    default void reset() {}
}
