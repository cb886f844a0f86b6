package dev.bowline.actors.internal;

import dev.bowline.core.TrimmedException;
import dev.bowline.core.reading.Entry;
import java.lang.ref.WeakReference;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.function.LongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One reader's place in a stretch of a log. What has been read ahead is held weakly: a reader that keeps up seldom loses it, and
 * one that stalls holds only its offset, from which the journal is read again. One thread at a time may call it.
 */
public final class LogCursor {
    /** How many entries are read ahead at a time, or fewer if they take this much heap. */
    private static final int AHEAD_ENTRIES = 1024;

    private static final int AHEAD_BYTES = 1 << 20;

    /** The most heap that a slice takes, unless it is a single entry. */
    private static final int SLICE_BYTES = 16 << 10;

    /** A trim may remove a commit that is being read, and yet keep all that is still wanted. */
    private static final int TRIES_MAX = 10;

    private static final class ReadAhead {
        final Iterator<Entry> unread;
        final Deque<Entry> ready = new ArrayDeque<>();
        boolean hasEnded;

        @Nullable
        RuntimeException failure;

        ReadAhead(Iterator<Entry> unread) {
            this.unread = unread;
        }

        void fill() {
            try {
                for (long bytes = 0; !hasEnded && ready.size() < AHEAD_ENTRIES && bytes < AHEAD_BYTES; ) {
                    hasEnded = !unread.hasNext();
                    if (!hasEnded) {
                        ready.add(unread.next());
                        bytes += ready.getLast().footprint();
                    }
                }
            } catch (RuntimeException e) {
                failure = e;
            }
        }
    }

    private final LongFunction<Stream<Entry>> entriesFrom;
    private final int step;
    private long offset;
    private boolean hasBegun;
    private boolean isDone;
    private WeakReference<ReadAhead> ahead = new WeakReference<>(null);

    /** {@code step} is 1 if the entries go forwards from this offset, and -1 if they go back. A negative offset is the first that is kept. */
    public LogCursor(long offset, int step, LongFunction<Stream<Entry>> entriesFrom) {
        this.offset = offset;
        this.step = step;
        this.entriesFrom = entriesFrom;
    }

    public boolean isDone() {
        return isDone;
    }

    /** The next few entries, if they are at hand. It does not block. */
    public Deque<Entry> poll() {
        ReadAhead held = ahead.get();
        return held == null ? new ArrayDeque<>(0) : slice(held);
    }

    /** The next few entries; none only at the end. It blocks. What came before damage is given before that is thrown, and the
     * next call reads afresh. */
    public Deque<Entry> read() {
        for (int tries = 1; ; tries++) {
            try {
                return readOn();
            } catch (TrimmedException e) {
                if (step < 0 && hasBegun) {
                    isDone = true;
                    return new ArrayDeque<>(0);
                } else if ((offset >= 0 && offset < e.firstOffset()) || tries == TRIES_MAX) {
                    throw e;
                }
            }
        }
    }

    private Deque<Entry> readOn() {
        ReadAhead held = ahead.get();
        if (held == null) {
            held = new ReadAhead(entriesFrom.apply(offset).iterator());
            ahead = new WeakReference<>(held);
            hasBegun = true;
        }
        if (held.failure == null) {
            held.fill();
        }
        if (held.failure != null && held.ready.isEmpty()) {
            ahead.clear();
            throw held.failure;
        }
        return slice(held);
    }

    private Deque<Entry> slice(ReadAhead held) {
        Deque<Entry> slice = new ArrayDeque<>();
        for (long bytes = 0; !held.ready.isEmpty(); ) {
            bytes += held.ready.element().footprint();
            if (bytes > SLICE_BYTES && !slice.isEmpty()) {
                break;
            }
            slice.add(held.ready.remove());
            offset = slice.getLast().offset() + step;
        }
        isDone = (step < 0 && offset < 0) || (held.hasEnded && held.ready.isEmpty());
        return slice;
    }
}
