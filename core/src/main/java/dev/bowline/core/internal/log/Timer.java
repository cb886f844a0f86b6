package dev.bowline.core.internal.log;

import dev.bowline.core.Emission;
import dev.bowline.core.internal.CorrelationId;
import dev.bowline.core.internal.FactTypes;
import dev.bowline.core.internal.Row;
import dev.bowline.core.json.JsonObject;
import java.time.Instant;

/**
 * A running deadline, which was set at this offset for the span {@code after}.
 *
 * @param origin that of the wave which fires it; see {@link Origins}
 */
public record Timer(CorrelationId id, String knotId, long offset, String after, Instant due, long origin) {
    Emission fired() {
        return Emission.fact(id.key(), FactTypes.TIMER_FIRED, JsonObject.of("knotId", knotId, "uid", id.uid()));
    }

    Row toRow() {
        return Row.of("timer", id.key(), id.uid(), knotId, offset, after, due.toEpochMilli(), origin);
    }

    static Timer fromRow(Row row, Repeats repeats) {
        return new Timer(
                new CorrelationId(row.textOrNull(1), row.text(2)),
                repeats.once(row.text(3)),
                row.number(4),
                repeats.once(row.text(5)),
                Instant.ofEpochMilli(row.number(6)),
                row.number(7));
    }
}
