package dev.bowline.core.internal.processor;

import dev.bowline.core.DefinitionId;
import dev.bowline.core.Emission;
import dev.bowline.core.json.Json;
import dev.bowline.core.reading.Entry;
import java.time.Instant;
import java.util.Map;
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

    /** Whether the key is halted, so that what would be left out need not be worked out. */
    default boolean isHalted() {
        return false;
    }

    /** Where the next tuple that is derived belongs. */
    long nextOffset();

    /** A bind's requests on a key that have no final answer by now, oldest first: each uid, with what it carries or JSON null. */
    Map<String, Json> openRequests(DefinitionId bind, @Nullable String key);

    /** The knot wound the tuple, or the bind took it up. */
    void heard(DefinitionId by);

    /** Something that a reader of the log should be told about the tuple. */
    void note(String text);

    /** The tuple has closed this key. */
    void closed(@Nullable String key);
}
