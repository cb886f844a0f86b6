package dev.bowline.core.internal.step;

import dev.bowline.core.Bookmark;
import dev.bowline.core.internal.log.LogState;
import dev.bowline.core.internal.log.Outcome;
import dev.bowline.core.internal.log.Submission;
import dev.bowline.core.internal.log.Timers;
import java.time.Instant;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a late submission from beating a deadline only because that is being held back for another source. It is put off until
 * the deadline may fire, and so is whatever follows it on its keys in the same batch.
 *
 * <p>It also keeps a batch in order if its replies are lost. A submission that was turned away has left no trace, so it is judged
 * afresh when the batch comes again. Nothing may therefore be written behind it on its keys until its source has heard.
 */
final class Postponements {
    private final Timers timers;
    private final Set<@Nullable String> keys = new HashSet<>();
    private final Set<@Nullable String> keysTurnedAway = new HashSet<>();
    private final Set<String> bookmarkSources = new HashSet<>();
    private long batch;

    /** When the first of the batch that was put off had been taken. */
    private Instant firstPutOff = Instant.MAX;

    Postponements(Timers timers) {
        this.timers = timers;
    }

    /** The latest due time that may fire before it. What has been put off is still to come, and may be in time for its own. */
    Instant horizonOf(MachineState.Stamped next) {
        return next.taken() != null && next.taken().batch() == batch && firstPutOff.isBefore(next.horizon())
                ? firstPutOff
                : next.horizon();
    }

    /** Whether it is put off. Call it once the timers that may fire before it have. */
    boolean putOff(Submission submission, MachineState.Intake taken) {
        if (taken.batch() != batch) {
            batch = taken.batch();
            firstPutOff = Instant.MAX;
            keys.clear();
            keysTurnedAway.clear();
            bookmarkSources.clear();
        }
        if (keys.isEmpty() && !timers.hasDueBy(taken.time())) {
            return false;
        }
        Bookmark bookmark = submission.bookmark();
        boolean waits = (bookmark != null && bookmarkSources.contains(bookmark.source()))
                || submission.keys().anyMatch(key -> keys.contains(key) || isLate(key, taken.time()));
        if (waits) {
            holdUpFollowersOf(submission, taken);
        }
        return waits;
    }

    /** For one that is not {@link #putOff}: what {@code take} makes of it, unless it would be written behind a refusal. */
    Outcome inTurn(
            Submission submission, MachineState.Intake taken, LogState.Decision decision, Supplier<Outcome> take) {
        if (!keysTurnedAway.isEmpty()
                && !(decision instanceof LogState.Settle)
                && submission.keys().anyMatch(keysTurnedAway::contains)) {
            holdUpFollowersOf(submission, taken);
            return new Outcome.Postponed();
        }
        Outcome outcome = take.get();
        if (!(outcome instanceof Outcome.Appended)) {
            submission.keys().forEach(keysTurnedAway::add);
        }
        return outcome;
    }

    private void holdUpFollowersOf(Submission submission, MachineState.Intake taken) {
        firstPutOff = keys.isEmpty() ? taken.time() : firstPutOff;
        submission.keys().forEach(keys::add);
        Optional.ofNullable(submission.bookmark()).map(Bookmark::source).ifPresent(bookmarkSources::add);
    }

    private boolean isLate(@Nullable String key, Instant taken) {
        return timers.on(key).stream().anyMatch(timer -> !timer.due().isAfter(taken));
    }
}
