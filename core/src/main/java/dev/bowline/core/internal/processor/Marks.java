package dev.bowline.core.internal.processor;

import static java.util.Objects.requireNonNull;

import dev.bowline.core.internal.Row;
import dev.bowline.core.internal.Rows;
import dev.bowline.core.internal.StateSize;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The keys that are closed, or on which a {@code once} bind has acted. Marks last for good, or for a span. Even then time alone
 * ends none: it says when they are due, and a {@code sys.lapsed} ends those up to some offset. So a bare log replays alike.
 */
final class Marks {
    private static final int KEY_BYTES = 30;
    private static final int STAMPED_KEY_BYTES = 55;
    private static final int TIME_BYTES = 16;

    /** The rows' tag, and the start of their others. */
    private final String tag;

    private final StateSize stateSize;

    /** With a span, each is stamped with the offset where it was made; with 0 if that was before the span was set. */
    private KeySet keys = new KeySet();

    /** Flagged where a mark was made that is still there. The first stands for all from before the span. */
    private Timeline times = new Timeline();

    private @Nullable Duration span;

    /** Keys with stamps up to this have lapsed, and are swept away little by little. */
    private long lapsed = KeySet.ABSENT;

    private int size;
    private int fromBefore;
    private long bytes;

    Marks(String tag, StateSize stateSize) {
        this.tag = tag;
        this.stateSize = stateSize;
    }

    boolean contains(@Nullable String key) {
        return keys.stampOf(key) > lapsed;
    }

    /** Marks the key for the tuple at this offset. */
    void add(@Nullable String key, long offset, Instant time) {
        if (!contains(key)) {
            keys.put(key, offset);
            size++;
            note(offset, time, true);
        }
    }

    /** Something else was made at this offset that is to lapse as a mark would. */
    void note(long offset, Instant time) {
        note(offset, time, false);
    }

    private void note(long offset, Instant time, boolean isMark) {
        if (span != null) {
            times.add(offset, time.toEpochMilli(), isMark);
        }
        count();
    }

    void remove(@Nullable String key) {
        long stamp = keys.stampOf(key);
        if (stamp > lapsed) {
            keys.remove(key);
            size--;
            if (stamp > 0) {
                times.unflag(stamp);
            } else if (span != null) {
                fromBefore--;
            }
            count();
        }
    }

    /** From the tuple at this offset on, marks last so long; with null, for good. */
    void lastFor(@Nullable Duration next, long offset, Instant time) {
        boolean reshapes = (span == null) != (next == null);
        span = next;
        if (reshapes) {
            keys.reshape(next != null, lapsed);
            lapsed = KeySet.ABSENT;
            times = new Timeline();
            fromBefore = next == null ? 0 : size;
            note(offset, time, false);
        }
    }

    boolean hasSpan() {
        return span != null;
    }

    /** When the first is due to lapse, in milliseconds; {@link Long#MAX_VALUE} if none is. */
    long nextDue() {
        return span == null || times.size() == 0 ? Long.MAX_VALUE : times.millisAt(0) + span.toMillis();
    }

    /** The offset of the last that is due by this time. There must be one. */
    long lastDueBy(long millis) {
        long made = millis - requireNonNull(span).toMillis();
        return times.offsetAt(times.count(at -> times.millisAt(at) <= made) - 1);
    }

    /** Ends those that were made up to and with this offset. */
    void lapse(long through) {
        if (times.size() > 0 && times.offsetAt(0) <= through) {
            lapsed = times.offsetAt(times.count(at -> times.offsetAt(at) <= through) - 1);
            size -= fromBefore + times.removeThrough(lapsed);
            fromBefore = 0;
            while (keys.size() - size > size / 4 + 1000) {
                keys.sweep(lapsed);
            }
            count();
        }
    }

    void clear() {
        keys = new KeySet();
        times = new Timeline();
        span = null;
        lapsed = KeySet.ABSENT;
        size = 0;
        fromBefore = 0;
        count();
    }

    private void count() {
        long now = (long) size * (span == null ? KEY_BYTES : STAMPED_KEY_BYTES) + (long) times.size() * TIME_BYTES;
        stateSize.add(now - bytes);
        bytes = now;
    }

    int size() {
        return size;
    }

    Rows cut() {
        List<Row> head = span == null ? List.of() : List.of(Row.of(tag + "For", span.toMillis(), fromBefore));
        return Rows.concat(List.of(head::forEach, times.cut(tag + "At"), keys.cut(tag, lapsed)));
    }

    void restore(Row row) {
        if (row.tag().equals(tag)) {
            keys.restore(row);
            size = keys.size();
        } else if (row.tag().equals(tag + "At")) {
            times.restore(row);
        } else {
            span = Duration.ofMillis(row.number(1));
            fromBefore = (int) row.number(2);
            keys.reshape(true, lapsed);
        }
        count();
    }
}
