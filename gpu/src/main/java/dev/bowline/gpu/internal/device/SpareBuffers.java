package dev.bowline.gpu.internal.device;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Buffers that were released a moment ago. A job that is run again wants the same sizes, and a driver can take longer to
 * map and unmap them than the kernels take to run.
 */
final class SpareBuffers {
    static final int COUNT_MAX = 64;

    private final long bytesMax;
    private final Executor later;
    private final Consumer<Device.Buffer> free;
    private final List<Device.Buffer> spares = new ArrayList<>();
    private boolean sweepDue;

    /** No buffer is kept for longer than {@code later} waits before it runs a task. */
    SpareBuffers(long bytesMax, Executor later, Consumer<Device.Buffer> free) {
        this.bytesMax = bytesMax;
        this.later = later;
        this.free = free;
    }

    /** A buffer of this size. If there is none, all are freed, so that spares never add to what a run needs. */
    synchronized Device.@Nullable Buffer take(long bytes) {
        for (int i = 0; i < spares.size(); i++) {
            if (spares.get(i).bytes() == bytes) {
                return spares.remove(i);
            }
        }
        clear();
        return null;
    }

    synchronized void give(Device.Buffer buffer) {
        long bytes = spares.stream().mapToLong(Device.Buffer::bytes).sum();
        if (spares.size() == COUNT_MAX || bytes + buffer.bytes() > bytesMax) {
            free.accept(buffer);
            return;
        }
        spares.add(buffer);
        if (!sweepDue) {
            sweepDue = true;
            later.execute(this::sweep);
        }
    }

    synchronized void clear() {
        spares.forEach(free);
        spares.clear();
    }

    private synchronized void sweep() {
        sweepDue = false;
        clear();
    }
}
