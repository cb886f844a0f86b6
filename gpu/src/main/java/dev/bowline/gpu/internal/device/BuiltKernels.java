package dev.bowline.gpu.internal.device;

import static dev.bowline.gpu.internal.device.OpenCl.check;
import static java.util.Objects.requireNonNull;

import dev.bowline.gpu.internal.kernel.KernelCode;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.lwjgl.BufferUtils;
import org.lwjgl.PointerBuffer;
import org.lwjgl.opencl.CL10;
import org.lwjgl.system.MemoryUtil;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The kernels of one open device, each built from its source or loaded from the {@link KernelCache}. */
final class BuiltKernels implements AutoCloseable {
    /** How many are held between runs. A run keeps all of its own until it ends. */
    static final int HELD_MAX = 256;

    private static final Logger LOG = LoggerFactory.getLogger(BuiltKernels.class);
    private static final int BUILD_LOG_MAX = 500;

    private final long context;
    private final long device;
    private final @Nullable KernelCache cache;

    /** In the order of their last use. They are found by source, so that this holds on to no generated class. */
    private final Map<String, Long> kernels = new LinkedHashMap<>(16, 0.75f, true);

    BuiltKernels(long context, long device, @Nullable KernelCache cache) {
        this.context = context;
        this.device = device;
        this.cache = cache;
    }

    void build(KernelCode code) {
        kernels.computeIfAbsent(
                code.source(),
                source -> SignalHandlers.keptDuring(() -> load(code).orElseGet(() -> compile(code))));
    }

    long handle(KernelCode code) {
        return requireNonNull(kernels.get(code.source()), "the kernel is not built");
    }

    private Optional<Long> load(KernelCode code) {
        try {
            return Optional.ofNullable(cache)
                    .flatMap(folder -> folder.read(key(code)))
                    .map(binary -> fromBinary(code, binary));
        } catch (DeviceException e) {
            LOG.debug("The driver refuses a cached kernel: {}", e.getMessage());
            return Optional.empty();
        }
    }

    private long fromBinary(KernelCode code, byte[] binary) {
        IntBuffer status = BufferUtils.createIntBuffer(1);
        ByteBuffer bytes = BufferUtils.createByteBuffer(binary.length).put(0, binary);
        long program = CL10.clCreateProgramWithBinary(
                context, PointerBuffer.allocateDirect(1).put(0, device), bytes, null, status);
        check(status.get(0), "loading " + code);
        try {
            long kernel = kernelOf(program, code);
            LOG.debug("Loaded {} from the kernel cache", code);
            return kernel;
        } finally {
            CL10.clReleaseProgram(program);
        }
    }

    private long compile(KernelCode code) {
        IntBuffer status = BufferUtils.createIntBuffer(1);
        long program = CL10.clCreateProgramWithSource(context, code.source(), status);
        check(status.get(0), "building " + code);
        try {
            long kernel = kernelOf(program, code);
            LOG.debug("Built {} from source", code);
            keep(program, code);
            return kernel;
        } finally {
            CL10.clReleaseProgram(program);
        }
    }

    /** With no options, as Aparapi builds it, so that both tiers run the same machine code. */
    private long kernelOf(long program, KernelCode code) {
        if (CL10.clBuildProgram(program, device, "", null, MemoryUtil.NULL) != CL10.CL_SUCCESS) {
            String log = OpenCl.text((value, size) ->
                            CL10.clGetProgramBuildInfo(program, device, CL10.CL_PROGRAM_BUILD_LOG, value, size))
                    .replaceAll("\\s+", " ");
            throw new DeviceException(
                    code + " does not build: " + log.substring(0, Math.min(log.length(), BUILD_LOG_MAX)));
        }
        IntBuffer status = BufferUtils.createIntBuffer(1);
        long kernel = CL10.clCreateKernel(program, KernelCode.ENTRY, status);
        check(status.get(0), "building " + code);
        return kernel;
    }

    /** A driver need not have a binary to give. */
    private void keep(long program, KernelCode code) {
        PointerBuffer size = PointerBuffer.allocateDirect(1);
        if (cache == null
                || CL10.clGetProgramInfo(program, CL10.CL_PROGRAM_BINARY_SIZES, size, null) != CL10.CL_SUCCESS
                || size.get(0) == 0
                || size.get(0) > KernelCache.BYTES_MAX) {
            return;
        }
        byte[] binary = new byte[(int) size.get(0)];
        ByteBuffer into = BufferUtils.createByteBuffer(binary.length);
        PointerBuffer targets = PointerBuffer.allocateDirect(1).put(0, into);
        if (CL10.clGetProgramInfo(program, CL10.CL_PROGRAM_BINARIES, targets, null) == CL10.CL_SUCCESS) {
            into.get(binary);
            cache.write(key(code), binary);
        }
    }

    /** All that a binary depends on. */
    String key(KernelCode code) {
        return OpenCl.identity(device) + "\n" + code.source();
    }

    /** Releases the least recently used until no more than this many are left. */
    void trim(int count) {
        for (Iterator<Long> oldest = kernels.values().iterator(); kernels.size() > count; oldest.remove()) {
            CL10.clReleaseKernel(oldest.next());
        }
    }

    @Override
    public void close() {
        trim(0);
    }
}
