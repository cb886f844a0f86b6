package dev.bowline.core;

/** What was asked for has been removed from the front of the log by a trim. */
public final class TrimmedException extends IllegalArgumentException {
    private final long firstOffset;

    public TrimmedException(String message, long firstOffset) {
        super(message);
        this.firstOffset = firstOffset;
    }

    /** For an offset before the first that is kept. */
    public static TrimmedException at(long offset, long firstOffset) {
        return new TrimmedException(
                "offset " + offset + " has been trimmed; the first offset kept is " + firstOffset, firstOffset);
    }

    /** The first offset for which the same question can be answered. */
    public long firstOffset() {
        return firstOffset;
    }
}
