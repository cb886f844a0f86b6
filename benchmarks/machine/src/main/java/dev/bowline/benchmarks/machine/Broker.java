package dev.bowline.benchmarks.machine;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.Uuid;

/** A throwaway Kafka broker in a JVM of its own, on free loopback ports. */
record Broker(String address, String clusterId, Process process) implements AutoCloseable {
    private static final String SETTINGS = """
            process.roles=broker,controller
            node.id=1
            listeners=PLAINTEXT://%1$s,CONTROLLER://%2$s
            controller.listener.names=CONTROLLER
            controller.quorum.voters=1@%2$s
            log.dirs=%3$s
            log.flush.interval.messages=%4$d
            group.initial.rebalance.delay.ms=0
            offsets.topic.num.partitions=1
            offsets.topic.replication.factor=1
            transaction.state.log.num.partitions=1
            transaction.state.log.replication.factor=1
            transaction.state.log.min.isr=1
            # By default a transaction that begins before the last one's markers are written waits 20 ms.
            add.partitions.to.txn.retry.backoff.ms=1
            """;

    static Broker start(Path folder, boolean syncs) throws IOException {
        String id = Uuid.randomUuid().toString();
        String address;
        Path settings = folder.resolve("broker.properties");
        try (ServerSocket clients = freePort();
                ServerSocket controller = freePort()) {
            address = "127.0.0.1:" + clients.getLocalPort();
            Files.writeString(
                    settings,
                    SETTINGS.formatted(
                            address,
                            "127.0.0.1:" + controller.getLocalPort(),
                            folder.resolve("broker"),
                            syncs ? 1 : Long.MAX_VALUE));
        }
        Process format = jvm("kafka.tools.StorageTool", "format", "-t", id, "-c", settings.toString());
        if (format.onExit().join().exitValue() != 0) {
            throw new IOException("the broker's folder could not be formatted");
        }
        return new Broker(address, id, jvm("kafka.Kafka", settings.toString()));
    }

    private static ServerSocket freePort() throws IOException {
        return new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
    }

    private static Process jvm(String... arguments) throws IOException {
        return Main.jvm("1g", List.of(arguments))
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .start();
    }

    /** It waits for the broker to answer. */
    void create(int partitions, String... topics) throws InterruptedException, ExecutionException {
        try (Admin admin = Admin.create(Map.of("bootstrap.servers", address))) {
            if (!admin.describeCluster().clusterId().get().equals(clusterId)) {
                throw new IllegalStateException("another broker has taken " + address);
            }
            admin.createTopics(Stream.of(topics)
                            .map(topic -> new NewTopic(topic, partitions, (short) 1))
                            .toList())
                    .all()
                    .get();
        }
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
