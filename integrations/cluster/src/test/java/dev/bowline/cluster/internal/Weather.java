package dev.bowline.cluster.internal;

import dev.bowline.actors.VirtualTime;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Consumer;

/** What becomes of messages between simulated nodes. In calm weather each comes once and in order, within a millisecond or so. */
final class Weather {
    private static final int RECENT_MAX = 150;

    private record Link(String from, String to) {}

    private final SplittableRandom random;
    private final VirtualTime time;
    private final Consumer<String> seen;
    private final Set<Link> cuts = new HashSet<>();
    private final Deque<Runnable> recent = new ArrayDeque<>();
    private final Map<Link, Instant> lastArrivals = new HashMap<>();

    /** How many messages in a hundred are lost. As many again are repeated, and as many overtaken. */
    private int percent;

    Weather(SplittableRandom random, VirtualTime time, Consumer<String> seen) {
        this.random = random;
        this.time = time;
        this.seen = seen;
    }

    void storm(int nextPercent) {
        percent = nextPercent;
    }

    /** In this direction only. */
    void cut(String from, String to) {
        cuts.add(new Link(from, to));
    }

    boolean isCut(String from, String to) {
        return cuts.contains(new Link(from, to));
    }

    void heal() {
        cuts.clear();
    }

    /** The latest messages that came in good order all come again, so that those of several frames are repeated whole. */
    void echo() {
        seen.accept("echo");
        recent.forEach(arrive -> time.after(Duration.ZERO, arrive));
    }

    /** Runs {@code arrive} as often as the message comes. {@code kind} names it in the counts. */
    void carry(String kind, String from, String to, Runnable arrive) {
        if (isCut(from, to)) {
            seen.accept(kind + " cut off");
        } else if (strikes()) {
            seen.accept(kind + " lost");
        } else if (strikes()) {
            seen.accept(kind + " overtaken");
            late(arrive);
        } else {
            Instant soon = time.now().plusNanos(random.nextInt(1_000_000));
            time.set(
                    lastArrivals.merge(new Link(from, to), soon, (last, next) -> next.isAfter(last) ? next : last),
                    arrive);
            recent.add(arrive);
            if (recent.size() > RECENT_MAX) {
                recent.remove();
            }
            if (strikes()) {
                seen.accept(kind + " repeated");
                late(arrive);
            }
        }
    }

    private boolean strikes() {
        return random.nextInt(100) < percent;
    }

    private void late(Runnable arrive) {
        time.after(Duration.ofMillis(random.nextInt(random.nextBoolean() ? 10 : 20_000)), arrive);
    }
}
