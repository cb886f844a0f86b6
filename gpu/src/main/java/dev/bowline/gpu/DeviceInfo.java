package dev.bowline.gpu;

import dev.bowline.gpu.internal.device.OpenCl;
import java.util.List;

/**
 * An OpenCL device.
 *
 * @param sharesHostMemory whether it is built into the processor, where another GPU would have memory of its own
 * @param bufferBytesMax the largest single buffer that it allows
 */
public record DeviceInfo(
        String name, String platform, boolean isGpu, boolean sharesHostMemory, long memoryBytes, long bufferBytesMax) {

    /** This computer's OpenCL devices; none if it has no OpenCL. */
    public static List<DeviceInfo> all() {
        return OpenCl.devices().stream()
                .map(found -> new DeviceInfo(
                        found.name(),
                        found.platform(),
                        found.isGpu(),
                        found.sharesHostMemory(),
                        found.memoryBytes(),
                        found.bufferBytesMax()))
                .toList();
    }
}
