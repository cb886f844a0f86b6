package dev.bowline.core.internal.processor;

import dev.bowline.core.DefinitionId;
import dev.bowline.core.Emission;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Receives what the processor makes of one tuple. */
public interface Effects {
    /** The time of the wave's submission. */
    Instant time();

    /**
     * Derives a tuple, and says whether the log has it. That is so unless its key is halted, or in a replay, where the log
     * wins. State must change only for a tuple that is there.
     *
     * @param since where the clew or barrier behind it began to gather; {@link Entry#NONE} if there is none
     */
    boolean emit(DefinitionId by, long since, Emission emission);

    /** Whether the key is halted, so that a readiness need not even be made. */
    default boolean isHalted() {
        return false;
    }

    /** The knot wound the tuple, or the bind took it up. */
    void heard(DefinitionId by);

    /** Something that a reader of the log should be told about the tuple. */
    void note(String text);

    /** The tuple has closed this key. */
    void closed(@Nullable String key);
}
