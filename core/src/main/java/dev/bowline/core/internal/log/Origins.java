package dev.bowline.core.internal.log;

import dev.bowline.core.Bookmark;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.Digest;
import dev.bowline.core.json.JsonArray;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Names the cause of a wave in a way that does not depend on where or when it is wound, so that a journal which is restored
 * from a backup gives a request that it derives again its old idempotency key.
 *
 * <p>An <em>origin</em> is a hash of a submission id, a bookmark, a timer, a request or a forwarded fact. A wave with none of those cannot be
 * told from another like it, so its requests and timers are named by their epoch and offset.
 */
final class Origins {
    static final long NONE = 0;

    private static final int ID = 1;
    private static final int BOOKMARK = 2;
    private static final int RESULT = 3;
    private static final int FAILURE = 4;

    private record Source(String journal, Bookmark first, long hash) {
        boolean isOf(String itsJournal, Bookmark next) {
            return journal.equals(itsJournal)
                    && first.source().equals(next.source())
                    && first.place().equals(next.place());
        }
    }

    private @Nullable Source lastSource;

    /** How many requests and forwarded facts with the same key and content the wave has made. */
    private Map<Digest, Integer> repeats = Map.of();

    private long origin = NONE;
    private String epoch = "";
    private long epochHash;

    /** {@code journal} is the epoch of the log's first commit, which its backups share and no other journal does. */
    static long ofId(String journal, String id) {
        return Fingerprint.mix(Fingerprint.mix(ID, Fingerprint.of(journal)), Fingerprint.of(id));
    }

    /** A feed's items come in runs that differ only in their sequence, so the rest is hashed once a run. */
    long ofBookmark(String journal, Bookmark bookmark) {
        if (lastSource == null || !lastSource.isOf(journal, bookmark)) {
            long hash = Fingerprint.of(JsonArray.of(journal, bookmark.source(), bookmark.place()));
            lastSource = new Source(journal, bookmark, Fingerprint.mix(BOOKMARK, hash));
        }
        return Fingerprint.mix(lastSource.hash(), bookmark.sequence());
    }

    /** A request has one result at most, but may fail again after each retry by hand, which starts a chain. */
    long ofAnswer(OpenRequest request, boolean failed) {
        long name = request.derivedKey() == null
                ? placeOf(request.commit(), request.offset())
                : request.derivedKey().high();
        long root = request.lineage().root();
        return failed
                ? Fingerprint.mix(Fingerprint.mix(FAILURE, name), root > request.offset() ? root : 0)
                : Fingerprint.mix(RESULT, name);
    }

    void beginWave(long itsOrigin) {
        origin = itsOrigin;
        repeats = Map.of();
    }

    /** The rest of the wave follows from something with this origin. */
    void goOnFrom(long another) {
        origin = another;
    }

    /** The idempotency key of the wave's next request, if the wave has an origin.  */
    @Nullable
    Digest keyOf(Tuple request) {
        if (origin == NONE) {
            return null;
        }
        long content = Fingerprint.withoutUids(request.fact().data());
        Digest first = Digest.of(request.key(), origin, content);
        repeats = repeats.isEmpty() ? new HashMap<>(4) : repeats;
        int count = repeats.merge(first, 1, Integer::sum);
        return count == 1 ? first : Digest.of(request.key(), origin, content, count);
    }

    /** The origin of what will follow from a tuple of this wave: a forwarded fact in its own partition, or a list once it is answered. */
    long ofSequel(Tuple fact, CommitStamp commit) {
        Digest name = keyOf(fact);
        return name == null ? placeOf(commit, fact.offset()) : name.high();
    }

    /** The origin of the wave that will fire a timer which this wave sets. */
    long ofTimer(Tuple set, String knotId, CommitStamp commit) {
        return origin == NONE
                ? placeOf(commit, set.offset())
                : Fingerprint.mix(origin, Fingerprint.of(JsonArray.of(set.key(), knotId)));
    }

    private long placeOf(CommitStamp commit, long offset) {
        if (!commit.epoch().equals(epoch)) {
            epoch = commit.epoch();
            epochHash = Fingerprint.of(epoch);
        }
        return Fingerprint.mix(epochHash, offset);
    }
}
