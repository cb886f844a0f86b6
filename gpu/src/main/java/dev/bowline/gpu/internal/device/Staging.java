package dev.bowline.gpu.internal.device;

import static dev.bowline.gpu.internal.device.OpenCl.check;
import static java.util.Objects.requireNonNull;

import dev.bowline.gpu.internal.ElementType;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.lwjgl.BufferUtils;
import org.lwjgl.opencl.CL10;

/**
 * Pinned memory, which a GPU reads and writes at the speed of the bus. One core copies to and from it much more slowly
 * than that, so an array is cut into pieces, and several threads each move them through a part of it that is their own.
 */
final class Staging {
    private static final int THREADS = 8;
    private static final int PIECE_BYTES = 2 << 20;
    private static final int BYTES = THREADS * PIECE_BYTES;

    private final long queue;
    private final long buffer;
    private final ByteBuffer memory;

    private interface Transfer {
        /** Moves {@code count} elements through {@code pinned}, which holds just those, and gives OpenCL's status. */
        int move(int from, int count, ByteBuffer pinned);
    }

    Staging(long context, long queue) {
        this.queue = queue;
        IntBuffer status = BufferUtils.createIntBuffer(1);
        buffer = CL10.clCreateBuffer(context, CL10.CL_MEM_ALLOC_HOST_PTR, BYTES, status);
        check(status.get(0), "pinning memory");
        long access = CL10.CL_MAP_READ | CL10.CL_MAP_WRITE;
        ByteBuffer mapped = CL10.clEnqueueMapBuffer(queue, buffer, true, access, 0, BYTES, null, null, status, null);
        check(status.get(0), "pinning memory");
        memory = requireNonNull(mapped);
    }

    void upload(Object array, Device.Buffer to) {
        ElementType element = ElementType.ofArray(array);
        inPieces(array, "an upload", (from, count, pinned) -> {
            element.put(array, from, count, pinned);
            return CL10.clEnqueueWriteBuffer(
                    queue, to.handle(), true, (long) from * element.bytes(), pinned, null, null);
        });
    }

    void download(Device.Buffer source, Object array) {
        ElementType element = ElementType.ofArray(array);
        inPieces(array, "a download", (from, count, pinned) -> {
            int status = CL10.clEnqueueReadBuffer(
                    queue, source.handle(), true, (long) from * element.bytes(), pinned, null, null);
            element.get(pinned, array, from, count);
            return status;
        });
    }

    /** A failure is thrown only when every thread has stopped, so that none outlives the buffer. */
    private void inPieces(Object array, String doing, Transfer transfer) {
        int bytes = ElementType.ofArray(array).bytes();
        int length = ElementType.lengthOf(array);
        int piece = PIECE_BYTES / bytes;
        AtomicInteger next = new AtomicInteger();
        AtomicInteger failure = new AtomicInteger(CL10.CL_SUCCESS);
        IntStream.range(0, Math.min(THREADS, (length + piece - 1) / piece))
                .parallel()
                .forEach(thread -> {
                    for (int from = next.getAndAdd(piece); from < length; from = next.getAndAdd(piece)) {
                        int count = Math.min(piece, length - from);
                        ByteBuffer pinned = memory.slice(thread * PIECE_BYTES, count * bytes)
                                .order(ByteOrder.nativeOrder());
                        failure.compareAndSet(CL10.CL_SUCCESS, transfer.move(from, count, pinned));
                    }
                });
        check(failure.get(), doing);
    }

    void close() {
        CL10.clEnqueueUnmapMemObject(queue, buffer, memory, null, null);
        CL10.clReleaseMemObject(buffer);
    }
}
