package dev.bowline.core.internal.step;

import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The feeds' part in {@link DeadlineHolds}. A feed may take hours to catch up, and a deadline that fires wrongly cannot be taken
 * back. So its hold runs out only some time after it was last heard from. If something in this process attends it, that never
 * happens, however the clock jumps or the process pauses.
 *
 * <p>The exception is a feed that is <em>shut out</em> of a full machine, which may need its deadlines to make room. Nothing
 * keeps that one's hold alive. Not thread-safe.
 */
public final class FeedHolds {
    private record Hold(String source, Instant upTo, Instant heard) {}

    private final boolean isOn;
    private final UnaryOperator<Instant> endOfHoldFrom;
    private final Map<String, Hold> bySource = new HashMap<>();

    /** The holds that are not known to have run out, the furthest behind first. */
    private final TreeSet<Hold> holding =
            new TreeSet<>(Comparator.comparing(Hold::upTo).thenComparing(Hold::source));

    private final Map<String, Integer> attendants = new HashMap<>();
    private final Set<String> shutOut = new HashSet<>();
    private final Set<String> runOut = new TreeSet<>();

    FeedHolds(boolean isOn, UnaryOperator<Instant> endOfHoldFrom) {
        this.isOn = isOn;
        this.endOfHoldFrom = endOfHoldFrom;
    }

    /** The feed has nothing more from before this time. With {@link Instant#MAX} it holds nothing. */
    public void report(String source, Instant upTo, Instant now) {
        Hold last = bySource.remove(source);
        if (last != null) {
            holding.remove(last);
        }
        if (isOn && !upTo.equals(Instant.MAX)) {
            Hold next = new Hold(source, upTo, last != null && shutOut.contains(source) ? last.heard() : now);
            bySource.put(source, next);
            if (lasts(next, now)) {
                holding.add(next);
            }
        }
    }

    /**
     * The feed of this name, and those that go on from it with a slash, are still as far as they last said.
     *
     * @param joining by how many those in this process who attend them change
     * @return how many feeds they are
     */
    public int renew(String name, int joining, Instant now) {
        attendants.merge(name, joining, Integer::sum);
        attendants.remove(name, 0);
        List<Hold> holds = bySource.values().stream()
                .filter(hold -> covers(name, hold.source()))
                .toList();
        holds.forEach(hold -> report(hold.source(), hold.upTo(), now));
        return holds.size();
    }

    /** Says whether the machine has just had no room for the feed's next item, and gives whether that is news. */
    public boolean setShutOut(String source, boolean isShutOut) {
        return isShutOut ? shutOut.add(source) : shutOut.remove(source);
    }

    /** The feeds whose holds have run out since this was last asked. */
    public List<String> takeRunOut() {
        List<String> sources = List.copyOf(runOut);
        runOut.clear();
        return sources;
    }

    /** As {@link DeadlineHolds#horizon(Instant, String, Instant)}; {@link Instant#MAX} if no feed holds anything. */
    Instant horizon(Instant now, @Nullable String source, Instant taken) {
        if (bySource.isEmpty()) {
            return Instant.MAX;
        }
        Instant own = source != null && bySource.containsKey(source) ? taken : Instant.MAX;
        for (Iterator<Hold> behind = holding.iterator(); behind.hasNext(); ) {
            Hold hold = behind.next();
            if (!lasts(hold, now)) {
                behind.remove();
                runOut.add(hold.source());
            } else if (!hold.source().equals(source)) {
                return hold.upTo().isBefore(own) ? hold.upTo() : own;
            }
        }
        return own;
    }

    /** When the first hold on a deadline runs out, or when it is due if there is none. */
    Instant releaseOf(Instant due) {
        if (holding.isEmpty() || !due.isAfter(holding.first().upTo())) {
            return due;
        }
        Hold first = holding.first();
        return isAttended(first.source()) ? Instant.MAX : endOfHoldFrom.apply(first.heard());
    }

    private boolean lasts(Hold hold, Instant now) {
        return endOfHoldFrom.apply(hold.heard()).isAfter(now) || isAttended(hold.source());
    }

    private boolean isAttended(String source) {
        return !shutOut.contains(source) && attendants.keySet().stream().anyMatch(name -> covers(name, source));
    }

    private static boolean covers(String name, String source) {
        return source.startsWith(name) && (source.length() == name.length() || source.charAt(name.length()) == '/');
    }
}
