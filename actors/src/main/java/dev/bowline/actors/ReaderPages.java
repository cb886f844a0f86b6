package dev.bowline.actors;

import dev.bowline.actors.internal.Head;
import dev.bowline.actors.internal.LogCursor;
import dev.bowline.core.reading.Entry;
import dev.bowline.persistence.internal.JournalReader;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads what one named reader wants of its log, up to a durable head. Every method blocks. */
final class ReaderPages {
    /** A scan that finds little ends after this many times the bytes that it was asked for, so that the position moves. */
    private static final int PASSED_FACTOR = 8;

    /** Some facts in log order, and the offset at which to go on. */
    record Page(List<Entry> facts, long next) {}

    private final JournalReader journal;
    private final NamedReader reader;

    // The last scan: its cursor, the offset which that is at, and the head at which that ends.
    private @Nullable LogCursor cursor;
    private long cursorOffset;
    private Head cursorEnd = new Head(0, 0);

    ReaderPages(JournalReader journal, NamedReader reader) {
        this.journal = journal;
        this.reader = reader;
    }

    /** The facts from an offset on, until they take so many bytes. One scan at a time. */
    Page scan(long from, Head head, long bytes) {
        LogCursor entries = cursorAt(from, head);
        List<Entry> facts = new ArrayList<>();
        for (long left = bytes * PASSED_FACTOR; left > 0 && !entries.isDone(); ) {
            Deque<Entry> atHand = entries.poll();
            for (Entry entry : atHand.isEmpty() ? entries.read() : atHand) {
                boolean isWanted = reader.wants(entry.tuple()) && facts.add(entry);
                left -= entry.footprint() * (isWanted ? PASSED_FACTOR : 1);
                cursorOffset = entry.offset() + 1;
            }
        }
        return new Page(facts, cursorOffset);
    }

    private LogCursor cursorAt(long from, Head head) {
        if (cursor == null || cursor.isDone() || cursorOffset != from) {
            Head before = cursorEnd;
            cursorEnd = head;
            cursorOffset = from;
            cursor = new LogCursor(from, 1, at -> {
                long first = at == before.nextOffset() ? before.sequence() + 1 : journal.holding(at, head.sequence());
                return journal.entries(first, head.sequence(), at);
            });
        }
        return cursor;
    }

    /** One key's facts, through the index. The page goes on at the first that is left out, or at {@link KeyQueues#NONE}. */
    Page fetch(KeyQueues.Fetch fetch, Head head) {
        long first = journal.holding(fetch.from(), head.sequence());
        long last = journal.holding(fetch.until() - 1, head.sequence());
        Iterator<Entry> entries =
                journal.entriesOn(fetch.key(), first, last, fetch.from()).iterator();
        List<Entry> facts = new ArrayList<>();
        for (long left = fetch.bytes(); entries.hasNext(); ) {
            Entry entry = entries.next();
            if (entry.offset() < fetch.until() && reader.wants(entry.tuple())) {
                if (left <= 0) {
                    return new Page(facts, entry.offset());
                }
                facts.add(entry);
                left -= entry.footprint();
            }
        }
        return new Page(facts, KeyQueues.NONE);
    }

    @Nullable
    String keyAt(long offset, Head head) {
        return journal.entry(journal.holding(offset, head.sequence()), offset)
                .tuple()
                .key();
    }

    /** That of the commit which holds this offset. No other history of the log has the same there. */
    String epochAt(long offset, Head head) {
        return journal.stampAt(journal.holding(offset, head.sequence())).epoch();
    }
}
