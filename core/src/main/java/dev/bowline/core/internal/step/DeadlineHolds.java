package dev.bowline.core.internal.step;

import dev.bowline.core.internal.log.Submission;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How far a log's deadlines may fire. A <em>source</em> is anything that takes facts before the log has them, and may have a
 * backlog. Each says up to what time all that it took is on the log, and no later deadline fires until it has caught up. But
 * a node holds no deadline for over {@code holdMax}, counted from when it fell due or the log last came back. Feeds may hold
 * for longer; see {@link FeedHolds}. Not thread-safe.
 */
public final class DeadlineHolds {
    private final Duration holdMax;
    private final Map<String, Instant> progress = new HashMap<>();
    private final FeedHolds feeds;

    /** Since when the log has been able to write; null until it first can. */
    private @Nullable Instant upSince;

    public DeadlineHolds(Duration holdMax) {
        this.holdMax = holdMax;
        this.feeds = new FeedHolds(!holdMax.isZero(), this::endOfHoldFrom);
    }

    public FeedHolds feeds() {
        return feeds;
    }

    /** The node has nothing more from before this time. With {@link Instant#MAX} it has gone. */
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

    /** The latest due time that may fire before a submission that this source took at that time. It sends in order. */
    public Instant horizon(Instant now, @Nullable String source, Instant taken) {
        return earlier(horizonOfNodes(now, source, taken), feeds.horizon(now, source, taken));
    }

    /** A submission that was made here, under the holds that there are. */
    public MachineState.Stamped stamp(Submission submission, Instant now) {
        return stamp(submission, now, null, null);
    }

    /** One from the backlog of a source. */
    public MachineState.Stamped stamp(
            Submission submission, Instant now, @Nullable String source, MachineState.@Nullable Intake intake) {
        Instant taken = intake == null ? now : intake.time();
        Instant ofNodes = horizonOfNodes(now, source, taken);
        return new MachineState.Stamped(
                submission, now, earlier(ofNodes, feeds.horizon(now, source, taken)), ofNodes, intake);
    }

    private Instant horizonOfNodes(Instant now, @Nullable String source, Instant taken) {
        Instant horizon = earlier(taken, now);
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

    /**
     * When a deadline may fire, if no source reports again, or else when the first hold on it runs out; {@link Instant#MAX} if
     * that has no end for now.
     */
    public Instant releaseOf(Instant due) {
        Instant byNodes = progress.values().stream().anyMatch(due::isAfter) ? endOfHoldFrom(due) : due;
        return later(byNodes, feeds.releaseOf(due));
    }

    private Instant endOfHoldFrom(Instant start) {
        return upSince == null ? Instant.MAX : later(start, upSince).plus(holdMax);
    }

    private static Instant earlier(Instant one, Instant other) {
        return one.isBefore(other) ? one : other;
    }

    private static Instant later(Instant one, Instant other) {
        return one.isAfter(other) ? one : other;
    }
}
