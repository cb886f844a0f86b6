package dev.bowline.benchmarks.graph;

import dev.bowline.gpu.Grid;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** Prints the table as it grows. A ratio is the peer's time over Bowline's, so above 1 Bowline is faster. */
final class Ratios {
    /** The least ratio that is aimed at, against each of the named peers. */
    record Target(double least, List<String> peers) {
        static final Target NONE = of(0);

        static Target of(double least, String... peers) {
            return new Target(least, List.of(peers));
        }
    }

    interface Rows {
        void add() throws IOException;
    }

    private final Set<String> notes = new LinkedHashSet<>();
    private boolean failed;

    Ratios(String machine) {
        System.out.println(machine + "\n");
        print("Workload", "Bowline ms", "Peer", "Peer ms", "Ratio", "Differs", "Target");
    }

    /** A line for each peer that has a measurement of this name. Their answers must agree with Bowline's. */
    void add(String workload, double millis, Grid answer, List<Peers.Run> runs, String measurement, Target target) {
        List<Peers.Run> measured = runs.stream()
                .filter(run -> run.measurements().containsKey(measurement))
                .toList();
        if (measured.isEmpty()) {
            add(workload, millis);
        }
        for (int i = 0; i < measured.size(); i++) {
            Peers.Run run = measured.get(i);
            String name = run.peer().name();
            double ratio = run.millis(measurement) / millis;
            String over = run.answer() == null ? "> " : "";
            double difference = run.answer() == null ? 0 : Peers.difference(answer, run.answer());
            boolean right = difference <= run.peer().tolerance();
            String verdict = !right ? "WRONG" : ratio >= target.least() ? "met" : over.isEmpty() ? "MISSED" : "unknown";
            print(
                    i == 0 ? workload : "",
                    i == 0 ? rounded(millis) : "",
                    name,
                    over + rounded(run.millis(measurement)),
                    over + rounded(ratio) + " ×",
                    over.isEmpty() ? String.format(Locale.ROOT, "%.0e", difference) : "stopped",
                    target.peers().contains(name) ? "≥ " + rounded(target.least()) + " ×, " + verdict : "");
            if (!right) {
                fail(workload + ": " + name + " differs by " + difference);
            }
        }
    }

    void add(String workload, double millis) {
        print(workload, rounded(millis), "", "", "", "", "");
    }

    /** If these rows fail, it says so and returns. */
    void attempt(String name, Rows rows) {
        try {
            rows.add();
        } catch (IOException | RuntimeException | LinkageError | OutOfMemoryError e) {
            e.printStackTrace();
            fail(name + ": " + e);
        }
    }

    void fail(String what) {
        failed = true;
        System.err.println("FAILED: " + what);
        note("FAILED: " + what);
    }

    void note(String note) {
        notes.add(note);
    }

    static String rounded(double number) {
        return BigDecimal.valueOf(number).round(new MathContext(3)).toPlainString();
    }

    /** Prints the notes below it, and says whether nothing failed. */
    boolean end() {
        System.out.println();
        notes.forEach(System.out::println);
        return !failed;
    }

    private static void print(Object... cells) {
        System.out.println(
                String.format("%-56s %10s  %-18s %8s %9s  %-7s  %s", cells).stripTrailing());
    }
}
