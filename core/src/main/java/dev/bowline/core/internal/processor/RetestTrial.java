package dev.bowline.core.internal.processor;

import dev.bowline.core.internal.log.Timers;
import dev.bowline.core.internal.waiting.Wait;
import java.time.Instant;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** How many of a knot's clews a retest would make ready, and how many others it would find past their {@code until}. */
record RetestTrial(long ready, long due) {
    private static final RetestTrial NONE = new RetestTrial(0, 0);

    static RetestTrial of(
            ActiveDefinition old,
            @Nullable ActiveDefinition next,
            Map<String, String> keeps,
            Timers timers,
            Instant now) {
        return old instanceof KnotCell<?> cell && next != null ? ofKnot(cell, next, keeps, timers, now) : NONE;
    }

    private static <C> RetestTrial ofKnot(
            KnotCell<C> old, ActiveDefinition successor, Map<String, String> keeps, Timers timers, Instant now) {
        KnotCell<C> next = old.alike(successor).orElse(null);
        if (next == null) {
            return NONE;
        }
        long ready = 0;
        long due = 0;
        for (Wait<C> held : old.clews.held().all()) {
            C clew = next.clews.adopt(held.value(), keeps);
            boolean isRetested = next.clews.isRetested(held.rest(), clew)
                    && !next.isOverdue(held.key(), clew, old.name, timers, now);
            if (isRetested
                    && held.rest() != Wait.Rest.SINCE_READINESS
                    && holds(() -> next.clews.isReady(held.key(), clew))) {
                ready++;
            } else if (isRetested
                    && holds(() -> next.untilOf(held.key(), clew)
                            .filter(time -> !time.isAfter(now))
                            .isPresent())) {
                due++;
            }
        }
        return new RetestTrial(ready, due);
    }

    /** One that fails would be a {@code knot.failed}, and make nothing ready. */
    private static boolean holds(BooleanSupplier test) {
        try {
            return test.getAsBoolean();
        } catch (RuntimeException e) {
            return false;
        }
    }
}
