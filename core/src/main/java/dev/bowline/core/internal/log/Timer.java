package dev.bowline.core.internal.log;

import dev.bowline.core.Emission;
import dev.bowline.core.Trace;
import dev.bowline.core.internal.CorrelationId;
import dev.bowline.core.internal.FactTypes;
import dev.bowline.core.internal.Row;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.json.JsonString;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import org.jspecify.annotations.Nullable;

/**
 * A running deadline, which was set at this offset.
 *
 * @param after its span; null if it was set for a time
 * @param origin that of the wave which fires it; see {@link Origins}
 * @param lineage its place in a chain, if it was due already when it was set
 */
public record Timer(
        CorrelationId id,
        String knotId,
        long offset,
        @Nullable String after,
        Instant due,
        long origin,
        @Nullable Lineage lineage,
        Trace trace) {
    /** The field of a {@code wave.halted} that has the uid of the timer which it ends. */
    public static final String HALTED = "timer";

    /** The field of a {@code timer.set} whose span counts from where that of the timer which it replaces began. */
    public static final String FROM_START = "fromStart";

    /** The time that a {@code timer.set} names, if it names one. */
    public static @Nullable Instant timeIn(JsonObject set) {
        try {
            return set.get("at") instanceof JsonString at
                    ? Instant.ofEpochMilli(Instant.parse(at.value()).toEpochMilli())
                    : null;
        } catch (DateTimeParseException | ArithmeticException e) {
            return null;
        }
    }

    /** Its {@code timer.fired}; or if its chain has run away, a final halt, which no knot sees and so none can answer. */
    Emission fired(int chainSize) {
        JsonObject data = JsonObject.of("knotId", knotId);
        if (lineage == null || lineage.ordinal() <= chainSize) {
            return Emission.fact(id.key(), FactTypes.TIMER_FIRED, data.with("uid", id.uid()));
        }
        String reason = "the deadline of knot " + knotId
                + " was dropped: the chain of deadlines in the past that led to it has passed " + chainSize
                + " (bowline.limits.chain-size)";
        return Emission.fact(
                id.key(),
                FactTypes.WAVE_HALTED,
                data.with(HALTED, id.uid()).with("reason", reason).with("final", true));
    }

    /** Its uid starts with its knot's id. */
    Timer ofKnot(String next) {
        String uid = id.uid().startsWith(knotId + "@") ? next + id.uid().substring(knotId.length()) : id.uid();
        return new Timer(new CorrelationId(id.key(), uid), next, offset, after, due, origin, lineage, trace);
    }

    Row toRow() {
        Json chain = lineage == null ? null : lineage.toJson();
        return Row.of(
                "timer", id.key(), id.uid(), knotId, offset, after, due.toEpochMilli(), origin, chain, trace.toJson());
    }

    static Timer fromRow(Row row, Repeats repeats) {
        return new Timer(
                new CorrelationId(row.textOrNull(1), row.text(2)),
                repeats.once(row.text(3)),
                row.number(4),
                row.get(5).isNull() ? null : repeats.once(row.text(5)),
                Instant.ofEpochMilli(row.number(6)),
                row.number(7),
                row.cells().size() > 8 && !row.get(8).isNull() ? Lineage.fromJson(row.get(8)) : null,
                row.trace(9));
    }
}
