package dev.bowline.actors.internal;

import dev.bowline.core.internal.Partition;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/**
 * What a log needs in order to be one partition of a cluster's machine.
 *
 * @param progress how far each of its sources has come when it starts; see {@link Operation.ReportProgress}
 */
public record Membership(Partition partition, Release release, Peers peers, Map<String, Instant> progress) {
    /** The machine's other partitions. */
    public interface Peers {
        /**
         * Sends the facts until that partition has taken some, and says how many. It fails with an {@link
         * IllegalArgumentException} if that can never be. Cancel it to give up.
         */
        CompletableFuture<Integer> deliver(int to, Operation.Deliver facts);
    }
}
