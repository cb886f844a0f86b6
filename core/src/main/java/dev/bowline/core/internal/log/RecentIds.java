package dev.bowline.core.internal.log;

import dev.bowline.core.internal.Row;
import dev.bowline.core.internal.Rows;
import dev.bowline.core.internal.StateSize;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The latest submission ids of a log. It keeps more than its window while a node is behind, since that may send again what it
 * has had no reply to, however much others have written meanwhile.
 */
public final class RecentIds {
    /** What it takes to remember an id, beside its text. */
    private static final int ENTRY_BYTES = 80;

    record Seen(long fingerprint, long firstOffset, int count) {}

    private final int window;
    private final StateSize size;
    private final Map<String, Seen> ids = new LinkedHashMap<>();

    /** Every node has had its replies for what is before this offset. */
    private long answeredBefore = Long.MAX_VALUE;

    /** Where the log ended at a time that the nodes have yet to pass; null if they are not behind. */
    private @Nullable Instant markTime;

    private long markOffset;

    RecentIds(int window, StateSize size) {
        this.window = window;
        this.size = size;
    }

    /** Call before a submission is judged, with how far the nodes have had their replies, its time, and where the log ends. */
    public void nodesAreAt(Instant answered, Instant now, long nextOffset) {
        if (!answered.isBefore(now)) {
            answeredBefore = Long.MAX_VALUE;
            markTime = null;
        } else if (markTime == null || answered.isAfter(markTime)) {
            answeredBefore = markTime == null ? 0 : markOffset;
            markTime = now;
            markOffset = nextOffset;
        }
        trim();
    }

    @Nullable
    Seen get(String id) {
        return ids.get(id);
    }

    void add(String id, Seen seen) {
        // Replay with a larger window than the writer had may meet an id again, which is then the latest.
        size.add(ids.remove(id) == null ? ENTRY_BYTES + StateSize.of(id) : 0);
        ids.put(id, seen);
        trim();
    }

    /** Forgets what is beyond the window, and no node may send again. */
    private void trim() {
        while (ids.size() > window) {
            Map.Entry<String, Seen> oldest = ids.entrySet().iterator().next();
            if (oldest.getValue().firstOffset() >= answeredBefore) {
                return;
            }
            ids.remove(oldest.getKey());
            size.add(-ENTRY_BYTES - StateSize.of(oldest.getKey()));
        }
    }

    Rows cut() {
        return Rows.of(ids, (id, seen) -> Row.of("id", id, seen.fingerprint(), seen.firstOffset(), seen.count()));
    }

    void restore(Row row) {
        add(row.text(1), new Seen(row.number(2), row.number(3), (int) row.number(4)));
    }
}
