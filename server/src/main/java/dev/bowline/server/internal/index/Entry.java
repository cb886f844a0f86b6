package dev.bowline.server.internal.index;

import org.jspecify.annotations.Nullable;

/** What the index keeps of one tuple. */
record Entry(@Nullable String key, Label label, @Nullable Link causes) {
    /**
     * Shared by all tuples that are alike.
     *
     * @param type the fact type, or the kind of any other tuple
     * @param part the knot or bind that it comes from or is about
     * @param acts whether it is that knot's readiness, or that bind's fact or request
     */
    record Label(String type, @Nullable Part part, boolean acts) {}
}
