package dev.bowline.actors;

import dev.bowline.core.internal.log.Commit;
import dev.bowline.persistence.internal.CommitCodec;
import org.jspecify.annotations.Nullable;

/** A commit on its way to the journal. It is encoded once, by whichever of the processor and the log is free first. */
final class CommitEvent {
    private final Commit commit;
    private byte @Nullable [] bytes;

    CommitEvent(Commit commit) {
        this.commit = commit;
    }

    Commit commit() {
        return commit;
    }

    synchronized byte[] encode() {
        if (bytes == null) {
            bytes = CommitCodec.encode(commit);
        }
        return bytes;
    }
}
