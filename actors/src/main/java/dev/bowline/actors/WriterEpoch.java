package dev.bowline.actors;

import dev.bowline.core.internal.log.CommitStamp;

/**
 * One start of a machine, as a writer of its journal.
 *
 * <p>A journal that another process could reach is claimed with a commit at each start. That takes the sequence number which an
 * earlier writer would use next, so its write fails; it then finds a commit that is not of its epoch, and gives up.
 *
 * @param epoch random, and stored in each of its commits
 */
record WriterEpoch(String epoch, boolean claims) {
    boolean wrote(CommitStamp commit) {
        return commit.epoch().equals(epoch);
    }

    /** Checks a commit that was made after the machine started. */
    void requireOwn(CommitStamp commit) {
        if (!wrote(commit)) {
            throw new MachineException(
                    MachineException.Problem.FENCED,
                    "another writer has taken over its journal, and made commit " + commit.sequence(),
                    null);
        }
    }
}
