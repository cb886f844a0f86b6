package dev.bowline.core.reading;

import dev.bowline.core.DefinitionId;
import dev.bowline.core.Trace;
import dev.bowline.core.Tuple;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A tuple, with what the journal stores about how it came to be there.
 *
 * @param time when its wave's submission was accepted
 * @param trace that of its wave: of the call that submitted it, or of what it follows from
 * @param by the knot or bind that derived it, or whose request or timer it is about
 * @param cause the offset of the tuple that it was derived from or is about; {@link #NONE} for a caller's own
 * @param since where the clew or barrier behind it began to gather, if there was one. What {@code by} heard on the cause's
 *     key from there on is a cause too
 * @param heardBy the knots that wound it, or the binds that took it up
 * @param notes what is unusual about it, such as that its key was closed
 */
public record Entry(
        Tuple tuple,
        Instant time,
        Trace trace,
        @Nullable DefinitionId by,
        long cause,
        long since,
        List<DefinitionId> heardBy,
        List<String> notes) {
    /** In place of an offset. */
    public static final long NONE = -1;

    /** One of which nothing more is known. */
    public static Entry bare(Tuple tuple, Instant time) {
        return bare(tuple, time, Trace.NONE);
    }

    public static Entry bare(Tuple tuple, Instant time, Trace trace) {
        return new Entry(tuple, time, trace, null, NONE, NONE, List.of(), List.of());
    }

    public long offset() {
        return tuple.offset();
    }

    /** About how many bytes of heap it takes. */
    public long footprint() {
        String key = tuple.key();
        return 160 + (key == null ? 0 : key.length()) + tuple.payload().footprint() + trace.footprint();
    }
}
