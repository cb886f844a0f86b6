package dev.bowline.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** A main class of the tests, in a process of its own. */
record Jvm(Process process) implements AutoCloseable {
    private static final String STARTED = "started";

    /** Returns once that has called {@link #started}. */
    static Jvm start(Class<?> main, Path log, String heap, String... arguments) {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx" + heap,
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-cp",
                System.getProperty("java.class.path"),
                main.getName()));
        command.addAll(List.of(arguments));
        try {
            Process process = new ProcessBuilder(command)
                    .redirectError(ProcessBuilder.Redirect.appendTo(log.toFile()))
                    .start();
            boolean hasStarted = Shop.await(CompletableFuture.supplyAsync(
                    () -> process.inputReader(UTF_8).lines().anyMatch(STARTED::equals)));
            assertThat(hasStarted)
                    .as("%s has started; see %s", main.getSimpleName(), log)
                    .isTrue();
            return new Jvm(process);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** For the other process, which then lives no longer than the tests. */
    static void started() throws IOException {
        System.out.println(STARTED);
        System.in.readAllBytes();
        Runtime.getRuntime().halt(0);
    }

    /** As kill -9. */
    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
