package dev.bowline.membrane;

/**
 * What a follower of a key is told while a model writes. None of it is on the log, which gets only whole replies.
 *
 * @param asker the id of the knot or bind that called the model; empty for {@link Kind#JOINED}
 * @param uid that of the call's request; empty for {@link Kind#JOINED}
 * @param text empty, unless the kind is {@link Kind#TEXT}
 */
public record TextEvent(Kind kind, String asker, String uid, String text) {
    public enum Kind {
        /** The first event. The text so far of each call under way comes next, and no later call is missed. */
        JOINED,
        /** The call's next piece. */
        TEXT,
        /** Throw away the call's text so far. If the call is tried again, its text comes from the start. */
        DISCARDED,
        /** The call is over: its answer or failure is durable, or a defect keeps it open. */
        ENDED
    }
}
