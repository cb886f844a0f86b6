package dev.bowline.examples.cluster;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** {@code SERVER ORDERS STRIKE}: the two younger nodes send the orders, and the strike comes when a third have receipts. */
public final class Trial {
    private static final Duration SILENCE_MAX = Duration.ofMinutes(3);

    private final String server;
    private final int orders;
    private final Audit audit;
    private final BlockingQueue<NodeProcess.Line> lines = new LinkedBlockingQueue<>();
    private final List<NodeProcess> nodes = new ArrayList<>();
    private final Set<String> said = new HashSet<>();
    private boolean struck;

    private Trial(String server, int orders) {
        this.server = server;
        this.orders = orders;
        this.audit = new Audit(orders);
    }

    public static void main(String[] arguments) throws IOException, InterruptedException {
        if (!arguments[1].matches("[1-9]\\d{3,5}")
                || !List.of("kill", "pause", "database").contains(arguments[2])) {
            System.err.println("usage: run [ORDERS [kill | pause | database]], with 1000 to 999999 orders");
            System.exit(2);
        }
        Trial trial = new Trial(arguments[0], Integer.parseInt(arguments[1]));
        Path logs = Path.of("examples/cluster/target");
        System.out.println("The nodes log to " + logs.resolve("node-N.log") + ".");
        boolean sound;
        try {
            sound = trial.run(arguments[2], logs);
        } finally {
            trial.nodes.forEach(NodeProcess::kill);
        }
        System.exit(sound ? 0 : 1);
    }

    private boolean run(String strike, Path logs) throws IOException, InterruptedException {
        int seedPort = freePort();
        nodes.add(new NodeProcess(1, seedPort, seedPort, logs, lines));
        await(() -> said.contains("1 ready"));
        nodes.add(new NodeProcess(2, 0, seedPort, logs, lines));
        nodes.add(new NodeProcess(3, 0, seedPort, logs, lines));
        await(() -> said.containsAll(List.of("2 ready", "3 ready")));

        System.out.println("Three nodes are up. Sending " + orders + " orders.");
        nodes.get(1).tell("send 0 " + orders / 2);
        nodes.get(2).tell("send " + orders / 2 + " " + orders);
        await(() -> audit.receipts() >= audit.receiptsDue() / 3);
        struck = true;
        strike(strike);
        await(() -> audit.receipts() == audit.receiptsDue());
        if (strike.equals("pause")) {
            System.out.println("The others have taken over. Resuming the oldest node.");
            nodes.get(0).signal("CONT");
            await(() -> said.contains("1 ended"));
        }

        nodes.get(1).tell("report " + orders);
        await(() -> said.contains("2 reported"));
        return audit.conclude();
    }

    private void strike(String strike) throws IOException {
        switch (strike) {
            case "kill" -> {
                System.out.println("Killing the oldest node with SIGKILL.");
                nodes.get(0).kill();
            }
            case "pause" -> {
                System.out.println("Pausing the oldest node with SIGSTOP.");
                nodes.get(0).signal("STOP");
            }
            default -> {
                System.out.println("Crashing PostgreSQL, and starting it again.");
                NodeProcess.run("integrations/postgres/scratch-server", "crash", server);
            }
        }
    }

    /** Takes in what the nodes say until the condition holds. */
    private void await(BooleanSupplier condition) throws InterruptedException {
        while (!condition.getAsBoolean()) {
            NodeProcess.Line line = lines.poll(SILENCE_MAX.toSeconds(), TimeUnit.SECONDS);
            if (line == null || line.verb().equals("failed")) {
                throw new IllegalStateException(
                        line == null ? "the nodes have been silent for " + SILENCE_MAX : line.toString());
            }
            switch (line.verb()) {
                case "receipt" -> audit.receipt(line.rest(), line.nanos(), struck);
                case "fact" -> audit.fact(line.rest());
                case "ended" -> System.out.println("Node " + line.node() + " has ended: " + line.rest());
                default -> {}
            }
            said.add(line.node() + " " + line.verb());
        }
    }

    /** Only the seed needs its port in advance. If another process takes it first, the node fails to start. */
    private static int freePort() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }
}
