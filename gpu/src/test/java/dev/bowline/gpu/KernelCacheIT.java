package dev.bowline.gpu;

import static org.assertj.core.api.Assertions.assertThat;

import com.typesafe.config.ConfigFactory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Whole JVMs that share one folder of built kernels. */
class KernelCacheIT {
    private static final String BUILT = "from source";
    private static final String LOADED = "from the kernel cache";

    @TempDir
    Path folder;

    /** Takes the value of {@code kernel-cache}. */
    public static void main(String[] arguments) {
        GraphSettings settings =
                GraphSettings.from(ConfigFactory.parseMap(Map.of("device", "opencl", "kernel-cache", arguments[0])));
        try (GraphExecutor executor = GraphExecutor.start(settings)) {
            System.out.println(answer(executor));
        }
    }

    private static String answer(GraphExecutor executor) {
        Field z = new Graph()
                .grid(40, 30, RandomGraphs.cells(40 * 30, 1))
                .laplacian()
                .getisOrd(2);
        Result result = executor.run(Job.of(z));
        return "fallbacks " + result.report().fallbacks() + ", cells "
                + Arrays.deepHashCode(Oracles.rows(result.<Grid>get(z)));
    }

    @Test
    void processesFillItAtOnceAndLaterOnesBuildOnlyWhatIsDamaged() throws Exception {
        assertThat(run("off", 1).get(0)).contains(BUILT);
        assertThat(folder.resolve("bowline")).doesNotExist();

        run("auto", 4);
        List<Path> files = kept();
        assertThat(files).hasSizeGreaterThan(1).allMatch(file -> file.toString().endsWith(".kernel"));
        assertThat(run("auto", 3))
                .allSatisfy(log -> assertThat(log).contains(LOADED).doesNotContain(BUILT));

        byte[] whole = Files.readAllBytes(files.get(0));
        Files.write(files.get(0), Arrays.copyOf(whole, whole.length / 2));
        assertThat(run(files.get(0).getParent().toString(), 1).get(0)).containsOnlyOnce(BUILT);
        assertThat(run("auto", 1).get(0)).doesNotContain(BUILT);
        assertThat(kept()).isEqualTo(files);

        assertThat(run(files.get(0).resolve("under a file").toString(), 1).get(0))
                .contains("Built kernels are not kept in", BUILT);
    }

    private List<Path> kept() throws IOException {
        try (Stream<Path> files = Files.list(folder.resolve("bowline/kernels"))) {
            return files.sorted().toList();
        }
    }

    /** Runs this many JVMs at once, holds each to Tier 1's bits, and gives what they printed. */
    private List<String> run(String setting, int count) throws Exception {
        String expected = answer(Way.TIER_1.executor());
        Path driverCache = Files.createTempDirectory(folder, "pocl");
        List<Process> processes = new ArrayList<>();
        List<String> logs = new ArrayList<>();
        try {
            for (int i = 0; i < count; i++) {
                ProcessBuilder jvm = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-Dorg.slf4j.simpleLogger.log.dev.bowline.gpu.internal.device=debug",
                        "-cp",
                        System.getProperty("java.class.path"),
                        KernelCacheIT.class.getName(),
                        setting);
                jvm.environment().put("XDG_CACHE_HOME", folder.toString());
                // PoCL has a cache too. Each round starts with that empty, so that only ours can spare a build.
                jvm.environment().put("POCL_CACHE_DIR", driverCache.toString());
                processes.add(jvm.redirectErrorStream(true)
                        .redirectOutput(folder.resolve(i + ".log").toFile())
                        .start());
            }
            for (int i = 0; i < count; i++) {
                assertThat(processes.get(i).waitFor(5, TimeUnit.MINUTES)).isTrue();
                logs.add(Files.readString(folder.resolve(i + ".log")));
                assertThat(logs.get(i)).contains("fallbacks []", expected);
                assertThat(processes.get(i).exitValue()).isZero();
            }
        } finally {
            processes.forEach(Process::destroyForcibly);
        }
        return logs;
    }
}
