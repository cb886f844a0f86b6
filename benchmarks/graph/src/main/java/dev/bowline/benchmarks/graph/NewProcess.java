package dev.bowline.benchmarks.graph;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.bowline.benchmarks.graph.Peers.Peer;
import dev.bowline.benchmarks.graph.Ratios.Target;
import dev.bowline.gpu.Box;
import dev.bowline.gpu.DeviceChoice;
import dev.bowline.gpu.Field;
import dev.bowline.gpu.Graph;
import dev.bowline.gpu.GraphExecutor;
import dev.bowline.gpu.GraphSettings;
import dev.bowline.gpu.Grid;
import dev.bowline.gpu.Job;
import dev.bowline.gpu.Result;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;

/** An 80 × 50 hotspot chain as the first job of a JVM, under {@code auto} against {@code cpu}, by the report's time. */
public final class NewProcess {
    private static final int WIDTH = 80;
    private static final int HEIGHT = 50;
    private static final int POINTS = 1000;
    private static final int RUNS = 7;
    private static final Peer CPU = new Peer("device cpu", "", 1e-3);

    private record Sample(double millis, Grid z) {}

    private NewProcess() {}

    /** Runs the chain on the device choice that is named, and prints a line of the milliseconds and the cells. */
    public static void main(String[] arguments) {
        SplittableRandom random = new SplittableRandom(1);
        Field z = new Graph()
                .points(
                        random.doubles(POINTS, 0, WIDTH).toArray(),
                        random.doubles(POINTS, 0, HEIGHT).toArray())
                .splatDensity(WIDTH, HEIGHT, 2, new Box(0, 0, WIDTH, HEIGHT))
                .getisOrd(2);
        try (GraphExecutor executor =
                GraphExecutor.start(GraphSettings.defaults().withDevice(DeviceChoice.valueOf(arguments[0])))) {
            Result result = executor.run(Job.of(z, z.peak()));
            Timing.check(result.report().fallbacks().isEmpty(), result.report().summary());
            System.out.println(result.report().elapsed().toNanos() / 1e6 + ", "
                    + Arrays.toString(result.<Grid>get(z).toArray()).replaceAll("[\\[\\]]", ""));
        }
    }

    static void compare(Ratios table) throws IOException {
        List<Sample> auto = new ArrayList<>();
        List<Sample> cpu = new ArrayList<>();
        for (int run = 0; run < RUNS; run++) {
            auto.add(sample(DeviceChoice.AUTO));
            cpu.add(sample(DeviceChoice.CPU));
        }
        Sample ours = median(auto);
        Sample theirs = median(cpu);
        table.add(
                "80 × 50 hotspots in a new process, device auto",
                ours.millis(),
                ours.z(),
                List.of(new Peers.Run(CPU, Map.of("report", theirs.millis()), theirs.z())),
                "report",
                Target.of(2.0 / 3, CPU.name()));
    }

    private static Sample median(List<Sample> samples) {
        return samples.stream()
                .sorted(Comparator.comparingDouble(Sample::millis))
                .toList()
                .get(samples.size() / 2);
    }

    private static Sample sample(DeviceChoice device) throws IOException {
        Process process = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Dsun.misc.unsafe.memory.access=allow",
                        "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
                        "-cp",
                        System.getProperty("java.class.path"),
                        NewProcess.class.getName(),
                        device.name())
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        List<String> lines = new String(process.getInputStream().readAllBytes(), UTF_8)
                .lines()
                .toList();
        int status = process.onExit().join().exitValue();
        if (status != 0) {
            throw new IOException("the JVM for " + device + " ended with status " + status);
        }
        String[] numbers = lines.get(lines.size() - 1).split(", ", -1);
        float[] cells = new float[WIDTH * HEIGHT];
        for (int i = 0; i < cells.length; i++) {
            cells[i] = Float.parseFloat(numbers[i + 1]);
        }
        return new Sample(Double.parseDouble(numbers[0]), Grid.of(WIDTH, HEIGHT, cells));
    }
}
