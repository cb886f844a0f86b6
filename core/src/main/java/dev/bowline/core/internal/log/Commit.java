package dev.bowline.core.internal.log;

import dev.bowline.core.Bookmark;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.Rows;
import dev.bowline.core.reading.Entry;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One event of the journal: the whole waves of a group of submissions.
 *
 * @param rules the number of the rules that derived its waves; see {@link Rules}
 * @param bookmarks the last of each source that moved
 * @param checkpoint the number of the latest commit that is a checkpoint, which may be this one; 0 if none is
 * @param state the machine's state after it, if it is a checkpoint
 */
public record Commit(
        CommitStamp stamp,
        int rules,
        long firstOffset,
        List<Wave> waves,
        List<Bookmark> bookmarks,
        long checkpoint,
        @Nullable Rows state) {

    public long sequence() {
        return stamp.sequence();
    }

    public long nextOffset() {
        return waves.isEmpty() ? firstOffset : waves.get(waves.size() - 1).nextOffset();
    }

    public long weight() {
        return waves.stream().mapToLong(Wave::weight).sum();
    }

    public Stream<Entry> entries() {
        return waves.stream().flatMap(wave -> wave.entries().stream());
    }

    public List<Tuple> tuples() {
        return entries().map(Entry::tuple).toList();
    }

    public Commit withWaves(List<Wave> next) {
        return new Commit(stamp, rules, firstOffset, next, bookmarks, checkpoint, state);
    }
}
