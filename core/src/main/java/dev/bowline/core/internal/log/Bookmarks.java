package dev.bowline.core.internal.log;

import dev.bowline.core.Bookmark;
import dev.bowline.core.internal.Row;
import dev.bowline.core.internal.Rows;
import dev.bowline.core.internal.StateSize;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The last bookmark of each source of a log, and the rules by which one moves. Not thread-safe. */
public final class Bookmarks {
    public static final int SOURCES_MAX = 100_000;

    /** What it takes to remember a bookmark, beside its text. */
    private static final int ENTRY_BYTES = 80;

    private final Map<String, Bookmark> bySource = new HashMap<>();
    private final StateSize size;

    Bookmarks(StateSize size) {
        this.size = size;
    }

    /** Why a caller's submission may not bring this bookmark, if so. One that {@code repeats} an id may bring an old one. */
    Optional<String> problemWith(Bookmark bookmark, boolean repeats, boolean isEmpty) {
        long expected = nextSequenceOf(bookmark.source());
        boolean isRepeat =
                repeats ? bookmark.sequence() < expected : isEmpty && bookmark.equals(bySource.get(bookmark.source()));
        return bookmark.sequence() != expected && !isRepeat
                ? Optional.of("bookmark " + bookmark.sequence() + " of " + bookmark.source()
                        + " is out of turn; the next is " + expected)
                : lackOfRoomFor(bookmark);
    }

    Optional<String> lackOfRoomFor(Bookmark bookmark) {
        return bySource.size() >= SOURCES_MAX && !bySource.containsKey(bookmark.source())
                ? Optional.of("a machine keeps bookmarks for " + SOURCES_MAX + " sources at most")
                : Optional.empty();
    }

    /** Whether the log has all that comes before this item of a feed. */
    boolean hasReached(Submission.Fed fed) {
        Bookmark last = bySource.get(fed.bookmark().source());
        return last != null
                && last.sequence() >= fed.from()
                && last.place().equals(fed.bookmark().place());
    }

    /** Whether the log has the item of a feed that has this bookmark. */
    boolean hasPassed(Bookmark item) {
        return item.sequence() < nextSequenceOf(item.source());
    }

    /** Enters the bookmark of a submission that was taken, unless that was a repeat, and says whether it did. */
    public boolean moveTo(Bookmark next, Submission taken) {
        boolean moves;
        if (taken instanceof Submission.SetBookmark set) {
            Bookmark last = bySource.get(next.source());
            moves = last == null ? !Positions.isDropped(next) : set.replaces() && !last.equals(next);
        } else {
            moves = taken instanceof Submission.Fed
                    ? !hasPassed(next)
                    : next.sequence() == nextSequenceOf(next.source());
        }
        if (moves) {
            enter(next);
        }
        return moves;
    }

    /** Whether it is a caller's bookmark, and of a source that is not known yet. */
    public boolean lacks(@Nullable Bookmark bookmark) {
        return bookmark != null
                && !bookmark.source().startsWith(Admission.OWN)
                && !bySource.containsKey(bookmark.source());
    }

    private long nextSequenceOf(String source) {
        Bookmark last = bySource.get(source);
        return last == null ? 1 : last.sequence() + 1;
    }

    void enter(Bookmark bookmark) {
        size.add(
                Positions.isDropped(bookmark)
                        ? -footprintOf(bySource.remove(bookmark.source()))
                        : footprintOf(bookmark) - footprintOf(bySource.put(bookmark.source(), bookmark)));
    }

    private static long footprintOf(@Nullable Bookmark mark) {
        return mark == null
                ? 0
                : ENTRY_BYTES + StateSize.of(mark.source()) + mark.place().footprint();
    }

    /** A copy, by source. */
    public Map<String, Bookmark> all() {
        return Map.copyOf(bySource);
    }

    Rows cut() {
        return Rows.of(bySource, (source, mark) -> Row.of("bookmark", source, mark.sequence(), mark.place()));
    }

    void restore(Row row) {
        enter(new Bookmark(row.text(1), row.number(2), row.get(3).asObject()));
    }
}
