package dev.bowline.core.internal.step;

import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How far a log's deadlines may fire. A <em>source</em> is anything that takes facts before the log has them, and may have a
 * backlog. Each says up to what time all that it took is on the log, and no later deadline fires until it has caught up. But
 * no deadline is held for over {@code holdMax}, counted from when it fell due or the log last came back. Not thread-safe.
 */
public final class DeadlineHolds {
    private final Duration holdMax;
    private final Map<String, Instant> progress = new HashMap<>();

    /** Since when the log has been able to write; null until it first can. */
    private @Nullable Instant upSince;

    public DeadlineHolds(Duration holdMax) {
        this.holdMax = holdMax;
    }

    /** The source has nothing more from before this time. With {@link Instant#MAX} it has gone. */
    public void report(String source, Instant upTo) {
        if (upTo.equals(Instant.MAX)) {
            progress.remove(source);
        } else {
            progress.put(source, upTo);
        }
    }

    /** The log cannot write, so its time away counts against no source. */
    public void down() {
        upSince = null;
    }

    public void up(Instant now) {
        upSince = now;
    }

    /** The latest due time that may fire now. */
    public Instant horizon(Instant now) {
        return horizon(now, null, now);
    }

    /** The latest due time that may fire before a submission that this source took at that time. It sends in order. */
    public Instant horizon(Instant now, @Nullable String source, Instant taken) {
        Instant horizon = taken.isBefore(now) ? taken : now;
        for (Map.Entry<String, Instant> other : progress.entrySet()) {
            if (other.getValue().isBefore(horizon) && !other.getKey().equals(source)) {
                horizon = other.getValue();
            }
        }
        if (horizon.isBefore(now) && upSince != null) {
            Instant lapsed = now.minus(holdMax);
            return lapsed.isAfter(horizon) && !lapsed.isBefore(upSince) ? lapsed : horizon;
        }
        return horizon;
    }

    /** When a deadline may fire, if no source reports again; {@link Instant#MAX} while the log is down and it is held. */
    public Instant releaseOf(Instant due) {
        if (progress.values().stream().noneMatch(due::isAfter)) {
            return due;
        }
        return upSince == null ? Instant.MAX : (due.isAfter(upSince) ? due : upSince).plus(holdMax);
    }
}
