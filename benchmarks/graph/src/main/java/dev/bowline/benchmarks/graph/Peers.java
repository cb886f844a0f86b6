package dev.bowline.benchmarks.graph;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.bowline.gpu.Grid;
import dev.bowline.gpu.Kind;
import dev.bowline.gpu.Value;
import dev.bowline.gpu.io.Npy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs the peers, each in a Python process of its own, on Bowline's inputs. */
final class Peers implements AutoCloseable {
    private static final int UNAVAILABLE = 3;
    private static final int STOPPED = 4;

    /**
     * @param id its name in {@code peers.py}
     * @param tolerance how far a cell of its answer may be from Bowline's
     */
    record Peer(String name, String id, double tolerance) {}

    /** @param answer null if it was stopped, and would have taken longer than its measurements */
    record Run(
            Peer peer,
            Map<String, Double> measurements,
            @Nullable Grid answer) {
        double millis(String measurement) {
            return requireNonNull(measurements.get(measurement), measurement);
        }
    }

    private final Path folder;
    private final Ratios table;

    Peers(Ratios table) throws IOException {
        this.table = table;
        this.folder = Files.createTempDirectory("bowline-benchmark");
    }

    /** The runs of those peers that gave an answer or were stopped. The table gets a note for each other. */
    List<Run> run(Map<String, Value> inputs, Peer... peers) throws IOException {
        for (Map.Entry<String, Value> input : inputs.entrySet()) {
            Files.write(folder.resolve(input.getKey() + ".npy"), Npy.write(input.getValue()));
        }
        List<Run> runs = new ArrayList<>();
        for (Peer peer : peers) {
            table.attempt(peer.id(), () -> run(peer).ifPresent(runs::add));
        }
        return runs;
    }

    private Optional<Run> run(Peer peer) throws IOException {
        Path answer = folder.resolve("answer.npy");
        Files.deleteIfExists(answer);
        Printed printed = python(peer.name(), peer.id());
        if (Files.exists(answer)) {
            return Optional.of(
                    new Run(peer, printed.measurements(), (Grid) Npy.read(Files.readAllBytes(answer), Kind.GRID)));
        }
        return printed.status() == STOPPED
                ? Optional.of(new Run(peer, printed.measurements(), null))
                : Optional.empty();
    }

    void describeCard() throws IOException {
        Peer peer = new Peer("The card's own speed", "card/cupy", 0);
        Printed printed = python(peer.name(), peer.id());
        if (printed.status() == 0) {
            Run card = new Run(peer, printed.measurements(), null);
            table.note("A copy on the card reads and writes " + Ratios.rounded(2000 / card.millis("copy"))
                    + " GB/s, and the bus carries " + Ratios.rounded(1000 / card.millis("bus")) + " GB/s.");
        }
    }

    private record Printed(int status, String text) {
        /** A library may print lines of its own between them. */
        Map<String, Double> measurements() {
            return text.lines()
                    .filter(line -> line.matches("[a-z]+\t[0-9.e+-]+"))
                    .map(line -> line.split("\t", 2))
                    .collect(Collectors.toMap(cells -> cells[0], cells -> Double.valueOf(cells[1])));
        }
    }

    private Printed python(String name, String id) throws IOException {
        String python = System.getenv().getOrDefault("PYTHON", "python3");
        Path output = folder.resolve("output.txt"); // Not a pipe, which a compiler's workers could hold open.
        Process process;
        try {
            process = new ProcessBuilder(python, System.getProperty("peers.script"), id, folder.toString())
                    .redirectOutput(output.toFile())
                    .redirectError(ProcessBuilder.Redirect.INHERIT)
                    .start();
        } catch (IOException e) {
            table.note("The peers were left out: '" + python + "' does not start. PYTHON names another interpreter.");
            return new Printed(UNAVAILABLE, "");
        }
        int status = process.onExit().join().exitValue();
        String text = Files.readString(output, UTF_8).strip();
        if (status == UNAVAILABLE) {
            table.note(name + " was left out: " + text + ".");
        } else if (status != 0 && status != STOPPED) {
            table.fail(id + " ended with status " + status);
        }
        return new Printed(status, text);
    }

    /** The most by which two cells differ; infinite if the sizes do. */
    static double difference(Grid a, Grid b) {
        if (a.width() != b.width() || a.height() != b.height()) {
            return Double.POSITIVE_INFINITY;
        }
        float[] ours = a.toArray();
        float[] theirs = b.toArray();
        return IntStream.range(0, ours.length)
                .mapToDouble(i -> Math.abs(ours[i] - theirs[i]))
                .reduce(0, Math::max);
    }

    @Override
    public void close() throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            for (Path file : files.toList()) {
                Files.delete(file);
            }
        }
        Files.delete(folder);
    }
}
