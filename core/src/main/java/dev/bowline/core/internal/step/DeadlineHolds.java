package dev.bowline.core.internal.step;

import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * How far a log's deadlines may fire. A <em>source</em> is anything that takes facts before the log has them, and may have a
 * backlog. Each says up to what time all that it took is on the log, and no later deadline fires until it has caught up. But
 * a node holds no deadline for over {@code holdMax}, counted from when it fell due or the log last came back.
 *
 * <p>A feed may take hours to catch up, and a deadline that fires wrongly cannot be taken back. So its hold is renewed each
 * time that it is heard from, and runs out {@code holdMax} after that.
 * Not thread-safe.
 */
public final class DeadlineHolds {
    private record Feed(String source, Instant upTo, Instant renewed) {}

    private final Duration holdMax;
    private final Map<String, Instant> progress = new HashMap<>();
    private final Map<String, Feed> feeds = new HashMap<>();

    /** The feeds whose holds are not known to have run out, the furthest behind first. */
    private final TreeSet<Feed> holding =
            new TreeSet<>(Comparator.comparing(Feed::upTo).thenComparing(Feed::source));

    private final Set<String> runOut = new TreeSet<>();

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

    /** As {@link #report}, for a feed. A first report always renews its hold. */
    public void reportFeed(String source, Instant upTo, boolean renews, Instant now) {
        Feed last = feeds.remove(source);
        if (last != null) {
            holding.remove(last);
        }
        if (!upTo.equals(Instant.MAX)) {
            Feed next = new Feed(source, upTo, last == null || renews ? now : last.renewed());
            feeds.put(source, next);
            if (endOfHold(next).isAfter(now)) {
                holding.add(next);
            }
        }
    }

    /** The feed is still as far as it last said. */
    public void renewFeed(String source, Instant now) {
        Optional.ofNullable(feeds.get(source)).ifPresent(last -> reportFeed(source, last.upTo(), true, now));
    }

    /** The feeds whose holds have run out since this was last asked. */
    public List<String> takeRunOut() {
        List<String> sources = List.copyOf(runOut);
        runOut.clear();
        return sources;
    }

    private Instant endOfHold(Feed feed) {
        return upSince == null ? Instant.MAX : later(feed.renewed(), upSince).plus(holdMax);
    }

    private static Instant later(Instant one, Instant other) {
        return one.isAfter(other) ? one : other;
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
        Instant horizon = horizonOfNodes(now, source, taken);
        if (feeds.isEmpty()) {
            return horizon;
        }
        for (Iterator<Feed> behind = holding.iterator(); behind.hasNext(); ) {
            Feed feed = behind.next();
            if (!endOfHold(feed).isAfter(now)) {
                behind.remove();
                runOut.add(feed.source());
            } else if (!feed.source().equals(source)) {
                horizon = feed.upTo().isBefore(horizon) ? feed.upTo() : horizon;
                break;
            }
        }
        return source != null && feeds.containsKey(source) && taken.isBefore(horizon) ? taken : horizon;
    }

    private Instant horizonOfNodes(Instant now, @Nullable String source, Instant taken) {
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

    /**
     * When a deadline may fire, if no source reports again, or else when the first hold on it runs out; {@link Instant#MAX} while
     * the log is down and it is held.
     */
    public Instant releaseOf(Instant due) {
        Instant release = holding.isEmpty() || !due.isAfter(holding.first().upTo())
                ? due
                : later(due, endOfHold(holding.first()));
        if (progress.values().stream().noneMatch(due::isAfter)) {
            return release;
        }
        return upSince == null
                ? Instant.MAX
                : later(release, later(due, upSince).plus(holdMax));
    }
}
