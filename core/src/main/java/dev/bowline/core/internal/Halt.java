package dev.bowline.core.internal;

import dev.bowline.core.Fact;
import dev.bowline.core.Tuple;
import dev.bowline.core.json.JsonNumber;
import dev.bowline.core.json.JsonObject;
import java.util.OptionalLong;

/**
 * The {@code wave.halted} fact. Knots may collect it, so a wave goes on after it with fresh limits; if that too runs
 * away, the second halt is marked {@code final} and no knot sees it.
 */
public final class Halt {
    private Halt() {}

    public static Fact fact(long from, String reason, boolean isFinal) {
        JsonObject data = JsonObject.of("from", from, "reason", Reasons.of(reason));
        return new Fact(FactTypes.WAVE_HALTED, isFinal ? data.with("final", true) : data);
    }

    public static boolean isFinal(Fact fact) {
        return fact.type().equals(FactTypes.WAVE_HALTED) && fact.data().has("final");
    }

    /** If the tuple is a halt, the offset from which tuples went unseen. */
    public static OptionalLong from(Tuple tuple) {
        return tuple.isFact(FactTypes.WAVE_HALTED)
                        && tuple.fact().data().get("from") instanceof JsonNumber from
                        && from.isLong()
                ? OptionalLong.of(from.asLong())
                : OptionalLong.empty();
    }
}
