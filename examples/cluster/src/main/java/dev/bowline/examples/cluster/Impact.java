package dev.bowline.examples.cluster;

import static java.util.stream.Collectors.toMap;

import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;

/** What a strike hit, and how long the machine took to get over it. A strike that hit nothing proves nothing, and so fails. */
final class Impact {
    /** A fact that takes longer than this to reach another partition was held up. */
    private static final int CROSSING_MILLIS = 1000;

    /** How long a strike may take to land. */
    private static final int LANDING_MILLIS = 500;

    private final Strike strike;
    private final NodeProcess node;
    private final List<String> partitions;
    private final long callsInFlight;
    private final long struckMillis = System.currentTimeMillis();

    /** When each of the struck partitions first gave a receipt again. */
    private final Map<String, Long> backMillis = new HashMap<>();

    /** Make it just before the strike. */
    Impact(Strike strike, NodeProcess node, List<String> partitions, long callsInFlight) {
        this.strike = strike;
        this.node = node;
        this.partitions = partitions;
        this.callsInFlight = callsInFlight;
    }

    /**
     * A node that is cut off or stopping still gives receipts, so only those from other nodes count. In a cluster one of those
     * may have been on its way already, so its call must be from well after the strike.
     */
    void note(Client.Answered answered) {
        boolean isNews = !strike.isClustered() || answered.sentMillis() > struckMillis + LANDING_MILLIS;
        if (isNews && !answered.node().equals(node)) {
            backMillis.putIfAbsent(answered.receipt().partition(), answered.millis());
        }
    }

    boolean anyIsBack() {
        return partitions.stream().anyMatch(backMillis::containsKey);
    }

    boolean allAreBack() {
        return backMillis.keySet().containsAll(partitions);
    }

    void report(Client client, Evidence evidence, Findings findings) {
        findings.print("struck", String.join(" ", partitions) + ", with " + callsInFlight + " calls in flight");
        findings.require(!partitions.isEmpty() && callsInFlight > 0, "the strike hit nothing");
        long back = partitions.stream()
                .mapToLong(partition -> backMillis.getOrDefault(partition, struckMillis))
                .max()
                .orElse(struckMillis);
        findings.print(
                "failover",
                Findings.seconds(back - struckMillis) + " from the strike until "
                        + (strike.isClustered()
                                ? "each of those had given a receipt again"
                                : "the standby's first receipt"));
        findings.print(
                "resent",
                client.resent() + " submissions by the client, and "
                        + evidence.facts("membrane.redelivered").size() + " open requests by the machine");
        if (strike.isClustered()) {
            reportForwarded(evidence, findings);
        }
    }

    private void reportForwarded(Evidence evidence, Findings findings) {
        Map<String, Long> leftMillis = evidence.facts("sys.forwarded").stream()
                .collect(toMap(fact -> fact.partition() + "@" + fact.offset(), Message.Logged::millis));
        int forwarded = leftMillis.size();
        int underWay = 0;
        LongSummaryStatistics heldUp = new LongSummaryStatistics();
        List<Message.Logged> arrivals = evidence.facts("sys.arrived");
        for (Message.Logged arrival : arrivals) {
            String from = "orders~" + arrival.data().path("partition");
            Long left = leftMillis.remove(from + "@" + arrival.data().path("offset"));
            if (left != null
                    && arrival.millis() > struckMillis
                    && (partitions.contains(from) || partitions.contains(arrival.partition()))) {
                underWay += left <= struckMillis ? 1 : 0;
                if (arrival.millis() - left > CROSSING_MILLIS) {
                    heldUp.accept(arrival.millis() - left);
                }
            }
        }
        findings.print(
                "forwarded",
                forwarded + " facts between partitions; " + underWay + " under way at the strike, " + heldUp.getCount()
                        + " held up by it"
                        + (heldUp.getCount() == 0 ? "" : " for up to " + Findings.seconds(heldUp.getMax())));
        findings.require(
                leftMillis.isEmpty() && arrivals.size() == forwarded, "not every forwarded fact has arrived once");
        // With the database away nothing is forwarded, so whether that strike catches a fact is chance.
        findings.require(
                strike == Strike.DATABASE || underWay + heldUp.getCount() > 0, "the strike caught no forwarded fact");
    }
}
