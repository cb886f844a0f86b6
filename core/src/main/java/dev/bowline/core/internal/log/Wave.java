package dev.bowline.core.internal.log;

import dev.bowline.core.Trace;
import dev.bowline.core.reading.Entry;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One submission and all that was derived from it. It has at least one entry, and all have one time and one trace.
 *
 * @param submitted how many of its tuples were submitted; the rest were derived
 * @param id its submission id
 * @param fingerprint of the submitted content, if it has an id
 * @param origin names its cause, if that can be met again and it opens a request or timer, or forwards a fact; else 0. See {@link Origins}
 */
public record Wave(
        List<Entry> entries, int submitted, @Nullable String id, long fingerprint, long origin) {
    /** One with no id or origin. */
    public Wave(List<Entry> entries, int submitted) {
        this(entries, submitted, null, 0, Origins.NONE);
    }

    public Instant time() {
        return entries.get(0).time();
    }

    public Trace trace() {
        return entries.get(0).trace();
    }

    public long firstOffset() {
        return entries.get(0).offset();
    }

    public long nextOffset() {
        return firstOffset() + entries.size();
    }

    /** About how many bytes its payloads take as JSON. */
    public long weight() {
        long weight = 0;
        for (Entry entry : entries) {
            weight += entry.tuple().payload().weight();
        }
        return weight;
    }

    public Wave withEntries(List<Entry> next) {
        return new Wave(next, submitted, id, fingerprint, origin);
    }
}
