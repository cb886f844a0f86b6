package dev.bowline.cluster.internal;

import dev.bowline.actors.internal.LogWriter;
import dev.bowline.actors.internal.Operation;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import org.apache.pekko.Done;

/**
 * Tells one life of a partition's log how far its sources have come, so that it holds its deadlines back for them. It also tells
 * the nodes how far that log has come as a source of the others. Only the partition's actor calls it.
 */
final class SourceReports {
    private final int partition;
    private final ClusterClient node;
    private Map<String, Instant> reported;
    private CompletableFuture<?> forwarding = CompletableFuture.completedFuture(Done.done());

    SourceReports(int partition, ClusterClient node) {
        this.partition = partition;
        this.node = node;
        this.reported = node.nodes.progressOn(partition);
    }

    /** What the log was last told, or must start with. */
    Map<String, Instant> reported() {
        return reported;
    }

    /** It gives the sources that have gone since the last report. */
    List<String> reportTo(LogWriter log) {
        Map<String, Instant> now = node.nodes.progressOn(partition);
        List<String> gone = reported.keySet().stream()
                .filter(source -> !now.containsKey(source))
                .toList();
        Map<String, Instant> report = new TreeMap<>(now);
        gone.forEach(source -> report.put(source, Instant.MAX));
        reported = now;
        log.ask(new Operation.ReportProgress(report));
        if (node.partitioning.forwards() && forwarding.isDone()) {
            Instant onLog = node.nodes.progressOfNodes(partition);
            forwarding = log.ask(new Operation.AwaitForwarded(null, Long.MAX_VALUE))
                    .thenRun(() -> node.statuses.hasForwarded(partition, onLog))
                    .toCompletableFuture();
        }
        return gone;
    }
}
