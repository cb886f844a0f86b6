package dev.bowline.core.internal.definition;

import org.jspecify.annotations.Nullable;

/** What a bind does with a scope that has passed its gates. */
public sealed interface Deed permits Write, Service {
    /** The type of the fact that comes of it; null for an unfold. */
    @Nullable
    String writes();

    /** Whether that fact may be on another key than the one that the bind acts on. */
    boolean publishesAcrossKeys();
}
