package dev.bowline.gpu.internal.device;

import static dev.bowline.gpu.internal.device.OpenCl.check;

import dev.bowline.gpu.DeviceInfo;
import dev.bowline.gpu.internal.ElementType;
import dev.bowline.gpu.internal.Sizes;
import dev.bowline.gpu.internal.kernel.KernelCode;
import dev.bowline.gpu.internal.kernel.Launch;
import dev.bowline.gpu.internal.kernel.Operand;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;
import org.lwjgl.PointerBuffer;
import org.lwjgl.opencl.CL10;
import org.lwjgl.opencl.CL12;
import org.lwjgl.system.MemoryStack;
import org.lwjgl.system.MemoryUtil;

/** A context and one queue, out of order where the device allows, on buffers that outlive a kernel. */
public final class OpenClDevice implements Device {
    /** Released buffers are kept for this long at most, and up to this share of the device's memory. */
    private static final long SPARE_MILLIS = 1000;

    private static final int SPARE_SHARE = 16;

    private record Timed(long event, LongConsumer nanos) {}

    private final DeviceInfo info;
    private final long context;
    private final long queue;
    private final Staging staging;
    private final SpareBuffers spares;
    private final BuiltKernels kernels;
    private final List<Timed> running = new ArrayList<>();
    private final AparapiKernels aparapi;
    private final AtomicLong heldBytes;

    /** Opens one of {@link DeviceInfo#all}, and keeps {@code heldBytes} at the size of its buffers in use. */
    public OpenClDevice(DeviceInfo info, AtomicLong heldBytes, Optional<Path> kernelCache) {
        this.info = info;
        long handle = OpenCl.devices().get(DeviceInfo.all().indexOf(info)).handle();
        this.aparapi = new AparapiKernels(handle, heldBytes);
        this.heldBytes = heldBytes;
        this.spares = new SpareBuffers(
                info.memoryBytes() / SPARE_SHARE,
                CompletableFuture.delayedExecutor(SPARE_MILLIS, TimeUnit.MILLISECONDS),
                buffer -> CL10.clReleaseMemObject(buffer.handle()));
        try (MemoryStack stack = MemoryStack.stackPush()) {
            IntBuffer status = stack.mallocInt(1);
            context = CL10.clCreateContext(null, handle, null, MemoryUtil.NULL, status);
            check(status.get(0), "opening the device");
            try {
                long unordered = OpenCl.number(handle, CL10.CL_DEVICE_QUEUE_PROPERTIES)
                        & CL10.CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
                queue = CL10.clCreateCommandQueue(context, handle, CL10.CL_QUEUE_PROFILING_ENABLE | unordered, status);
                check(status.get(0), "opening a queue");
                staging = new Staging(context, queue);
            } catch (DeviceException e) {
                CL10.clReleaseContext(context);
                throw e;
            }
        }
        kernels = new BuiltKernels(
                context, handle, kernelCache.flatMap(KernelCache::open).orElse(null));
    }

    @Override
    public DeviceInfo info() {
        return info;
    }

    @Override
    public void build(KernelCode code) {
        kernels.build(code);
    }

    @Override
    public Buffer allocate(long bytes) {
        long size = Math.max(bytes, Integer.BYTES); // OpenCL has no empty buffer.
        Buffer buffer = Objects.requireNonNullElseGet(spares.take(size), () -> create(size));
        heldBytes.addAndGet(size);
        return buffer;
    }

    private Buffer create(long size) {
        try (MemoryStack stack = MemoryStack.stackPush()) {
            IntBuffer status = stack.mallocInt(1);
            long handle = CL10.clCreateBuffer(context, CL10.CL_MEM_READ_WRITE, size, status);
            check(status.get(0), "allocating " + Sizes.bytes(size));
            return new Buffer(handle, size);
        }
    }

    @Override
    public void release(Buffer buffer) {
        spares.give(buffer);
        heldBytes.addAndGet(-buffer.bytes());
    }

    @Override
    public void upload(Object array, Buffer to) {
        staging.upload(array, to);
    }

    @Override
    public void download(Buffer from, Object array) {
        staging.download(from, array);
    }

    @Override
    public void copy(Buffer from, Buffer to) {
        check(CL10.clEnqueueCopyBuffer(queue, from.handle(), to.handle(), 0, 0, to.bytes(), null, null), "a copy");
    }

    @Override
    public void zero(Buffer buffer) {
        try (MemoryStack stack = MemoryStack.stackPush()) {
            ByteBuffer pattern = stack.calloc(Integer.BYTES);
            check(CL12.clEnqueueFillBuffer(queue, buffer.handle(), pattern, 0, buffer.bytes(), null, null), "a fill");
        }
    }

    @Override
    public void launch(Launch launch, List<Buffer> operands, LongConsumer nanos) {
        long kernel = kernels.handle(launch.code());
        int index = 0;
        for (int i = 0; i < launch.arguments().size(); i++) {
            Object argument = launch.arguments().get(i);
            if (argument instanceof Operand operand) {
                bind(kernel, index++, operands.get(launch.operands().indexOf(operand)));
            } else {
                bind(kernel, index++, argument);
            }
            if (launch.code().parameters().get(i).measured()) {
                bind(
                        kernel,
                        index++,
                        argument instanceof Operand operand ? operand.length() : ElementType.lengthOf(argument));
            }
        }
        bind(kernel, index, 0);
        try (MemoryStack stack = MemoryStack.stackPush()) {
            Launch.Extent extent = launch.extent();
            PointerBuffer items = stack.pointers(extent.width(), extent.height());
            PointerBuffer group = stack.pointers(extent.groupWidth(), extent.groupHeight());
            PointerBuffer event = stack.mallocPointer(1);
            check(CL10.clEnqueueNDRangeKernel(queue, kernel, 2, null, items, group, null, event), "a launch");
            running.add(new Timed(event.get(0), nanos));
        }
    }

    private static void bind(long kernel, int index, Object argument) {
        int status;
        if (argument instanceof Buffer buffer) {
            status = CL10.clSetKernelArg1p(kernel, index, buffer.handle());
        } else if (argument instanceof Integer number) {
            status = CL10.clSetKernelArg1i(kernel, index, number);
        } else if (argument instanceof Float number) {
            status = CL10.clSetKernelArg1f(kernel, index, number);
        } else if (argument instanceof Double number) {
            status = CL10.clSetKernelArg1d(kernel, index, number);
        } else if (argument instanceof Long number) {
            status = CL10.clSetKernelArg1l(kernel, index, number);
        } else { // An array in local memory: only its size is passed.
            status = CL10.clSetKernelArg(
                    kernel,
                    index,
                    (long) ElementType.lengthOf(argument)
                            * ElementType.ofArray(argument).bytes());
        }
        check(status, "setting a kernel's argument");
    }

    @Override
    public void barrier() {
        check(CL12.clEnqueueBarrierWithWaitList(queue, null, null), "a barrier");
    }

    @Override
    public void finish() {
        try {
            check(CL10.clFinish(queue), "a kernel");
            for (Timed launch : running) {
                long started = clock(launch.event(), CL10.CL_PROFILING_COMMAND_START);
                launch.nanos().accept(clock(launch.event(), CL10.CL_PROFILING_COMMAND_END) - started);
            }
        } finally {
            running.forEach(launch -> CL10.clReleaseEvent(launch.event()));
            running.clear();
        }
    }

    /** A kernel that did not complete has no times, so this also finds the failures that {@code clFinish} hides. */
    private static long clock(long event, int moment) {
        long[] nanos = new long[1];
        check(CL10.clGetEventProfilingInfo(event, moment, nanos, null), "a kernel");
        return nanos[0];
    }

    @Override
    public void execute(Launch launch, List<Object> operands) {
        build(launch.code()); // A failure here comes with the compiler's log, where Aparapi would print it.
        spares.clear();
        aparapi.execute(launch, operands);
    }

    @Override
    public void releaseKernels() {
        aparapi.release();
        kernels.trim(BuiltKernels.HELD_MAX);
    }

    @Override
    public void close() {
        aparapi.release();
        spares.clear();
        staging.close();
        CL10.clFinish(queue);
        kernels.close();
        CL10.clReleaseCommandQueue(queue);
        CL10.clReleaseContext(context);
    }
}
