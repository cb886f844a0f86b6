package dev.bowline.examples.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/** A {@link Node} in a JVM of its own. What it says goes, with the time, into a queue. */
final class NodeProcess {
    private static final int SILENCE_MAX_MILLIS = 3000;

    record Heard(NodeProcess node, long millis, Message message) {}

    final int number;

    private final Process process;

    /** A paused node reads nothing, and that must not hold up the trial. */
    private final BlockingQueue<Message> unsent = new LinkedBlockingQueue<>();

    private volatile Message.Status status = new Message.Status(false, false, false, List.of());
    private volatile long heardMillis;
    private volatile boolean ended;

    /** {@code prefix} goes before {@code java} on the command line. */
    NodeProcess(
            int number,
            List<String> prefix,
            String settings,
            Map<String, String> variables,
            Path log,
            BlockingQueue<Heard> heard)
            throws IOException {
        List<String> command = new ArrayList<>(prefix);
        command.addAll(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                // The JVMs share the cores, and none runs long enough for the optimising compiler to pay.
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Xmx" + System.getenv().getOrDefault("NODE_HEAP", "256m"),
                "-cp",
                System.getProperty("java.class.path"),
                Node.class.getName(),
                "examples/cluster/" + settings));
        ProcessBuilder builder = new ProcessBuilder(command).redirectError(log.toFile());
        builder.environment().putAll(variables);
        this.number = number;
        this.process = builder.start();
        inBackground(() -> listen(heard));
        inBackground(this::write);
    }

    private static void inBackground(Runnable work) {
        Thread thread = new Thread(work);
        thread.setDaemon(true);
        thread.start();
    }

    private void listen(BlockingQueue<Heard> heard) {
        Message last = new Message.Ended("its process is gone");
        try (BufferedReader output = process.inputReader(UTF_8)) {
            for (String line = output.readLine(); line != null; line = output.readLine()) {
                pass(Message.parse(line), heard);
            }
        } catch (IOException | RuntimeException e) {
            last = new Message.Broke("its output cannot be read: " + e);
        }
        if (!ended) {
            pass(last, heard);
        }
    }

    private void pass(Message message, BlockingQueue<Heard> heard) {
        heardMillis = System.currentTimeMillis();
        if (message instanceof Message.Status latest) {
            status = latest;
        } else {
            heard.add(new Heard(this, heardMillis, message));
            if (message instanceof Message.Ended) {
                ended = true;
            }
        }
    }

    private void write() {
        try (Writer input = process.outputWriter(UTF_8)) {
            while (true) {
                input.write(unsent.take().line() + "\n");
                if (unsent.isEmpty()) {
                    input.flush();
                }
            }
        } catch (IOException | InterruptedException gone) {
            // The client will send its calls elsewhere.
        }
    }

    void tell(Message message) {
        unsent.add(message);
    }

    Message.Status status() {
        return status;
    }

    boolean hasSpoken() {
        return heardMillis > 0;
    }

    boolean hasEnded() {
        return ended;
    }

    /** What a load balancer's check would say. */
    boolean takesCalls() {
        return !ended
                && status.started()
                && !status.standby()
                && System.currentTimeMillis() - heardMillis < SILENCE_MAX_MILLIS;
    }

    void signal(String name) throws IOException {
        run("sh", "-c", "kill -" + name + " " + process.pid());
    }

    void kill() {
        process.toHandle().destroyForcibly();
        process.onExit().join();
    }

    static void run(String... command) throws IOException {
        if (new ProcessBuilder(command).inheritIO().start().onExit().join().exitValue() != 0) {
            throw new IOException(String.join(" ", command) + " failed");
        }
    }

    @Override
    public String toString() {
        return "node " + number;
    }
}
