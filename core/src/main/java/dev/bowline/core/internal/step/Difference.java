package dev.bowline.core.internal.step;

import dev.bowline.core.DefinitionId;
import org.jspecify.annotations.Nullable;

/**
 * A place where the log is not what today's rules derive.
 *
 * @param by the knot or bind, if that is known
 * @param unusable whether its definition cannot take effect at all here, as when its strategy is missing
 */
public record Difference(
        long offset, @Nullable String key, @Nullable DefinitionId by, boolean unusable, String text) {
    @Override
    public String toString() {
        return "offset " + offset + (key == null ? "" : ", key " + key) + ": " + text;
    }
}
