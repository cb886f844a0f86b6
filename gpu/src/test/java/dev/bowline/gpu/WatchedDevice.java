package dev.bowline.gpu;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.gpu.internal.device.Device;
import dev.bowline.gpu.internal.device.OpenClDevice;
import dev.bowline.gpu.internal.run.Engine;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;

/** The real OpenCL device, with its calls written down and a way to make any of them fail. */
final class WatchedDevice {
    /** Shared by all tests and never closed, so that each kernel is built once. */
    private static final Map<DeviceInfo, Device> OPEN = new ConcurrentHashMap<>();

    /** "upload", "launch" and so on. A look at the status word is "status". */
    final List<String> calls = new ArrayList<>();

    final Set<Device.Buffer> held = new HashSet<>();
    long peakBytes;

    /** Is shown each call, and may throw. */
    BiConsumer<String, Object[]> saboteur = (call, arguments) -> {};

    /** An engine that takes this device for a GPU. */
    Engine engine(GraphSettings settings) {
        DeviceInfo real = Way.requireOpenCl();
        DeviceInfo gpu =
                new DeviceInfo(real.name(), real.platform(), true, false, real.memoryBytes(), real.bufferBytesMax());
        return new Engine(
                settings,
                () -> List.of(gpu),
                info -> watch(OPEN.computeIfAbsent(
                        real, first -> new OpenClDevice(first, new AtomicLong(), Optional.empty()))));
    }

    static Result run(Engine engine, Job job) {
        return job.runOn(engine, () -> false, fraction -> {});
    }

    long heldBytes() {
        return held.stream().mapToLong(Device.Buffer::bytes).sum();
    }

    private Device watch(Device device) {
        return (Device) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {Device.class}, (proxy, method, arguments) -> {
                    String call = method.getName().equals("download") && arguments[1] instanceof int[]
                            ? "status"
                            : method.getName();
                    calls.add(call);
                    saboteur.accept(call, arguments);
                    try {
                        Object result = call.equals("close") ? null : method.invoke(device, arguments);
                        if (call.equals("allocate")) {
                            held.add((Device.Buffer) result);
                            peakBytes = Math.max(peakBytes, heldBytes());
                        } else if (call.equals("release")) {
                            assertThat(held.remove((Device.Buffer) arguments[0]))
                                    .as("a buffer is released once")
                                    .isTrue();
                        }
                        return result;
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                });
    }
}
