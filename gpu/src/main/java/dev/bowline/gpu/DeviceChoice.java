package dev.bowline.gpu;

import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Where to run. */
public enum DeviceChoice {
    /** A GPU if there is one, the graph fits on it, and the job has enough work to be worth it; else the CPU. */
    AUTO,
    /** A GPU, or an error: a node that would fall back to the CPU fails the run. */
    GPU,
    /** Any OpenCL device: a GPU if there is one, else a driver that runs on the CPU. */
    OPENCL,
    /** Plain Java on all cores. OpenCL is never loaded. */
    CPU;

    /** The device that this choice takes from among these; empty for plain Java, or if none will do. */
    public Optional<DeviceInfo> pick(List<DeviceInfo> devices) {
        return devices.stream()
                .filter(device -> this == OPENCL || (this != CPU && device.isGpu()))
                .max(Comparator.comparing(DeviceInfo::isGpu)
                        .thenComparing(device -> !device.sharesHostMemory())
                        .thenComparingLong(DeviceInfo::memoryBytes));
    }

    /** As it is written in settings. */
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
