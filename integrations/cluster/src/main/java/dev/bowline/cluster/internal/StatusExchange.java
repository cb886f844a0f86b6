package dev.bowline.cluster.internal;

import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import dev.bowline.membrane.AlarmClock;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;

/** Tells the other nodes this one's {@link NodeStatus}, and keeps {@link Nodes} up to date. Thread-safe. */
final class StatusExchange {
    /** One count for the JVM, since a machine that was refused may be started again under the same node's name. */
    private static final AtomicLong NUMBERS = new AtomicLong();

    private final Network network;
    private final Nodes nodes;
    private final AlarmClock clock;
    private final List<WriteQueue> queues;
    private final BiConsumer<String, JsonObject> send;
    private final Map<Integer, Long> forwarded = new ConcurrentHashMap<>();
    private volatile long release;

    StatusExchange(
            Network network,
            Nodes nodes,
            AlarmClock clock,
            List<WriteQueue> queues,
            BiConsumer<String, JsonObject> send) {
        this.network = network;
        this.nodes = nodes;
        this.clock = clock;
        this.queues = queues;
        this.send = send;
    }

    void runs(long rank) {
        release = rank;
    }

    /** As {@link NodeStatus#forwarded}. */
    void hasForwarded(int partition, Instant upTo) {
        if (!upTo.equals(Instant.MIN)) {
            forwarded.merge(partition, upTo.toEpochMilli(), Math::max);
        }
    }

    synchronized void announce() {
        // Read first, so that a write which is taken meanwhile is either in a backlog or no earlier than this.
        long now = clock.now().toEpochMilli();
        Map<Integer, Long> backlogs = new TreeMap<>();
        for (int partition = 0; partition < queues.size(); partition++) {
            int index = partition;
            queues.get(index).backlogSince().ifPresent(since -> backlogs.put(index, since.toEpochMilli()));
        }
        NodeStatus status = new NodeStatus(
                network.self(), NUMBERS.incrementAndGet(), release, now, backlogs, new TreeMap<>(forwarded));
        nodes.membersAre(network.members());
        nodes.heard(status);
        JsonObject message = Json.of(status).asObject();
        nodes.running().stream()
                .filter(node -> !node.equals(status.node()))
                .forEach(node -> send.accept(node, message));
    }

    void hear(JsonObject message) {
        nodes.heard(message.as(NodeStatus.class));
    }

    /** Finds out which silent members do not run the machine at all. */
    void askTheSilent() {
        for (String member : nodes.takeSilent()) {
            network.runsMachine(member).thenAccept(runs -> {
                if (!runs) {
                    nodes.isAbsent(member);
                }
            });
        }
    }

    /** Whether this node has joined its cluster, and heard from every member that can be heard. */
    boolean knowsAll() {
        return nodes.running().contains(network.self())
                && nodes.unheard().stream().allMatch(network::isUnreachable);
    }
}
