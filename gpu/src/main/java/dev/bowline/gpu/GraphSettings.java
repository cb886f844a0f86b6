package dev.bowline.gpu;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigFactory;
import dev.bowline.core.HeapShare;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How an executor runs graphs. Immutable. Each setting is explained under {@code bowline.graph} in reference.conf. */
public final class GraphSettings {
    private final DeviceChoice device;
    private final int tier;
    private final long cacheBytes;
    private final long deviceBytesMax;
    private final int queueMax;
    private final long heapBytesMax;
    private final LongSupplier loan;
    private final @Nullable Path kernelCache;

    private GraphSettings(
            DeviceChoice device,
            int tier,
            long cacheBytes,
            long deviceBytesMax,
            int queueMax,
            long heapBytesMax,
            LongSupplier loan,
            @Nullable Path kernelCache) {
        require(tier == 1 || tier == 2, "tier must be 1 or 2");
        require(cacheBytes >= 0, "cache-size must not be negative");
        require(deviceBytesMax > 0, "device-memory-max must be positive");
        require(queueMax >= 0, "queue-max must not be negative");
        this.device = device;
        this.tier = tier;
        this.cacheBytes = cacheBytes;
        this.deviceBytesMax = deviceBytesMax;
        this.queueMax = queueMax;
        this.heapBytesMax = heapBytesMax;
        this.loan = loan;
        this.kernelCache = kernelCache;
    }

    /** Those of reference.conf: the best device there is, Tier 2, and no cache of values. A run may take 80% of the heap. */
    public static GraphSettings defaults() {
        return from(ConfigFactory.empty()).withHeapBytesMax(Runtime.getRuntime().maxMemory() / 5 * 4);
    }

    /**
     * Reads a {@code bowline.graph} section, taking what it lacks from reference.conf. These are for an executor that
     * runs beside machines, so a run may take only {@link HeapShare#GRAPHS}.
     */
    public static GraphSettings from(Config section) {
        Config config = section.withFallback(
                ConfigFactory.parseResources(GraphSettings.class.getClassLoader(), "reference.conf")
                        .getConfig("bowline.graph"));
        String name = config.getString("device");
        DeviceChoice device = Arrays.stream(DeviceChoice.values())
                .filter(choice -> choice.name().equalsIgnoreCase(name))
                .findFirst()
                .orElseThrow(() -> new ConfigException.BadValue(
                        config.getValue("device").origin(),
                        "bowline.graph.device",
                        "must be auto, gpu, opencl or cpu"));
        boolean unlimited = config.getString("device-memory-max").equals("all");
        return new GraphSettings(
                device,
                config.getInt("tier"),
                config.getBytes("cache-size"),
                unlimited ? Long.MAX_VALUE : config.getBytes("device-memory-max"),
                config.getInt("queue-max"),
                HeapShare.GRAPHS.bytes(),
                () -> 0,
                kernelCache(config.getString("kernel-cache")));
    }

    private static @Nullable Path kernelCache(String setting) {
        require(!setting.isBlank(), "kernel-cache must be a folder, auto or off");
        if (!setting.equals("auto")) {
            return setting.equals("off") ? null : Path.of(setting);
        }
        // The XDG specification has a relative path ignored. Java's user.home is "?" for a user who has no home.
        return Stream.of(
                        Path.of(System.getenv().getOrDefault("XDG_CACHE_HOME", "")),
                        Path.of(System.getProperty("user.home"), ".cache"))
                .filter(Path::isAbsolute)
                .findFirst()
                .map(caches -> caches.resolve("bowline").resolve("kernels"))
                .orElse(null);
    }

    public GraphSettings withDevice(DeviceChoice choice) {
        return new GraphSettings(choice, tier, cacheBytes, deviceBytesMax, queueMax, heapBytesMax, loan, kernelCache);
    }

    /** 2 keeps buffers on the device; 1 runs each kernel through Aparapi, copying in and out. */
    public GraphSettings withTier(int number) {
        return new GraphSettings(device, number, cacheBytes, deviceBytesMax, queueMax, heapBytesMax, loan, kernelCache);
    }

    /** How much of what it computes the executor keeps for later pulls; 0 for nothing. */
    public GraphSettings withCacheBytes(long bytes) {
        return new GraphSettings(device, tier, bytes, deviceBytesMax, queueMax, heapBytesMax, loan, kernelCache);
    }

    /** The most device memory to use, if the device has more. */
    public GraphSettings withDeviceBytesMax(long bytes) {
        return new GraphSettings(device, tier, cacheBytes, bytes, queueMax, heapBytesMax, loan, kernelCache);
    }

    /** How many jobs may wait behind the one that runs. */
    public GraphSettings withQueueMax(int jobs) {
        return new GraphSettings(device, tier, cacheBytes, deviceBytesMax, jobs, heapBytesMax, loan, kernelCache);
    }

    /** The most heap that a run and the cache may take together. Waiting jobs may hold a quarter as much. */
    public GraphSettings withHeapBytesMax(long bytes) {
        return new GraphSettings(device, tier, cacheBytes, deviceBytesMax, queueMax, bytes, loan, kernelCache);
    }

    /** The folder in which built kernels are kept for later processes; null for none. */
    public GraphSettings withKernelCache(@Nullable Path folder) {
        return new GraphSettings(device, tier, cacheBytes, deviceBytesMax, queueMax, heapBytesMax, loan, folder);
    }

    /** Each run may also borrow as much heap as this gives when the run begins. */
    GraphSettings withLoan(LongSupplier bytes) {
        return new GraphSettings(device, tier, cacheBytes, deviceBytesMax, queueMax, heapBytesMax, bytes, kernelCache);
    }

    public DeviceChoice device() {
        return device;
    }

    public int tier() {
        return tier;
    }

    public long cacheBytes() {
        return cacheBytes;
    }

    public Optional<Path> kernelCache() {
        return Optional.ofNullable(kernelCache);
    }

    public long deviceBytesMax() {
        return deviceBytesMax;
    }

    public int queueMax() {
        return queueMax;
    }

    public long heapBytesMax() {
        return heapBytesMax;
    }

    /** The most heap that a run may take if it begins now: {@link #heapBytesMax}, and in a machine what it may borrow. */
    public long heapBytesForRun() {
        return heapBytesMax + Math.max(0, loan.getAsLong());
    }

    private static void require(boolean condition, String message) {
        if (!condition) {
            throw new IllegalArgumentException("bowline.graph." + message);
        }
    }
}
