package dev.bowline.cluster.internal;

import java.time.Instant;
import java.util.Map;

/**
 * What a node tells the others several times a second. Times are in milliseconds of its own clock.
 *
 * @param number counts its statuses, since they may come out of order
 * @param release the rank of its programme; 0 until it may run partitions
 * @param backlogs for each partition for which it has writes that are not yet answered, when it took the oldest
 * @param forwarded for each partition that it runs, a time: what nodes took for that partition before then is on its log, and
 *     what it forwarded because of that has arrived
 */
record NodeStatus(
        String node, long number, long release, long now, Map<Integer, Long> backlogs, Map<Integer, Long> forwarded) {
    /** The node has nothing for this partition from before this time. */
    Instant progressOn(int partition) {
        return Instant.ofEpochMilli(backlogs.getOrDefault(partition, now));
    }
}
