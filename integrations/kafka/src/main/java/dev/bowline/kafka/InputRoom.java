package dev.bowline.kafka;

/**
 * Shares an input's heap among its partitions. The last quarter is kept for those that hold little, so that partitions whose
 * records the machine cannot take just now do not shut out the rest.
 *
 * @param bytes the most that they may hold together, waiting or being written
 */
record InputRoom(long bytes, int partitions) {
    /** Whether to fetch for a partition that has so much waiting, and so much with what it is sending, when all of them hold so much. */
    boolean wantsMore(long waiting, long own, long held) {
        return (isTight(held) ? own : waiting) <= bytes / 8 / partitions && !isFull(held);
    }

    /** Whether to keep one more record that has been fetched. It is laxer, since one that is not kept must be fetched again. */
    boolean keeps(long own, long held) {
        return !isTight(held) || wantsMore(own, own, held);
    }

    boolean isTight(long held) {
        return held >= bytes / 4 * 3;
    }

    boolean isFull(long held) {
        return held >= bytes;
    }

    /** A poll inflates all its records before any can be turned away, and each may have 1 MiB. */
    int pollRecords() {
        return (int) Math.max(1, Math.min(64, bytes >> 20));
    }

    /** The consumer may keep one fetch for each partition. */
    int fetchBytes() {
        return (int) Math.max(16 << 10, Math.min(1 << 20, bytes / partitions));
    }
}
