package dev.bowline.gpu.internal.device;

import dev.bowline.gpu.DeviceInfo;
import dev.bowline.gpu.internal.kernel.KernelCode;
import dev.bowline.gpu.internal.kernel.Launch;
import java.util.List;
import java.util.function.LongConsumer;

/**
 * An open device, for one thread at a time. Work is queued, and may run in any order between two barriers. Every method
 * throws {@link DeviceException} if the device refuses.
 */
public interface Device extends AutoCloseable {
    /** Memory on the device. */
    record Buffer(long handle, long bytes) {}

    DeviceInfo info();

    /** Compiles a kernel, unless that was done before. */
    void build(KernelCode code);

    Buffer allocate(long bytes);

    void release(Buffer buffer);

    /** The array is free again when it returns. */
    void upload(Object array, Buffer to);

    /** The array is full when it returns. */
    void download(Buffer from, Object array);

    void copy(Buffer from, Buffer to);

    void zero(Buffer buffer);

    /** Queues a built kernel, with a buffer for each operand. Its time on the device is told at the next {@link #finish}. */
    void launch(Launch launch, List<Buffer> operands, LongConsumer nanos);

    void barrier();

    /** Waits for all that is queued. */
    void finish();

    /** Runs a kernel through {@code Kernel.execute} (Tier 1), with a host array for each operand. */
    void execute(Launch launch, List<Object> operands);

    /** Ends a run: gives back what {@link #execute} left on the device, and may forget kernels that were built. */
    void releaseKernels();

    @Override
    void close();
}
