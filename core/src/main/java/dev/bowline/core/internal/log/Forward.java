package dev.bowline.core.internal.log;

import dev.bowline.core.Emission;
import dev.bowline.core.Kind;
import dev.bowline.core.Trace;
import dev.bowline.core.internal.Row;
import dev.bowline.core.internal.StateSize;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import org.jspecify.annotations.Nullable;

/**
 * A fact on its way to the partition that holds its key.
 *
 * @param sequence its place among those that its partition has sent to that one, dense from 1
 * @param offset that of its {@code sys.forwarded}
 * @param sender the key on which it was written
 * @param origin that of the wave which it will begin; see {@link Origins}
 */
public record Forward(
        int to,
        long sequence,
        long offset,
        @Nullable String sender,
        Emission fact,
        long origin,
        Lineage lineage,
        Trace trace) {
    /** A forward and its places in the queues, without its fact. */
    private static final int BYTES_MIN = 400;

    long footprint() {
        return BYTES_MIN
                + StateSize.of(sender)
                + StateSize.of(fact.key())
                + fact.payload().footprint()
                + trace.footprint();
    }

    public Json toJson() {
        return JsonArray.of(
                to, sequence, offset, sender, fact.key(), fact.payload(), origin, lineage.toJson(), trace.toJson());
    }

    public static Forward fromJson(Json json) {
        Row row = new Row(json.asArray());
        Emission fact = new Emission(Kind.FACT, row.textOrNull(4), row.get(5).asObject());
        return new Forward(
                (int) row.number(0),
                row.number(1),
                row.number(2),
                row.textOrNull(3),
                fact.fact().on(fact.key()),
                row.number(6),
                Lineage.fromJson(row.get(7)),
                row.trace(8));
    }
}
