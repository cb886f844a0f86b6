package dev.bowline.gpu.internal.device;

import static dev.bowline.gpu.internal.device.OpenCl.check;
import static java.util.Objects.requireNonNull;

import dev.bowline.gpu.internal.ElementType;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.util.concurrent.ForkJoinTask;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.lwjgl.BufferUtils;
import org.lwjgl.PointerBuffer;
import org.lwjgl.opencl.CL10;
import org.lwjgl.system.MemoryUtil;

/**
 * Pinned memory, which a GPU reads and writes at the speed of the bus. An array goes through it in parts, which take its
 * slots in turn, so that the bus moves one part while the cores copy another. Only the caller's thread talks to the
 * driver, which would make several wait for each other.
 */
final class Staging {
    private static final int SLOTS = 8;
    private static final int SLOT_BYTES = 4 << 20;
    private static final int BYTES = SLOTS * SLOT_BYTES;

    /** One core copies much more slowly than the bus, so the cores share a part out in stretches of this size. */
    private static final int STRETCH_BYTES = 512 << 10;

    /** How many parts may have begun the first leg of their way, and not the second. */
    private static final int AHEAD = 4;

    private final long queue;
    private final long buffer;
    private final ByteBuffer memory;

    /** For each slot, the event of the transfer that is using it, or NULL. */
    private final PointerBuffer events = BufferUtils.createPointerBuffer(SLOTS);

    /** For each slot, the copy that is using it. */
    private final @Nullable ForkJoinTask<?>[] copies = new ForkJoinTask<?>[SLOTS];

    /** An array's part from its byte {@code at}, and the pinned memory that holds just that. */
    private record Part(int slot, long at, ByteBuffer pinned) {}

    private interface Copy {
        /** Copies {@code count} elements to or from {@code pinned}, which holds just those. */
        void move(int from, int count, ByteBuffer pinned);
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
        inParts(
                array,
                "an upload",
                part -> copy(part, element, (from, count, pinned) -> element.put(array, from, count, pinned)),
                part -> queued(
                        CL10.clEnqueueWriteBuffer(
                                queue, to.handle(), false, part.at, part.pinned, null, events.slice(part.slot, 1)),
                        "an upload"));
    }

    void download(Device.Buffer source, Object array) {
        ElementType element = ElementType.ofArray(array);
        inParts(
                array,
                "a download",
                part -> queued(
                        CL10.clEnqueueReadBuffer(
                                queue, source.handle(), false, part.at, part.pinned, null, events.slice(part.slot, 1)),
                        "a download"),
                part -> copy(part, element, (from, count, pinned) -> element.get(pinned, array, from, count)));
    }

    /** Starts each part on its two legs. A failure is thrown only when all have stopped, so that none outlives the buffer. */
    private void inParts(Object array, String doing, Consumer<Part> first, Consumer<Part> second) {
        long bytes =
                (long) ElementType.lengthOf(array) * ElementType.ofArray(array).bytes();
        int parts = (int) ((bytes + SLOT_BYTES - 1) / SLOT_BYTES);
        try {
            for (int i = 0; i < parts + AHEAD; i++) {
                if (i < parts) {
                    check(await(i % SLOTS), doing);
                    first.accept(part(i, bytes));
                }
                if (i >= AHEAD) {
                    check(await((i - AHEAD) % SLOTS), doing);
                    second.accept(part(i - AHEAD, bytes));
                }
            }
            IntStream.range(0, SLOTS).forEach(slot -> check(await(slot), doing));
        } finally {
            IntStream.range(0, SLOTS).forEach(this::await);
        }
    }

    private Part part(int index, long bytes) {
        long at = (long) index * SLOT_BYTES;
        return new Part(
                index % SLOTS, at, memory.slice(index % SLOTS * SLOT_BYTES, (int) Math.min(SLOT_BYTES, bytes - at)));
    }

    private void copy(Part part, ElementType element, Copy copy) {
        int bytes = part.pinned.capacity();
        IntConsumer stretch = index -> {
            int offset = index * STRETCH_BYTES;
            int size = Math.min(STRETCH_BYTES, bytes - offset);
            copy.move(
                    (int) ((part.at + offset) / element.bytes()),
                    size / element.bytes(),
                    part.pinned.slice(offset, size).order(ByteOrder.nativeOrder()));
        };
        if (bytes <= STRETCH_BYTES) {
            stretch.accept(0);
        } else {
            IntStream stretches =
                    IntStream.rangeClosed(0, (bytes - 1) / STRETCH_BYTES).parallel();
            copies[part.slot] =
                    ForkJoinTask.adapt(() -> stretches.forEach(stretch)).fork();
        }
    }

    /** A driver may hold a transfer back until it is flushed. */
    private void queued(int status, String doing) {
        check(status, doing);
        check(CL10.clFlush(queue), doing);
    }

    /** Waits until nothing uses a slot, and gives OpenCL's status. */
    private int await(int slot) {
        ForkJoinTask<?> copy = copies[slot];
        long event = events.get(slot);
        copies[slot] = null;
        events.put(slot, MemoryUtil.NULL);
        if (copy != null) {
            copy.join();
        }
        if (event == MemoryUtil.NULL) {
            return CL10.CL_SUCCESS;
        }
        int status = CL10.clWaitForEvents(event);
        CL10.clReleaseEvent(event);
        return status;
    }

    void close() {
        CL10.clEnqueueUnmapMemObject(queue, buffer, memory, null, null);
        CL10.clReleaseMemObject(buffer);
    }
}
