package dev.bowline.kafka;

/**
 * Shares an input's heap among its partitions. The last quarter is kept for those that have little waiting, so that partitions whose
 * records the machine cannot take just now do not shut out the rest.
 *
 * @param bytes the most that they may hold together, waiting or being written
 */
record Room(long bytes, int partitions) {
    /** Whether to fetch for a partition that has so much waiting, when all of them hold so much. */
    boolean wantsMore(long waiting, long held) {
        return waiting < bytes / 8 / partitions + 1 && held < bytes;
    }

    /** Whether to keep one more record that has been fetched. It is laxer, since one that is not kept must be fetched again. */
    boolean keeps(long waiting, long held) {
        return held < bytes / 4 * 3 || wantsMore(waiting, held);
    }

    /** The consumer may keep one fetch for each partition. */
    int fetchBytes() {
        return (int) Math.max(16 << 10, Math.min(1 << 20, bytes / partitions));
    }
}
