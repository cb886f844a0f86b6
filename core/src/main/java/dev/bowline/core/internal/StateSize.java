package dev.bowline.core.internal;

import org.jspecify.annotations.Nullable;

/** About how much heap one machine's state takes. Whatever keeps something for a key counts it here. Not thread-safe. */
public final class StateSize {
    private long bytes;

    /** The heap that a key, id or other text takes. */
    public static long of(@Nullable String text) {
        return text == null ? 0 : 40 + text.length() * 3L / 2;
    }

    /** Counts so much more, or less if it is negative. */
    public void add(long more) {
        bytes += more;
    }

    public long bytes() {
        return bytes;
    }
}
