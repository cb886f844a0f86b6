package dev.bowline.benchmarks.machine;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** Runs the trials one after another, each in a new JVM and folder, and prints their ratios. */
public final class Main {
    private static final String LINE = "%-44s %12s  %-28s %12s %8s  %-8s %s%n";

    private final Map<Trial, List<Double>> figures = new EnumMap<>(Trial.class);
    private final StringBuilder table =
            new StringBuilder(String.format(Locale.ROOT, LINE, "", "Bowline", "Against", "", "Ratio", "Target", ""));

    private Main() {}

    public static void main(String[] arguments) {
        Main main = new Main();
        switch (String.join(" ", arguments)) {
            case "" -> {
                main.speed();
                main.scale();
                main.questions();
                main.growth();
                main.trim();
                main.postgres();
            }
            case "speed" -> main.speed();
            case "scale" -> main.scale();
            case "questions" -> main.questions();
            case "growth" -> main.growth();
            case "trim" -> main.trim();
            case "postgres" -> main.postgres();
            default -> {
                System.err.println(
                        "usage: benchmarks/run machine [speed | scale | questions | growth | trim | postgres | soak | kafka]");
                System.exit(2);
            }
        }
        System.out.printf(
                Locale.ROOT,
                "%d cores, Java %s; a synced write takes %.3f ms%n%n%s",
                Runtime.getRuntime().availableProcessors(),
                Runtime.version(),
                main.figure(Trial.SYNC),
                main.table);
    }

    private void speed() {
        String batched = "keys/s, 1,000 facts a submission";
        atLeast(
                250,
                batched,
                figure(Trial.BOWLINE),
                "DBOS, best of bulk and not",
                Math.max(figure(Trial.DBOS), figure(Trial.DBOS_BULK)));
        atLeast(
                250,
                "the same, with payloads as records",
                figure(Trial.BOWLINE_RECORDS),
                "DBOS, best of bulk and not",
                Math.max(figure(Trial.DBOS), figure(Trial.DBOS_BULK)));
        row(batched, figure(Trial.BOWLINE), "Drools, in memory", figure(Trial.DROOLS), "", "");
        atLeast(
                1.0 / 3,
                "keys/s, with 100,000 keys open",
                figure(Trial.BOWLINE_OPEN_KEYS),
                "Drools, in memory",
                figure(Trial.DROOLS_OPEN_KEYS));
        atLeast(100, "keys/s, one fact a submission", figure(Trial.BOWLINE_SINGLY), "DBOS", figure(Trial.DBOS));
        atMost(
                1.0 / 3,
                "ms, a lone key's last fact to its result",
                figure(Trial.BOWLINE_LONE_KEY),
                "DBOS",
                figure(Trial.DBOS_LONE_KEY));
    }

    private void scale() {
        atMost(1.2, "ns a fact, 10,000 other knots", nanos(Trial.BOWLINE_OTHER_KNOTS), "none", nanos(Trial.BOWLINE));
        atMost(
                1.2,
                "ns a fact, 1,000,000 keys open",
                nanos(Trial.BOWLINE_TENFOLD_KEYS),
                "100,000 open",
                nanos(Trial.BOWLINE_OPEN_KEYS));
        atMost(1, "MiB live, 1,000,000 half-joined keys", figure(Trial.HALF_JOINED), "the budget", 512);
        atMost(1, "MiB live, 10,000,000 finished keys", figure(Trial.FINISHED), "the heap that it ran in", 256);
        atMost(1, "bytes stored a key", figure(Trial.STORAGE), "the budget", 400);
        atMost(
                1.5,
                "ms to restart at 10,000,000 tuples",
                figure(Trial.RESTART_LONG),
                "at 1,000,000",
                figure(Trial.RESTART_SHORT));
    }

    private void questions() {
        for (int i = 0; i < Questions.FIGURES.size(); i++) {
            boolean isHeap = i == Questions.FIGURES.size() - 1;
            atMost(
                    isHeap ? 1.2 : 3,
                    Questions.FIGURES.get(i) + ", 18,000,000 tuples",
                    figure(Trial.QUESTIONS_LONG, i),
                    "900,000 tuples",
                    figure(Trial.QUESTIONS_SHORT, i));
        }
    }

    private void growth() {
        for (Growth growth : Growth.values()) {
            Trial trial = Trial.valueOf(growth.name());
            String name = growth.name().toLowerCase(Locale.ROOT) + ", " + number(growth.size);
            atMost(1.5, name + ": microseconds for one", figure(trial, 0), "a tenth as many", figure(trial, 2));
            atMost(1.5, name + ": bytes stored for one", figure(trial, 1), "a tenth as many", figure(trial, 3));
        }
    }

    private void trim() {
        for (Trial trial : List.of(Trial.TRIM_INSIDE, Trial.TRIM_OUTSIDE)) {
            String where = trial == Trial.TRIM_INSIDE ? ", Machine.trim" : ", another process";
            for (int i = 0; i < TrimStall.FIGURES.size(); i++) {
                row(
                        TrimStall.FIGURES.get(i) + where,
                        figure(trial, 2 * i),
                        "before the trim",
                        figure(trial, 2 * i + 1),
                        "",
                        "");
            }
        }
    }

    private void postgres() {
        row(
                "keys/s, one fact a submission, PostgreSQL",
                figure(Trial.POSTGRES),
                "SQLite",
                figure(Trial.BOWLINE_SINGLY),
                "",
                "");
        row(
                "the same, as a cluster of one node",
                figure(Trial.CLUSTER),
                "SQLite",
                figure(Trial.BOWLINE_SINGLY),
                "",
                "");
        row(
                "bytes stored a key, in that cluster",
                figure(Trial.CLUSTER_STORAGE),
                "SQLite, in batches",
                figure(Trial.STORAGE),
                "",
                "");
    }

    private double nanos(Trial keysPerSecond) {
        return 1e9 / 3 / figure(keysPerSecond);
    }

    private void atLeast(double target, String what, double ours, String peer, double theirs) {
        row(what, ours, peer, theirs, ">= " + number(target), ours / theirs >= target ? "met" : "MISSED");
    }

    private void atMost(double target, String what, double ours, String peer, double theirs) {
        row(what, ours, peer, theirs, "<= " + number(target), ours / theirs <= target ? "met" : "MISSED");
    }

    private void row(String what, double ours, String peer, double theirs, String target, String verdict) {
        table.append(String.format(
                Locale.ROOT, LINE, what, number(ours), peer, number(theirs), number(ours / theirs), target, verdict));
    }

    private static String number(double value) {
        return String.format(Locale.ROOT, value < 10 ? "%.2f" : "%,.0f", value);
    }

    private double figure(Trial trial) {
        return figure(trial, 0);
    }

    private double figure(Trial trial, int index) {
        List<Double> all = figures.computeIfAbsent(trial, Main::run);
        return all.isEmpty() ? Double.NaN : all.get(index);
    }

    /** A trial that fails, as by running out of its heap, has no figure and misses its target. */
    private static List<Double> run(Trial trial) {
        try {
            Path data = Files.createTempDirectory("bowline-benchmark-");
            Process process = jvm(trial.heap, List.of(Trial.class.getName(), trial.name(), data.toString()))
                    .start();
            String printed = new String(process.getInputStream().readAllBytes(), UTF_8).strip();
            int status = process.onExit().join().exitValue();
            System.err.println(trial + " " + printed);
            delete(data);
            return status == 0
                    ? Stream.of(printed.split(" ", -1)).map(Double::valueOf).toList()
                    : List.of();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A JVM on this one's class path, with a heap of a fixed size. */
    static ProcessBuilder jvm(String heap, List<String> arguments) {
        Stream<String> java = Stream.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xms" + heap,
                "-Xmx" + heap,
                "-XX:+AlwaysPreTouch",
                "-XX:+ExitOnOutOfMemoryError",
                "-cp",
                System.getProperty("java.class.path"));
        return new ProcessBuilder(Stream.concat(java, arguments.stream()).toList())
                .redirectError(ProcessBuilder.Redirect.INHERIT);
    }

    static void delete(Path folder) throws IOException {
        try (Stream<Path> files = Files.walk(folder)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(file);
            }
        }
    }
}
