package dev.bowline.core.internal.read;

import dev.bowline.core.internal.log.Tallies;
import java.util.function.LongPredicate;

/**
 * An answer for which the machine's state has been copied. It is put together later, on any thread, with what that state does
 * not know.
 */
@FunctionalInterface
public interface Deferred<T> {
    /** Gives what happened on one key before an offset. */
    @FunctionalInterface
    interface Past {
        Tallies on(String key, long until);
    }

    /** {@code unclaimed} says of a request's offset whether no controller claims it. */
    T complete(LongPredicate unclaimed, Past past);
}
