package dev.bowline.core.internal.log;

import dev.bowline.core.internal.Rows;
import dev.bowline.core.internal.StateSize;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The running timers of a log, by key and by when they fall due. */
public final class Timers {
    /** A timer, its places here, and its knot's note of it. */
    private static final int TIMER_BYTES = 400;

    private final KeyedTable<String, Timer> byKey;
    private final TreeSet<Timer> byDue = new TreeSet<>((one, other) -> {
        int order = one.due().compareTo(other.due());
        return order == 0 ? Long.compare(one.offset(), other.offset()) : order;
    });

    Timers(StateSize size) {
        this.byKey = new KeyedTable<>(size, timer -> TIMER_BYTES);
    }

    /** No other may have its key and uid. */
    void add(Timer timer) {
        byKey.add(timer.id().key(), timer.id().uid(), timer);
        byDue.add(timer);
    }

    @Nullable
    Timer remove(@Nullable String key, String uid) {
        Timer timer = byKey.remove(key, uid);
        if (timer != null) {
            byDue.remove(timer);
        }
        return timer;
    }

    /** The one that falls due first; of several, the one that was set first. */
    @Nullable
    Timer next() {
        return byDue.isEmpty() ? null : byDue.first();
    }

    public boolean hasDueBy(Instant time) {
        return !byDue.isEmpty() && !byDue.first().due().isAfter(time);
    }

    /** The key's timers, in the order that they were set. */
    public List<Timer> on(@Nullable String key) {
        return byKey.on(key);
    }

    /** All, lazily, the first to fall due first. */
    public Stream<Timer> soonestFirst() {
        return byDue.stream();
    }

    public int size() {
        return byDue.size();
    }

    Rows cut() {
        return Rows.of(byKey.sorted(Comparator.comparingLong(Timer::offset)), Timer::toRow);
    }
}
