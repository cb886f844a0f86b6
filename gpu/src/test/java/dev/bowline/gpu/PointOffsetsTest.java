package dev.bowline.gpu;

import static org.assertj.core.api.Assertions.assertThat;

import com.aparapi.Kernel;
import dev.bowline.gpu.op.Call;
import dev.bowline.gpu.op.Cpu;
import dev.bowline.gpu.op.KernelOp;
import dev.bowline.gpu.op.Launcher;
import dev.bowline.gpu.op.Registry;
import dev.bowline.gpu.op.Signature;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class PointOffsetsTest {
    /** Moves each point half way to the origin. */
    private static final class Halve implements KernelOp {
        @Override
        public Signature signature() {
            return Signature.of("halve", "Halves.").input("in", Kind.POINTS).output("out", Kind.POINTS);
        }

        @Override
        public List<Shape> shapes(Call call) {
            return List.of(call.shape("in"));
        }

        @Override
        public void launch(Launcher device) {
            int count = device.shape("in").length();
            float[] in = device.input("in");
            float[] out = device.output("out");
            Kernel halve = new Kernel() {
                @Override
                public void run() {
                    int i = getGlobalId();
                    if (i < count) {
                        out[i] = in[i] * 0.5f;
                    }
                }
            };
            device.launch(halve, count);
        }

        @Override
        public void compute(Cpu cpu) {
            for (int i = 0; i < cpu.input("in").length; i++) {
                cpu.output("out")[i] = cpu.input("in")[i] * 0.5f;
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void anOpMayTakeAndGivePointsAsFloatsFromTheirOrigin(Way way) {
        Graph graph = new Graph(Registry.standard().with(new Halve()));
        Field points = graph.points(new double[] {5e8 - 1, 5e8, 5e8 + 1}, new double[] {6, 8, 12});

        Points halved = way.pull(graph.op1("halve", Map.of("in", points), Map.of()));

        assertThat(Oracles.rows(halved)).isDeepEqualTo(new double[][] {{5e8 - 0.5, 7}, {5e8, 8}, {5e8 + 0.5, 10}});
    }
}
