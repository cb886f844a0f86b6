package dev.bowline.cluster.internal;

import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.LongPredicate;
import java.util.stream.IntStream;

/**
 * What one node knows of all that run its machine, itself included. A member of the cluster counts as running it until it is
 * known not to, since it may have taken facts. Thread-safe.
 */
final class Nodes {
    private final int partitions;
    private final boolean forwards;
    private final Map<String, NodeStatus> statuses = new HashMap<>();
    private final Set<String> absent = new HashSet<>();
    private final Set<String> heardLately = new HashSet<>();

    /** The furthest that any node has said of each partition, as in {@link NodeStatus#forwarded}. */
    private final Map<Integer, Long> forwarded = new HashMap<>();

    private Set<String> members = Set.of();

    /** With {@code forwards}, the programme may write on other partitions' keys, so they are sources of one another. */
    Nodes(int partitions, boolean forwards) {
        this.partitions = partitions;
        this.forwards = forwards;
    }

    synchronized void membersAre(Set<String> now) {
        members = now;
        statuses.keySet().retainAll(now);
        absent.retainAll(now);
    }

    synchronized void heard(NodeStatus status) {
        statuses.merge(status.node(), status, (known, next) -> next.number() > known.number() ? next : known);
        absent.remove(status.node());
        heardLately.add(status.node());
        status.forwarded().forEach((partition, time) -> forwarded.merge(partition, time, Math::max));
    }

    /** The members that have said nothing since this was last asked. */
    synchronized List<String> takeSilent() {
        List<String> silent = members.stream()
                .filter(node -> !heardLately.contains(node))
                .sorted()
                .toList();
        heardLately.clear();
        return silent;
    }

    /** The member does not run the machine, unless it has just said otherwise. */
    synchronized void isAbsent(String member) {
        if (!heardLately.contains(member)) {
            absent.add(member);
            statuses.remove(member);
        }
    }

    /** The members that run the machine, or may. */
    synchronized List<String> running() {
        return members.stream().filter(node -> !absent.contains(node)).sorted().toList();
    }

    /** Those of {@link #running} that have never been heard. */
    synchronized List<String> unheard() {
        return running().stream().filter(node -> !statuses.containsKey(node)).toList();
    }

    /** Whether some node is known to run a programme of such a rank. */
    synchronized boolean anyRuns(LongPredicate rank) {
        return statuses.values().stream().mapToLong(NodeStatus::release).anyMatch(rank);
    }

    /** No node has anything for this partition from before this time. */
    synchronized Instant progressOfNodes(int partition) {
        return running().stream()
                .map(node -> progressOf(node, partition))
                .min(Comparator.naturalOrder())
                .orElse(Instant.MIN);
    }

    private Instant progressOf(String node, int partition) {
        NodeStatus status = statuses.get(node);
        return status == null ? Instant.MIN : status.progressOn(partition);
    }

    /** How far each source of this partition has come: each node, and the other partitions as one. */
    synchronized Map<String, Instant> progressOn(int partition) {
        Map<String, Instant> sources = new TreeMap<>();
        running().forEach(node -> sources.put(node, progressOf(node, partition)));
        IntStream.range(0, forwards ? partitions : 0)
                .filter(other -> other != partition)
                .mapToObj(other ->
                        forwarded.containsKey(other) ? Instant.ofEpochMilli(forwarded.get(other)) : Instant.MIN)
                .min(Comparator.naturalOrder())
                .ifPresent(least -> sources.put("the other partitions", least));
        return sources;
    }
}
