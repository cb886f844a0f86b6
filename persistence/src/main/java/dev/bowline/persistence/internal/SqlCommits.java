package dev.bowline.persistence.internal;

import java.util.List;
import java.util.Optional;

/** Commits in a database of Bowline's own, where they also have an index, and can be migrated and trimmed. */
public interface SqlCommits extends CommitSource {
    /** Nothing if the tables are those of an earlier release, and were opened for reading. */
    Optional<KeyIndex> index();

    /** Nothing in the same case as {@link #index}. */
    Optional<TrimTables> trimTables();

    /** Waits until no other trim of this log is under way, in any process. */
    TrimSession beginTrim();

    /** Stores other bytes for commits that exist, for all of these or for none. */
    void replace(List<CommitStore.Stored> commits);

    /** Is told that a migration has replaced its last commit. No commit is waiting to be written. */
    default void migrated() {}
}
