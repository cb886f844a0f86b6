package dev.bowline.persistence.internal;

/**
 * The right to trim one log, which one trim has at a time, and what differs between databases in doing so. As a pool it must
 * write nothing once that right is lost. It is for one thread.
 */
public interface TrimSession extends Sql.Pool, AutoCloseable {
    /**
     * Deletes the commits before the start, in transactions of about {@link TrimTables#STEP_BYTES}. No writer may use their numbers
     * again, and {@link CommitSource#highest} must not fall.
     */
    void deleteCommits(LogStart start);

    /** Deletes a snapshot that follows an earlier commit than the last one removed. */
    void deleteSnapshot(LogStart start);

    /** Gives back the space of all that was deleted, and leaves no copy of it where that can be helped. */
    void reclaim();

    @Override
    void close();
}
