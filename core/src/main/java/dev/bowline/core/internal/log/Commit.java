package dev.bowline.core.internal.log;

import dev.bowline.core.Bookmark;
import dev.bowline.core.Tuple;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * One event of the journal: the whole waves of a group of submissions.
 *
 * @param bookmarks the last of each source that moved
 */
public record Commit(
        CommitStamp origin, long firstOffset, List<Span> waves, List<Bookmark> bookmarks, List<Tuple> tuples) {

    /**
     * The extent of one wave.
     *
     * @param submitted how many of its tuples were submitted; the rest were derived
     * @param id its submission id
     * @param fingerprint of the submitted content, if it has an id
     */
    public record Span(int submitted, int size, @Nullable String id, long fingerprint) {}

    public long nextOffset() {
        return firstOffset + tuples.size();
    }

    /** About how many bytes its payloads take as JSON. */
    public long weight() {
        return tuples.stream().mapToLong(tuple -> tuple.payload().weight()).sum();
    }

    public Tuple at(long offset) {
        return tuples.get(Math.toIntExact(offset - firstOffset));
    }

    public long sequence() {
        return origin.sequence();
    }

    public void forEachWave(BiConsumer<Span, List<Tuple>> action) {
        int start = 0;
        for (Span span : waves) {
            action.accept(span, tuples.subList(start, start + span.size()));
            start += span.size();
        }
    }
}
