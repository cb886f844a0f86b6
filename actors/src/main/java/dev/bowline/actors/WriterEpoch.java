package dev.bowline.actors;

import dev.bowline.core.Bookmark;
import dev.bowline.core.internal.log.Admission;
import dev.bowline.core.internal.log.CommitStamp;
import dev.bowline.core.internal.log.Submission;
import dev.bowline.core.json.JsonObject;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * One start of a machine, as a writer of its journal.
 *
 * <p>A journal that no lock guards is claimed with a commit at each start. That takes the sequence number which an
 * earlier writer would use next, so its write fails; it then finds a commit that is not of its epoch, and gives up.
 *
 * @param epoch random, and stored in each of its commits
 * @param release the rank of its programme among those of a cluster; empty outside one
 */
record WriterEpoch(String epoch, boolean claims, OptionalLong release) {
    private static final String CLAIMS = Admission.OWN + "writer";

    /** What to write before anything else: the programme, unless the log has had a newer one, and the claim. */
    Submission opening(Optional<Submission.Programme> programme, Map<String, Bookmark> bookmarks) {
        Bookmark last = bookmarks.getOrDefault(CLAIMS, new Bookmark(CLAIMS, 0, JsonObject.of("release", 0)));
        long inForce = last.place().path("release").asLong();
        long own = release.orElse(inForce);
        boolean loads = programme.isPresent() && own >= inForce;
        Bookmark claim = claims
                ? new Bookmark(CLAIMS, last.sequence() + 1, JsonObject.of("release", loads ? own : inForce))
                : null;
        return loads ? programme.get().withBookmark(claim) : new Submission.Emissions(List.of(), null, claim);
    }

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
