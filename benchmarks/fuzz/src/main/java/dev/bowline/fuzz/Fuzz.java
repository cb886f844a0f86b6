package dev.bowline.fuzz;

import static java.util.Objects.requireNonNull;

import dev.bowline.cluster.internal.ClusterTargets;
import dev.bowline.gpu.GraphTargets;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gives Jazzer's inputs to one target. Whatever that throws, but for its own refusal, is a finding. */
public final class Fuzz {
    private static final List<Target> TARGETS = Stream.of(
                    JournalTargets.ALL, TextTargets.ALL, GraphTargets.ALL, ClusterTargets.ALL)
            .flatMap(List::stream)
            .toList();

    private static @Nullable Target chosen;

    private Fuzz() {}

    /** Writes each target's seeds under this folder, and prints the targets' names. */
    public static void main(String[] arguments) throws IOException {
        for (Target target : TARGETS) {
            Path inputs = Files.createDirectories(Path.of(arguments[0], target.name(), "inputs"));
            List<byte[]> seeds = target.seeds().get().toList();
            for (int i = 0; i < seeds.size(); i++) {
                Files.write(inputs.resolve("seed-" + i), seeds.get(i));
            }
            System.out.println(target.name());
        }
    }

    public static void fuzzerInitialize(String[] arguments) throws Exception {
        chosen = TARGETS.stream()
                .filter(target -> target.name().equals(arguments[0]))
                .findFirst()
                .orElseThrow();
        // Loading and instrumenting classes is slow, and must not count against the first input's time.
        fuzzerTestOneInput(chosen.seeds().get().findFirst().orElseThrow());
    }

    public static void fuzzerTestOneInput(byte[] input) throws Exception {
        Target target = requireNonNull(chosen);
        try {
            target.reader().read(input);
        } catch (Exception e) {
            // Java's own NumberFormatException is an IllegalArgumentException too, but names no cause.
            if (!target.refusal().isInstance(e) || e instanceof NumberFormatException) {
                throw e;
            }
        }
    }
}
