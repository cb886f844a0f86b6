package dev.bowline.cluster.internal;

import java.util.concurrent.atomic.AtomicLong;

/**
 * The heap that one node's queues may take. They draw on one allowance, and each is sure of its part of as much again, so a
 * partition that is away leaves room for the others. Thread-safe.
 */
final class WriteQueueRoom {
    private final long allowance;
    private final int queues;
    private final AtomicLong heldByAll = new AtomicLong();

    WriteQueueRoom(long allowance, int queues) {
        this.allowance = allowance;
        this.queues = queues;
    }

    /** Whether a queue that holds this much may take no more. */
    boolean isFull(long held) {
        return heldByAll.get() >= allowance && held >= allowance / queues;
    }

    /** Counts so much more, or less if it is negative. */
    void add(long bytes) {
        heldByAll.addAndGet(bytes);
    }
}
