package dev.bowline.core.internal.log;

import static java.util.Objects.requireNonNull;

import dev.bowline.core.internal.CorrelationId;
import dev.bowline.core.internal.Durations;
import dev.bowline.core.internal.Rows;
import dev.bowline.core.internal.StateSize;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.reading.Entry;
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

    private final Chains chains;
    private final Origins origins;

    Timers(StateSize size, Chains chains, Origins origins) {
        this.chains = chains;
        this.origins = origins;
        this.byKey = new KeyedTable<>(size, timer -> TIMER_BYTES + timer.trace().footprint());
    }

    /** Takes a {@code timer.set}, in place of any timer with its key and uid. One that is due already continues its wave's chain. */
    void set(Entry entry, CommitStamp commit) {
        JsonObject data = entry.tuple().fact().data();
        CorrelationId id = CorrelationId.in(entry.tuple().key(), entry.tuple().fact());
        Timer old = data.has(Timer.FROM_START) ? byKey.get(id.key(), id.uid()) : null;
        Instant start =
                old == null || old.after() == null ? entry.time() : old.due().minus(Durations.parse(old.after()));
        Instant due = Timer.timeIn(data);
        String after = due == null ? String.valueOf(data.text("after")) : null;
        try {
            due = after == null ? requireNonNull(due) : start.plus(Durations.parse(after));
        } catch (IllegalArgumentException e) {
            // It is from another implementation's log, and is no deadline of ours.
            return;
        }
        end(id.key(), id.uid(), false);
        String knotId = String.valueOf(data.text("knotId"));
        long origin = origins.ofTimer(entry.tuple(), knotId, commit);
        Lineage lineage = due.isAfter(entry.time()) ? null : chains.overdue(entry.offset());
        add(new Timer(id, knotId, entry.offset(), after, due, origin, lineage, entry.trace()));
    }

    /** No other may have its key and uid. */
    void add(Timer timer) {
        byKey.add(timer.id().key(), timer.id().uid(), timer);
        byDue.add(timer);
    }

    @Nullable
    Timer end(@Nullable String key, String uid, boolean fires) {
        Timer timer = byKey.remove(key, uid);
        if (timer != null) {
            byDue.remove(timer);
            if (timer.lineage() != null && fires) {
                chains.closed(timer.lineage(), true);
            } else if (timer.lineage() != null) {
                chains.dropped(timer.lineage());
            }
        }
        return timer;
    }

    /** Each key's timers stay in their order. */
    void rename(String knotId, String next) {
        for (Timer renamed :
                byDue.stream().filter(timer -> timer.knotId().equals(knotId)).toList()) {
            List<Timer> onKey = on(renamed.id().key());
            for (Timer timer : onKey) {
                byKey.remove(timer.id().key(), timer.id().uid());
                byDue.remove(timer);
            }
            for (Timer timer : onKey) {
                Timer named = timer.knotId().equals(knotId) ? timer.ofKnot(next) : timer;
                end(named.id().key(), named.id().uid(), false);
                add(named);
            }
        }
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
