package dev.bowline.gpu;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Assumptions;

/** The three ways to run a node. Each has one executor for all tests, so that each kernel is built once. */
public enum Way {
    CPU,
    TIER_1,
    TIER_2;

    private static final Map<Way, GraphExecutor> EXECUTORS = new ConcurrentHashMap<>();

    /** The OpenCL device. With none, the test is skipped, unless CI=true. */
    public static DeviceInfo requireOpenCl() {
        Optional<DeviceInfo> device = DeviceChoice.OPENCL.pick(DeviceInfo.all());
        if (device.isEmpty()) {
            assertThat(System.getenv("CI")).as("CI must have an OpenCL device").isNotEqualTo("true");
            Skipped.announce();
            Assumptions.abort("there is no OpenCL device");
        }
        return device.orElseThrow();
    }

    /** Call it before expecting an exception, or the skipping of the test would be taken for that. */
    public void requireDevice() {
        if (this != CPU) {
            requireOpenCl();
        }
    }

    public GraphSettings settings() {
        requireDevice();
        if (this == CPU) {
            return GraphSettings.defaults().withDevice(DeviceChoice.CPU);
        }
        return GraphSettings.defaults().withDevice(DeviceChoice.OPENCL).withTier(this == TIER_1 ? 1 : 2);
    }

    public GraphExecutor executor() {
        return EXECUTORS.computeIfAbsent(this, way -> GraphExecutor.start(settings()));
    }

    /** Runs a job, and holds it to having run this way, with no fallback. */
    public Result run(Job job) {
        Result result = executor().run(job);
        assertThat(result.report().fallbacks()).isEmpty();
        assertThat(result.report().tier())
                .isEqualTo(this == CPU ? 0 : settings().tier());
        return result;
    }

    @SuppressWarnings("TypeParameterUnusedInFormals")
    public <V extends Value> V pull(Field field) {
        return run(Job.of(field)).get(field);
    }

    private static final class Skipped {
        static {
            System.err.println(
                    "No OpenCL device: the tests of kernels are skipped. On Debian, install pocl-opencl-icd.");
        }

        static void announce() {}
    }
}
