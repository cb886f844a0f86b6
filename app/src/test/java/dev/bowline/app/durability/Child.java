package dev.bowline.app.durability;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Another JVM on this one's class path, and the lines that it prints. */
final class Child implements AutoCloseable {
    /** Only so that a hang fails the test. */
    private static final int HANG_MINUTES = 3;

    private final Process process;
    private final BufferedReader out;
    private final Path errors;
    private final List<String> lines = new ArrayList<>();

    /** {@code wrapper} is a command that runs the JVM, such as strace; it may be empty. */
    Child(Path scratch, List<String> wrapper, Class<?> main, Object... arguments) throws IOException {
        List<String> command = new ArrayList<>(wrapper);
        command.addAll(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx256m",
                "-XX:+ExitOnOutOfMemoryError",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-XX:-UsePerfData",
                // A killed JVM leaves its copy of SQLite's native library behind.
                "-Djava.io.tmpdir=" + scratch,
                "-cp",
                System.getProperty("java.class.path"),
                main.getName()));
        Stream.of(arguments).map(String::valueOf).forEach(command::add);
        errors = Files.createTempFile(scratch, "child", ".err");
        process = new ProcessBuilder(command).redirectError(errors.toFile()).start();
        out = process.inputReader(UTF_8);
        CompletableFuture.delayedExecutor(HANG_MINUTES, TimeUnit.MINUTES).execute(this::kill);
    }

    long pid() {
        return process.pid();
    }

    boolean isAlive() {
        return process.isAlive();
    }

    /** Reads on until this many more lines have begun with the prefix. */
    void await(String prefix, int count) throws IOException {
        for (int seen = 0; seen < count; ) {
            String line = out.readLine();
            if (line == null) {
                throw new AssertionError("the child ended before it printed '" + prefix + "': " + errors());
            }
            lines.add(line);
            seen += line.startsWith(prefix) ? 1 : 0;
        }
    }

    /** SIGKILL. Through the handle, because {@link Process#destroyForcibly} would discard what is not yet read. */
    void kill() {
        List<ProcessHandle> wrapped = process.descendants().toList();
        process.toHandle().destroyForcibly();
        wrapped.forEach(ProcessHandle::destroyForcibly);
    }

    /** Reads all that is left, and returns the exit status. */
    int finish() throws InterruptedException {
        out.lines().forEach(lines::add);
        return process.waitFor();
    }

    List<String> lines() {
        return List.copyOf(lines);
    }

    String errors() {
        try {
            return Files.readString(errors);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() throws IOException {
        kill();
        process.onExit().join();
        out.close();
    }
}
