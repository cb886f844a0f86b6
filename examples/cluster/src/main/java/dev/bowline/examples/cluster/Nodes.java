package dev.bowline.examples.cluster;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;

/** Starts a trial's nodes, on loopback or in the namespaces that {@code private-network} has made, and ends them. */
final class Nodes {
    /** In a namespace of its own, a node has every port to itself. */
    private static final int PRIVATE_PORT = 17355;

    final List<NodeProcess> all = new CopyOnWriteArrayList<>();
    final BlockingQueue<NodeProcess.Heard> heard = new LinkedBlockingQueue<>();
    final Path logs;

    private final Strike strike;
    private final Map<Integer, String> addresses = new HashMap<>();

    Nodes(Strike strike) throws IOException {
        this.strike = strike;
        this.logs = Path.of("examples/cluster/target/logs", strike.toString());
        Files.createDirectories(logs);
    }

    /** The nodes count from 1. */
    NodeProcess get(int number) {
        return all.get(number - 1);
    }

    /** Starts the next node. In a cluster it joins the node {@code seed}, or founds the cluster if that is itself. */
    NodeProcess start(int seed) throws IOException {
        int number = all.size() + 1;
        boolean isPrivate = strike.cutsNetwork();
        String host = isPrivate ? "10.2.0." + number : "127.0.0.1";
        int port = isPrivate ? PRIVATE_PORT : number == seed ? freePort() : 0;
        addresses.put(number, host + ":" + port);
        NodeProcess node = new NodeProcess(
                number,
                isPrivate ? List.of("nsenter", "--net=/run/netns/node-" + number) : List.of(),
                strike.isClustered() ? "cluster.conf" : "standby.conf",
                Map.of(
                        "NODE_HOST", host,
                        "NODE_PORT", "" + port,
                        "SEED", "" + addresses.get(seed),
                        "STABLE_AFTER", strike.stableAfterSeconds() + "s"),
                logs.resolve("node-" + number + ".log"),
                heard);
        all.add(node);
        return node;
    }

    /** Only the seed needs its port in advance. If another process takes it first, the node fails to start. */
    private static int freePort() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }

    /** Unplugs the node from the other nodes, and not from the database. */
    void cutOff(NodeProcess node) throws IOException {
        NodeProcess.run("ip", "link", "set", "dev", "cluster-" + node.number, "nomaster");
    }

    void heal(NodeProcess node) throws IOException {
        NodeProcess.run("ip", "link", "set", "dev", "cluster-" + node.number, "master", "cluster");
    }

    void killAll() {
        all.forEach(NodeProcess::kill);
    }
}
