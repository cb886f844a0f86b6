package dev.bowline.persistence.internal;

import java.util.List;
import java.util.Optional;

/** Commits in a database of Bowline's own, where they also have an index, and can be migrated. */
public interface SqlCommits extends CommitSource {
    /** Nothing if the tables are those of an earlier release, and were opened for reading. */
    Optional<KeyIndex> index();

    /** Stores other bytes for commits that exist, for all of these or for none. */
    void replace(List<CommitStore.Stored> commits);
}
