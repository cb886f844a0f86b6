package dev.bowline.core.internal;

import dev.bowline.core.Emission;
import dev.bowline.core.Fact;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.definition.Items;
import dev.bowline.core.json.JsonNumber;
import dev.bowline.core.json.JsonObject;
import org.jspecify.annotations.Nullable;

/**
 * A {@code wave.halted} fact, which stops a wave on its key alone: the key's tuples before it are still wound, but nothing
 * is derived from them except for timers, cancellations and the facts of lists. Knots may collect it, so the key goes on after it with fresh limits; if that too runs away, the second
 * halt is final. No knot sees that one, and nothing more is derived on the key.
 *
 * @param from the tuple whose consequence was the first to be left out
 * @param hidesAll whether no knot or bind saw any tuple from {@code from} up to the halt. A stored halt that does not say
 *     what it left out means that
 */
public record Halt(long offset, long from, boolean isFinal, boolean hidesAll) {
    /** The field of a failure that {@code cancel_on} or the end of a clew derived. It has the type of the fact that cancelled. */
    public static final String CANCELLED_BY = "cancelledBy";

    public static Fact fact(long from, String leftOut, String reason, boolean isFinal) {
        JsonObject.Builder data = JsonObject.builder().put("from", from).put("leftOut", Reasons.of(leftOut));
        data.put("reason", Reasons.of(reason)).putIfPresent("final", isFinal ? true : null);
        return new Fact(FactTypes.WAVE_HALTED, data.build());
    }

    public static boolean isFinal(Fact fact) {
        return fact.type().equals(FactTypes.WAVE_HALTED) && fact.data().has("final");
    }

    /** The halt that the tuple is, if it is one. */
    public static @Nullable Halt in(Tuple tuple) {
        if (tuple.isFact(FactTypes.WAVE_HALTED)
                && tuple.fact().data().get("from") instanceof JsonNumber from
                && from.isLong()) {
            return new Halt(
                    tuple.offset(),
                    from.asLong(),
                    isFinal(tuple.fact()),
                    !tuple.fact().data().has("leftOut"));
        }
        return null;
    }

    /** Whether it stops what a tuple of its key would derive, if that would go at the offset {@code next}. */
    public boolean stops(long cause, long next) {
        return next > offset && (cause < offset || isFinal);
    }

    /** Whether it is a failure with {@link #CANCELLED_BY}. */
    public static boolean isCancellation(Emission emission) {
        return FactTypes.isFailedRequest(emission.payload().text("factType"))
                && emission.fact().data().has(CANCELLED_BY);
    }

    /**
     * A clew that is kept must keep its deadline, and one that goes must lose it. A cancelled request must not be sent, and the
     * results of a list must not be lost. There are no more of those two than requests.
     */
    public boolean spares(Emission emission) {
        String type = emission.payload().text("factType");
        return isCancellation(emission)
                || Items.isFactOfList(emission)
                || (!isFinal && (FactTypes.TIMER_SET.equals(type) || FactTypes.TIMER_CANCELLED.equals(type)));
    }
}
