package dev.bowline.gpu.internal.run;

import dev.bowline.gpu.internal.Tensor;
import java.util.List;
import java.util.concurrent.CancellationException;

/** Watches a run. Only {@link #isCancelled} is called from threads other than the run's. */
public interface RunMonitor {
    default boolean isCancelled() {
        return false;
    }

    /** From 0 to 1. It drops when a run starts over. */
    default void progress(double fraction) {}

    /** Whether the sinks are wanted after this many of the run's ticks. */
    default boolean wantsFrame(int ticksDone) {
        return false;
    }

    /** Called once for each frame that is wanted, in order, even if the run starts over. */
    default void frame(int ticksDone, List<Tensor> sinks) {}

    default void checkCancelled() {
        if (isCancelled()) {
            throw new CancellationException("the run was cancelled");
        }
    }
}
