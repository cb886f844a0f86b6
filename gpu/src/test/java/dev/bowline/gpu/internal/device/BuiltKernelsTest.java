package dev.bowline.gpu.internal.device;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.aparapi.Kernel;
import dev.bowline.gpu.DeviceInfo;
import dev.bowline.gpu.Way;
import dev.bowline.gpu.internal.kernel.KernelCode;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.lwjgl.opencl.CL10;
import org.lwjgl.system.MemoryUtil;

class BuiltKernelsTest {
    private final KernelCode one = KernelCode.of(new Fill());
    private final KernelCode other = KernelCode.of(new Clear());
    private long device;
    private long context;

    private static final class Fill extends Kernel {
        final float[] cells = new float[1];

        @Override
        public void run() {
            cells[0] = 1;
        }
    }

    private static final class Clear extends Kernel {
        final float[] cells = new float[1];

        @Override
        public void run() {
            cells[0] = 0;
        }
    }

    @BeforeEach
    void open() {
        DeviceInfo info = Way.requireOpenCl();
        device = OpenCl.devices().get(DeviceInfo.all().indexOf(info)).handle();
        context = CL10.clCreateContext(null, device, null, MemoryUtil.NULL, null);
    }

    @AfterEach
    void close() {
        if (context != MemoryUtil.NULL) {
            CL10.clReleaseContext(context);
        }
    }

    @Test
    void aBinaryThatTheDriverRefusesIsBuiltAgainAndReplaced(@TempDir Path folder) {
        KernelCache cache = KernelCache.open(folder).orElseThrow();
        byte[] nonsense = new byte[100];
        try (BuiltKernels kernels = new BuiltKernels(context, device, cache)) {
            cache.write(kernels.key(one), nonsense);

            kernels.build(one);

            assertThat(cache.read(kernels.key(one)).orElseThrow()).isNotEqualTo(nonsense);
        }
    }

    @Test
    void trimmingForgetsTheLeastRecentlyUsed() {
        try (BuiltKernels kernels = new BuiltKernels(context, device, null)) {
            kernels.build(one);
            kernels.build(other);
            long used = kernels.handle(one);

            kernels.trim(1);

            assertThat(kernels.handle(one)).isEqualTo(used);
            assertThatThrownBy(() -> kernels.handle(other)).hasMessage("the kernel is not built");
            kernels.build(other);
            assertThat(kernels.handle(other)).isNotEqualTo(used);
        }
    }
}
