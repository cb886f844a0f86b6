package dev.bowline.core.internal.step;

import dev.bowline.core.Emission;
import dev.bowline.core.internal.StateSize;
import dev.bowline.core.internal.log.Ledger;
import dev.bowline.core.internal.log.Outcome;
import dev.bowline.core.internal.log.Submission;
import dev.bowline.core.internal.processor.Processor;
import java.util.HashSet;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Judges whether a machine's state has room for a caller's emissions, before any is wound. New keys are turned away first, so
 * that those under way can finish; and a key may hold no more than is left for all the others.
 */
record StateLimit(Processor processor, Ledger ledger, StateSize size) {
    /** This fraction of the limit is kept for keys that hold something already. */
    private static final int RESERVE_DIVISOR = 8;

    /** A key that holds no more than this is not the cause of a shortage. */
    private static final int SMALL_KEY_DIVISOR = 64;

    /** Why they are turned away, if they are, when the state may take this much heap. */
    Optional<Outcome> judge(Submission.Emissions submission, long limit) {
        long free = limit - size.bytes() - submission.footprint();
        if (size.bytes() <= free || submission.emissions().isEmpty()) {
            return Optional.empty();
        }
        Set<@Nullable String> judged = new HashSet<>();
        for (Emission emission : submission.emissions()) {
            String key = emission.key();
            if (processor.isEndedBy(emission) || !judged.add(key)) {
                continue;
            }
            long held = processor.footprintOn(key) + ledger.footprintOn(key);
            if (held > Math.max(free, limit / SMALL_KEY_DIVISOR)) {
                return Optional.of(new Outcome.Rejected("the key " + key + " holds about " + mebibytes(held)
                        + ", which is more than is left for all other keys" + advice(limit)));
            } else if (free < (held == 0 ? limit / RESERVE_DIVISOR : -limit / RESERVE_DIVISOR)) {
                return Optional.of(new Outcome.Full(
                        "the machine holds about " + mebibytes(size.bytes()) + " for its keys" + advice(limit)));
            }
        }
        return Optional.empty();
    }

    private static String advice(long limit) {
        return "; its state may take " + mebibytes(limit) + " (bowline.limits.state-bytes, or else a share of -Xmx)";
    }

    private static String mebibytes(long bytes) {
        return String.format(Locale.ROOT, "%.1f MiB", bytes / (double) (1 << 20));
    }
}
