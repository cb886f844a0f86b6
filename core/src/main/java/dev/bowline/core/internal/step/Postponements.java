package dev.bowline.core.internal.step;

import dev.bowline.core.Bookmark;
import dev.bowline.core.internal.log.Submission;
import dev.bowline.core.internal.log.Timers;
import java.time.Instant;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a late submission from beating a deadline only because that is being held back for another source. It is put off until
 * the deadline may fire, and so is whatever follows it on its keys in the same batch.
 */
final class Postponements {
    private final Timers timers;
    private final Set<@Nullable String> keys = new HashSet<>();
    private final Set<String> bookmarkSources = new HashSet<>();
    private long batch;

    Postponements(Timers timers) {
        this.timers = timers;
    }

    /** Whether it is put off. Call it once the timers that may fire before it have. */
    boolean putOff(Submission submission, MachineState.Taken taken) {
        if (taken.batch() != batch) {
            batch = taken.batch();
            keys.clear();
            bookmarkSources.clear();
        }
        if (keys.isEmpty() && !timers.hasDueBy(taken.time())) {
            return false;
        }
        Bookmark bookmark = submission.bookmark();
        boolean waits = (bookmark != null && bookmarkSources.contains(bookmark.source()))
                || submission.keys().anyMatch(key -> keys.contains(key) || isLate(key, taken.time()));
        if (waits) {
            submission.keys().forEach(keys::add);
            Optional.ofNullable(bookmark).map(Bookmark::source).ifPresent(bookmarkSources::add);
        }
        return waits;
    }

    private boolean isLate(@Nullable String key, Instant taken) {
        return timers.on(key).stream().anyMatch(timer -> !timer.due().isAfter(taken));
    }
}
