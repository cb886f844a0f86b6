package dev.bowline.core.internal.processor;

import dev.bowline.core.Emission;
import dev.bowline.core.Tuple;
import org.jspecify.annotations.Nullable;

/** Receives what the processor derives from a tuple. The other methods let a reading follow how it came about. */
@FunctionalInterface
public interface Effects {
    /** Appends an emission; {@code by} is null when a definition could not take effect. */
    void emit(@Nullable ActiveDefinition by, Emission emission);

    /** The tuple went into the member's clew or barrier on its key. */
    default void gathered(ActiveDefinition member, Tuple tuple) {}

    /** The member's clew or barrier on this key starts afresh. */
    default void cleared(ActiveDefinition member, @Nullable String key) {}

    /** A newer unfold on its lane replaced this sown member. */
    default void superseded(ActiveDefinition member) {}

    /** The fact came after its key was closed. */
    default void skipped(Tuple fact) {}
}
