package dev.bowline.benchmarks.machine;

import dev.bowline.actors.Bowline;
import dev.bowline.actors.Machine;
import dev.bowline.config.Programme;
import dev.bowline.core.Emission;
import dev.bowline.core.json.JsonObject;
import dev.bowline.persistence.Journals;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.DoubleStream;

/** How long one sender waits for its receipts while a journal of 1 GB with a million clews is trimmed to half. */
final class TrimStall {
    private static final int CLEWS = 1_000_000;
    private static final int BATCH = 1000;
    private static final String ID = "stall";
    private static final Programme PROGRAMME = Programme.parse("""
            pipeline: stall
            descriptors:
              - {id: pair, when: {a: a, b: b}, condition: a != null && b != null, writes: paired}
            """);

    static final List<String> FIGURES =
            List.of("ms, the median receipt", "ms, the slowest receipt", "s of sending", "MB on disk");

    /** The sender's waits in milliseconds, and how long it went on. */
    private record Waits(double median, double worst, double seconds) {}

    private TrimStall() {}

    /** The other process. Its arguments are the data folder, and the time up to which commits go. */
    public static void main(String[] arguments) {
        Journals.in(Path.of(arguments[0])).trim(ID, Duration.between(Instant.parse(arguments[1]), Instant.now()));
    }

    /** Each of the {@link #FIGURES} twice: with the trim, and before it. */
    static double[] measure(Path data, boolean inProcess) throws IOException {
        try (Machine machine =
                Bowline.machine(ID).programme(PROGRAMME).dataDirectory(data).start()) {
            fill(machine, 0, CLEWS / 2);
            Instant middle = Instant.now();
            fill(machine, CLEWS / 2, CLEWS);
            Waits alone = sendUntil(
                    machine,
                    CompletableFuture.runAsync(() -> {}, CompletableFuture.delayedExecutor(10, TimeUnit.SECONDS)));
            double before = Trial.bytesIn(data) / 1e6;
            Waits beside = sendUntil(
                    machine,
                    inProcess
                            ? machine.trim(Duration.between(middle, Instant.now()))
                                    .toCompletableFuture()
                            : trimInChild(data, middle));
            if (machine.firstOffset().toCompletableFuture().join() < CLEWS * 0.9) {
                throw new IllegalStateException("the first half of the log was not trimmed");
            }
            return new double[] {
                beside.median(),
                alone.median(),
                beside.worst(),
                alone.worst(),
                beside.seconds(),
                alone.seconds(),
                Trial.bytesIn(data) / 1e6,
                before
            };
        }
    }

    private static CompletableFuture<?> trimInChild(Path data, Instant cutoff) throws IOException {
        String java = ProcessHandle.current().info().command().orElseThrow();
        String classPath = System.getProperty("java.class.path");
        return new ProcessBuilder(
                        java, "-Xmx1g", "-cp", classPath, TrimStall.class.getName(), data.toString(), cutoff.toString())
                .inheritIO()
                .start()
                .onExit();
    }

    /** Each key gets a clew, and a fact of 1 KB that nothing collects. */
    private static void fill(Machine machine, int from, int to) {
        Random random = new Random(from);
        byte[] noise = new byte[480];
        for (int first = from; first < to; first += BATCH) {
            List<Emission> facts = new ArrayList<>();
            for (int n = first; n < first + BATCH; n++) {
                random.nextBytes(noise);
                facts.add(Emission.fact(Shop.key(n), "a", JsonObject.of("n", n)));
                facts.add(Emission.fact(
                        Shop.key(n),
                        "noted",
                        JsonObject.of("text", HexFormat.of().formatHex(noise))));
            }
            machine.emit(facts).toCompletableFuture().join();
        }
    }

    private static Waits sendUntil(Machine machine, CompletableFuture<?> end) {
        DoubleStream.Builder waits = DoubleStream.builder();
        long begun = System.nanoTime();
        while (!end.isDone()) {
            long start = System.nanoTime();
            machine.emit(Emission.fact("sender", "noted", JsonObject.EMPTY))
                    .toCompletableFuture()
                    .join();
            waits.add(Rounds.millisSince(start));
        }
        Object unused = end.join();
        double[] sorted = waits.build().sorted().toArray();
        return new Waits(sorted[sorted.length / 2], sorted[sorted.length - 1], Rounds.millisSince(begun) / 1000);
    }
}
