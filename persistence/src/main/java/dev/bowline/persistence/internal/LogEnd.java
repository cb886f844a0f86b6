package dev.bowline.persistence.internal;

import dev.bowline.core.DamagedJournalException;

/** A snapshot and the index are made only from durable commits, so one that goes beyond the log's end proves a loss. */
public final class LogEnd {
    /** The last commit that each covers; 0 if there is none. Read them before the log's end. */
    public record Marks(long snapshot, long index) {}

    private LogEnd() {}

    /** Throws a {@link DamagedJournalException} if they prove one. {@code toAccept} says how to go on all the same. */
    public static void require(String log, long head, Marks marks, String toAccept) {
        if (Math.max(marks.snapshot(), marks.index()) > head) {
            String proof = marks.snapshot() >= marks.index()
                    ? "its snapshot follows commit " + marks.snapshot()
                    : "its index covers commit " + marks.index();
            throw new DamagedJournalException(log + " ends at commit " + head + ", but " + proof
                    + ": commits are lost. Restore a backup. Or to go on without them, " + toAccept);
        }
    }
}
