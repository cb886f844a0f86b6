package dev.bowline.cluster.internal;

import java.util.concurrent.atomic.AtomicLong;

/**
 * The heap that one node's outboxes may take. They draw on one allowance, and each is sure of its part of as much again, so a
 * partition that is away leaves room for the others. Thread-safe.
 */
final class OutboxRoom {
    private final long allowance;
    private final int outboxes;
    private final AtomicLong heldByAll = new AtomicLong();

    OutboxRoom(long allowance, int outboxes) {
        this.allowance = allowance;
        this.outboxes = outboxes;
    }

    /** Whether an outbox that holds this much may take no more. */
    boolean isFull(long held) {
        return heldByAll.get() >= allowance && held >= allowance / outboxes;
    }

    /** Counts so much more, or less if it is negative. */
    void add(long bytes) {
        heldByAll.addAndGet(bytes);
    }
}
