package dev.bowline.gpu.internal.device;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.lwjgl.PointerBuffer;
import org.lwjgl.opencl.CL10;
import org.lwjgl.opencl.CL11;
import org.lwjgl.system.Configuration;
import org.lwjgl.system.MemoryStack;
import org.lwjgl.system.MemoryUtil;
import org.lwjgl.system.Platform;
import org.slf4j.LoggerFactory;

/** Finds this computer's OpenCL devices, once, and reads OpenCL's answers. */
public final class OpenCl {
    private static final Map<Integer, String> ERRORS = Map.of(
            CL10.CL_DEVICE_NOT_AVAILABLE, "the device is not available",
            CL10.CL_MEM_OBJECT_ALLOCATION_FAILURE, "the device is out of memory",
            CL10.CL_OUT_OF_RESOURCES, "the device is out of resources",
            CL10.CL_OUT_OF_HOST_MEMORY, "the driver is out of host memory",
            CL10.CL_INVALID_WORK_GROUP_SIZE, "the work group is too large",
            CL10.CL_INVALID_BUFFER_SIZE, "the buffer is too large");

    private static @Nullable List<Found> devices;

    /** A device's handle, and what its driver says of it. */
    public record Found(
            long handle,
            String name,
            String platform,
            boolean isGpu,
            boolean sharesHostMemory,
            long memoryBytes,
            long bufferBytesMax) {}

    /** One of the {@code clGet…Info} functions, for one object and one property. */
    interface Query {
        int ask(@Nullable ByteBuffer value, @Nullable PointerBuffer size);
    }

    private OpenCl() {}

    public static synchronized List<Found> devices() {
        if (devices == null) {
            try {
                // LWJGL would look for libOpenCL.so, which only development packages have.
                if (Platform.get() == Platform.LINUX && Configuration.OPENCL_LIBRARY_NAME.get() == null) {
                    Configuration.OPENCL_LIBRARY_NAME.set("libOpenCL.so.1");
                }
                // It would also print advice on a missing library, which is no fault here.
                if (Configuration.DEBUG_STREAM.get() == null && !Configuration.DEBUG.get(false)) {
                    Configuration.DEBUG_STREAM.set(new PrintStream(OutputStream.nullOutputStream(), false, UTF_8));
                }
                if (Configuration.SHARED_LIBRARY_EXTRACT_PATH.get() == null) {
                    unpackPrivately();
                }
                devices = SignalHandlers.keptDuring(OpenCl::discover);
            } catch (LinkageError | DeviceException | IllegalStateException e) {
                LoggerFactory.getLogger(OpenCl.class).debug("No OpenCL device: {}", e.toString());
                devices = List.of();
            }
        }
        return devices;
    }

    /**
     * LWJGL would unpack its native library into a folder that all of a user's processes share, where one that starts
     * at the same moment can load half of it, and crash.
     */
    private static void unpackPrivately() {
        try {
            Path folder = Files.createTempDirectory("bowline-lwjgl");
            folder.toFile().deleteOnExit();
            folder.resolve(System.mapLibraryName("lwjgl")).toFile().deleteOnExit();
            Configuration.SHARED_LIBRARY_EXTRACT_PATH.set(folder.toString());
        } catch (IOException e) {
            LoggerFactory.getLogger(OpenCl.class).debug("LWJGL must find a folder itself: {}", e.toString());
        }
    }

    private static List<Found> discover() {
        List<Found> found = new ArrayList<>();
        try (MemoryStack stack = MemoryStack.stackPush()) {
            IntBuffer platformCount = stack.callocInt(1);
            PointerBuffer platforms = stack.mallocPointer(64);
            check(CL10.clGetPlatformIDs(platforms, platformCount), "listing platforms");
            for (int p = 0; p < Math.min(platformCount.get(0), platforms.capacity()); p++) {
                long platform = platforms.get(p);
                String name =
                        text((value, size) -> CL10.clGetPlatformInfo(platform, CL10.CL_PLATFORM_NAME, value, size));
                IntBuffer count = stack.callocInt(1);
                PointerBuffer handles = stack.mallocPointer(64);
                // A driver whose hardware is absent answers with an error, and the others still count.
                if (CL10.clGetDeviceIDs(platform, CL10.CL_DEVICE_TYPE_ALL, handles, count) == CL10.CL_SUCCESS) {
                    for (int d = 0; d < Math.min(count.get(0), handles.capacity()); d++) {
                        found.add(describe(handles.get(d), name));
                    }
                }
            }
        }
        return List.copyOf(found);
    }

    private static Found describe(long device, String platform) {
        return new Found(
                device,
                text((value, size) -> CL10.clGetDeviceInfo(device, CL10.CL_DEVICE_NAME, value, size)),
                platform,
                (number(device, CL10.CL_DEVICE_TYPE) & CL10.CL_DEVICE_TYPE_GPU) != 0,
                number(device, CL11.CL_DEVICE_HOST_UNIFIED_MEMORY) != 0,
                number(device, CL10.CL_DEVICE_GLOBAL_MEM_SIZE),
                number(device, CL10.CL_DEVICE_MAX_MEM_ALLOC_SIZE));
    }

    /** Names the device and its platform, with their versions and the driver's. */
    static String identity(long device) {
        long platform = number(device, CL10.CL_DEVICE_PLATFORM);
        return String.join(
                "\n",
                text((value, size) -> CL10.clGetPlatformInfo(platform, CL10.CL_PLATFORM_NAME, value, size)),
                text((value, size) -> CL10.clGetPlatformInfo(platform, CL10.CL_PLATFORM_VERSION, value, size)),
                text((value, size) -> CL10.clGetDeviceInfo(device, CL10.CL_DEVICE_NAME, value, size)),
                text((value, size) -> CL10.clGetDeviceInfo(device, CL10.CL_DEVICE_VERSION, value, size)),
                text((value, size) -> CL10.clGetDeviceInfo(device, CL10.CL_DRIVER_VERSION, value, size)));
    }

    static long number(long device, int property) {
        long[] value = new long[1];
        check(CL10.clGetDeviceInfo(device, property, value, null), "describing a device");
        return value[0];
    }

    static String text(Query query) {
        PointerBuffer size = PointerBuffer.allocateDirect(1);
        check(query.ask(null, size), "describing a device");
        ByteBuffer value = ByteBuffer.allocateDirect((int) size.get(0) + 1);
        check(query.ask(value, null), "describing a device");
        return MemoryUtil.memUTF8(value).trim();
    }

    static void check(int status, String doing) {
        if (status != CL10.CL_SUCCESS) {
            throw new DeviceException(
                    doing + " failed: " + ERRORS.getOrDefault(status, "refused") + " (OpenCL error " + status + ")");
        }
    }
}
