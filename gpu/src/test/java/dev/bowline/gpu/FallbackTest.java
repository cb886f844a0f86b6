package dev.bowline.gpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.aparapi.Kernel;
import dev.bowline.core.json.Json;
import dev.bowline.gpu.internal.device.DeviceException;
import dev.bowline.gpu.internal.kernel.KernelCode;
import dev.bowline.gpu.internal.kernel.Launch;
import dev.bowline.gpu.internal.run.Engine;
import dev.bowline.gpu.op.Call;
import dev.bowline.gpu.op.Cpu;
import dev.bowline.gpu.op.KernelOp;
import dev.bowline.gpu.op.Launcher;
import dev.bowline.gpu.op.Registry;
import dev.bowline.gpu.op.Signature;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The fifth invariant: a node that fails on the device is run on the CPU, that node alone, and the report says why. */
class FallbackTest {
    private final WatchedDevice device = new WatchedDevice();

    /** Each adds one to every cell on the CPU, and has a kernel with a fault. */
    enum Faulty implements KernelOp {
        UNTRANSLATABLE("Aparapi cannot translate"),
        UNBUILDABLE("does not build"),
        WRITES_NAN("NaN or an infinity"),
        WRITES_TO_ITS_INPUT("neither an output nor scratch"),
        READS_AND_WRITES_ONE_BUFFER("under another name"),
        WRITES_NOTHING("no kernel assigns to the output 'out'"),
        HOLDS_A_BOOLEAN("holds a boolean"),
        CANNOT_LAUNCH("launch");

        final String reason;

        Faulty(String reason) {
            this.reason = reason;
        }

        @Override
        public Signature signature() {
            return Signature.of("faulty", "Adds one.").input("in", Kind.GRID).output("out", Kind.GRID);
        }

        @Override
        public List<Shape> shapes(Call call) {
            return List.of(call.shape("in"));
        }

        @Override
        public void compute(Cpu cpu) {
            for (int i = 0; i < cpu.shape("in").length(); i++) {
                cpu.output("out")[i] = cpu.input("in")[i] + 1;
            }
        }

        @Override
        public void launch(Launcher device) {
            float[] in = device.input("in");
            float[] out = device.output("out");
            boolean flag = in.length == 0;
            switch (this) {
                case UNTRANSLATABLE ->
                    device.launch(
                            new Kernel() {
                                @Override
                                public void run() {
                                    out[0] = new StringBuilder().length();
                                }
                            },
                            1);
                case UNBUILDABLE ->
                    device.launch(
                            new Kernel() {
                                @Override
                                public void run() {
                                    float kernel = in[0]; // A keyword in OpenCL.
                                    out[0] = kernel;
                                }
                            },
                            1);
                case HOLDS_A_BOOLEAN ->
                    device.launch(
                            new Kernel() {
                                @Override
                                public void run() {
                                    out[0] = flag ? 1f : 0f;
                                }
                            },
                            1);
                case WRITES_NAN ->
                    device.launch(nanFromFive(in, out), device.shape("in").length());
                case WRITES_TO_ITS_INPUT -> device.launch(nanFromFive(out, in), 1);
                case READS_AND_WRITES_ONE_BUFFER -> device.launch(nanFromFive(out, out), 1);
                case WRITES_NOTHING -> device.launch(nanFromFive(in, device.floats(1)), 1);
                case CANNOT_LAUNCH -> device.launch(nanFromFive(in, out), 1, 1, 1 << 14, 1);
            }
        }

        private static Kernel nanFromFive(float[] in, float[] out) {
            return new Kernel() {
                @Override
                public void run() {
                    int i = getGlobalId();
                    if (i < out.length) {
                        out[i] = in[i] < 5f ? in[i] + 1f : sqrt(-in[i]);
                    }
                }
            };
        }
    }

    /** A threshold follows the fault, and would hide a NaN from a check of the sink alone. */
    private static Field around(Faulty faulty) {
        Graph graph = new Graph(Registry.standard().with(faulty));
        Field before = graph.grid(3, 1, new float[] {1, 2, 3}).times(2);
        return graph.op1("faulty", Map.of("in", before), Map.of()).threshold(4);
    }

    @ParameterizedTest
    @EnumSource
    void aFaultyKernelFallsBackAloneAndIsReported(Faulty faulty) {
        Field sink = around(faulty);
        for (Way way : List.of(Way.TIER_2, Way.TIER_1)) {
            Result result = way.executor().run(Job.of(sink));

            assertThat(result.<Grid>get(sink).toArray()).containsExactly(0, 1, 1);
            assertThat(result.report().nodes())
                    .extracting(Report.NodeRun::onDevice)
                    .containsExactly(true, false, true);
            assertThat(result.report().summary()).contains("faulty1 fell back to the CPU: ", faulty.reason);
            Json node = result.report().toJson().path("nodes").asArray().get(1);
            assertThat(node.path("ranOn").asString()).isEqualTo("cpu");
            assertThat(node.path("fallback").asString()).isNotBlank().contains(faulty.reason);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"UNTRANSLATABLE", "UNBUILDABLE", "WRITES_NAN"})
    void askingForTheGpuTurnsAFallbackIntoAnError(Faulty faulty) {
        try (Engine engine = device.engine(Way.TIER_2.settings().withDevice(DeviceChoice.GPU))) {
            assertThatThrownBy(() -> WatchedDevice.run(engine, Job.of(around(faulty))))
                    .isInstanceOf(GraphException.class)
                    .hasMessageContainingAll("node 'faulty1'", faulty.reason, "allows no fallback");
            assertThat(device.held).isEmpty();
        }
    }

    @Test
    void nanOnALaterTickStartsOverFromTheFirstStateAndRepeatsNoFrame() {
        Graph graph = new Graph(Registry.standard().with(Faulty.WRITES_NAN));
        Field count = graph.feedback(graph.grid(1, 1, new float[1]));
        count.close(graph.op1("faulty", Map.of("in", count.times(1)), Map.of()).times(1));
        State state = new State();
        Way.TIER_2.executor().advance(count, 2, state);
        List<Double> frames = new CopyOnWriteArrayList<>();

        Result result = Way.TIER_2
                .executor()
                .run(Job.of(count)
                        .steps(7)
                        .from(state)
                        .frames(1, (tick, sinks) -> frames.add(sinks.get(count).get(0, 0))));

        assertThat(frames).containsExactly(2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0);
        assertThat(result.report().fallbacks()).extracting(Report.NodeRun::id).containsExactly("faulty1");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 4999, 10_006})
    void oneBadCellAnywhereIsFound(int bad) {
        Graph graph = new Graph(Registry.standard().with(Faulty.WRITES_NAN));
        float[] cells = new float[10_007];
        cells[bad] = 5;
        Field sink = graph.op1("faulty", Map.of("in", graph.grid(cells.length, 1, cells)), Map.of());

        assertThat(runChecked(Job.of(sink)).fallbacks()).hasSize(1);
    }

    @Test
    void aFailedAllocationMovesTheNodeThatNeededIt() {
        Field peak =
                new Graph().grid(40, 40, RandomGraphs.cells(1600, 3)).invert().peak();
        device.saboteur = (call, arguments) -> {
            if (call.equals("allocate") && (long) arguments[0] == 3 * Double.BYTES) {
                throw new DeviceException("out of memory");
            }
        };

        Report report = runChecked(Job.of(peak));

        assertThat(report.nodes())
                .extracting(Report.NodeRun::fallback)
                .containsExactly(Optional.empty(), Optional.of("out of memory"));
    }

    @Test
    void aFailureThatShowsOnlyWhenTheQueueDrainsIsTracedToItsNode() {
        AtomicBoolean poisoned = new AtomicBoolean();
        device.saboteur = (call, arguments) -> {
            if (call.equals("launch") && ((Launch) arguments[0]).code().source().contains("exp(")) {
                poisoned.set(true);
            } else if (call.equals("finish") && poisoned.getAndSet(false)) {
                throw new DeviceException("out of resources");
            }
        };

        Report report = runChecked(Job.of(new Graph()
                .grid(2, 1, new float[] {0, 1})
                .invert()
                .softThreshold(0.5, 1000)
                .invert()));

        assertThat(report.fallbacks()).extracting(Report.NodeRun::id).containsExactly("threshold1");
    }

    @Test
    void aNodeThatFailsInAFusedPassFallsBackAloneAndTheOthersAreFusedAgain() {
        device.saboteur = (call, arguments) -> {
            if (call.equals("build") && ((KernelCode) arguments[0]).source().contains("sqrt(")) {
                throw new DeviceException("no roots");
            }
        };
        Field before = new Graph().grid(2, 1, new float[] {-3, -8}).invert().times(4);

        Report report = runChecked(Job.of(before.formula("sqrt(a)").times(2).invert()));

        assertThat(report.fallbacks()).extracting(Report.NodeRun::id).containsExactly("formula1");
        assertThat(report.fused())
                .extracting(Report.Group::nodes)
                .containsExactly(List.of("invertField1", "scaleField1"), List.of("scaleField2", "invertField2"));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aLongSimulationSurvivesTheFallbackOfAllItsLoopOrAPart(boolean all) {
        device.saboteur = (call, arguments) -> {
            if (call.equals("build") && ((KernelCode) arguments[0]).source().contains("sqrt(")) {
                throw new DeviceException("no roots");
            }
        };
        Graph graph = new Graph();
        Field count = graph.feedback(graph.grid(2, 1, new float[] {1, 2}));
        Field next = count.formula("a + sqrt(4)");
        count.close(all ? next : next.invert());

        Report report = runChecked(Job.of(count.times(2)).steps(41));

        assertThat(report.fallbacks()).extracting(Report.NodeRun::id).containsExactly("formula1");
        assertThat(report.fused().stream().anyMatch(group -> group.ticks() > 1)).isEqualTo(all);
    }

    @ParameterizedTest
    @ValueSource(strings = {"allocate", "upload", "download", "status", "copy", "zero", "barrier", "launch", "finish"})
    void aDeviceThatAlwaysFailsAtOneThingStillGivesTheAnswer(String broken) {
        Graph graph = new Graph();
        Field state = graph.feedback(graph.grid(2, 1, new float[] {1, 2}));
        state.close(state.times(2).invert());
        device.saboteur = (call, arguments) -> {
            if (call.equals(broken)) {
                throw new DeviceException("broken");
            }
        };

        assertThat(runChecked(Job.of(state).steps(3)).summary()).contains("fell back to the CPU: broken");
    }

    @ParameterizedTest
    @EnumSource
    void notFiniteOnTheCpuTooIsAnError(Way way) {
        Field overflow =
                new Graph().grid(2, 1, new float[] {1, 1e30f}).times(1e30).threshold(0);

        GraphExecutor executor = way.executor();

        assertThatThrownBy(() -> executor.run(Job.of(overflow)))
                .hasMessage(
                        "node 'scaleField1': in its output 'out', row 1, column 2 is Infinity, not a finite number");
    }

    @Test
    void autoTakesTheBestGpuAndNeverADriverOnTheCpu() {
        DeviceInfo driver = new DeviceInfo("driver", "p", false, true, 900, 900);
        DeviceInfo builtIn = new DeviceInfo("built in", "p", true, true, 800, 800);
        DeviceInfo card = new DeviceInfo("card", "p", true, false, 100, 100);
        Job job = Job.of(new Graph().grid(128, 128, new float[128 * 128]).boxSum(1024));
        Function<DeviceChoice, Result> withDriverOnly = choice -> WatchedDevice.run(
                new Engine(GraphSettings.defaults().withDevice(choice), () -> List.of(driver), info -> null), job);

        assertThat(DeviceChoice.AUTO.pick(List.of(driver, builtIn, card))).contains(card);
        assertThat(DeviceChoice.OPENCL.pick(List.of(driver, builtIn))).contains(builtIn);
        assertThat(DeviceChoice.OPENCL.pick(List.of(driver))).contains(driver);
        assertThat(DeviceChoice.AUTO.pick(List.of(driver))).isEmpty();
        assertThat(withDriverOnly.apply(DeviceChoice.AUTO).report().summary())
                .startsWith("1 node on the CPU")
                .doesNotContain("fell");
        assertThatThrownBy(() -> withDriverOnly.apply(DeviceChoice.GPU))
                .isInstanceOf(NoDeviceException.class)
                .hasMessageContaining("only driver");
    }

    /** Runs on the watched device, and holds it to the CPU's values and to releasing all that it took. */
    private Report runChecked(Job job) {
        try (Engine engine = device.engine(Way.TIER_2.settings())) {
            Result result = WatchedDevice.run(engine, job);
            assertThat(result.values()).isEqualTo(Way.CPU.run(job).values());
            assertThat(device.held).isEmpty();
            return result.report();
        }
    }
}
