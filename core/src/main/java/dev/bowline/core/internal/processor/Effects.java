package dev.bowline.core.internal.processor;

import dev.bowline.core.DefinitionId;
import dev.bowline.core.Emission;
import dev.bowline.core.json.Json;
import dev.bowline.core.reading.Entry;
import java.time.Instant;
import java.util.List;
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

    /** As {@link #emit}, for tuples that the log must have all or none of. */
    default boolean emitAll(DefinitionId by, long since, List<Emission> emissions) {
        boolean isLogged = emit(by, since, emissions.get(0));
        if (isLogged) {
            emissions.subList(1, emissions.size()).forEach(next -> emit(by, since, next));
        }
        return isLogged;
    }

    /** The value leaves the state for the wave, so it takes no more heap than before. */
    default void handOver(Json value) {}

    /** The offset of the submitted tuple from which the one in hand follows, or any number if that is not known. */
    default long root() {
        return 0;
    }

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
