package dev.bowline.core.internal.log;

import dev.bowline.core.Emission;
import dev.bowline.core.internal.CorrelationId;
import dev.bowline.core.internal.FactTypes;
import dev.bowline.core.internal.Row;
import dev.bowline.core.json.JsonObject;
import java.time.Instant;

/** A running deadline, which was set at this offset for the span {@code after}. */
public record Timer(CorrelationId id, String knotId, long offset, String after, Instant due) {
    Emission fired() {
        return Emission.fact(id.key(), FactTypes.TIMER_FIRED, JsonObject.of("knotId", knotId, "uid", id.uid()));
    }

    Row toRow() {
        return Row.of("timer", id.key(), id.uid(), knotId, offset, after, due.toEpochMilli());
    }

    static Timer fromRow(Row row) {
        return new Timer(
                new CorrelationId(row.textOrNull(1), row.text(2)),
                row.text(3),
                row.number(4),
                row.text(5),
                Instant.ofEpochMilli(row.number(6)));
    }
}
