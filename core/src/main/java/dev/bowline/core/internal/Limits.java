package dev.bowline.core.internal;

import dev.bowline.core.Emission;
import dev.bowline.core.json.JsonObject;
import java.util.List;
import java.util.Optional;

/**
 * The sizes that a machine accepts. Bytes are {@linkplain JsonObject#weight() weights}.
 *
 * @param payloadBytes of one submitted tuple or answer
 * @param payloadDepth of the same
 * @param submissionTuples emissions in one submission
 * @param waveTuples tuples derived on one key from one submission
 * @param waveBytes of one submission, and again of all that is derived from it on one key
 * @param waveMemory the heap that one submission may take, and again what is derived from it when the state is full
 * @param chainSize the requests and overdue timers that may descend from one, over all branches
 */
public record Limits(
        long payloadBytes,
        int payloadDepth,
        int submissionTuples,
        int waveTuples,
        long waveBytes,
        long waveMemory,
        int chainSize) {
    /** Derived tuples wrap submitted ones, so they may nest deeper. */
    public static final int DERIVED_DEPTH_MAX = 200;

    public static final int KEY_LENGTH_MAX = 1024;

    public Limits {
        if (payloadDepth > DERIVED_DEPTH_MAX) {
            throw new IllegalArgumentException("payload-depth may be " + DERIVED_DEPTH_MAX + " at most");
        }
    }

    /** Why these emissions are too large to be one submission, if they are. */
    public Optional<String> exceededBy(List<Emission> emissions) {
        if (emissions.size() > submissionTuples) {
            return over(emissions.size() + " emissions", submissionTuples, "submission-tuples");
        }
        long total = 0;
        for (Emission emission : emissions) {
            JsonObject payload = emission.payload();
            total += payload.weight();
            if (payload.weight() > payloadBytes) {
                return over("a payload of about " + payload.weight() + " bytes", payloadBytes, "payload-bytes");
            } else if (payload.depth() > payloadDepth) {
                return over("a payload nested " + payload.depth() + " deep", payloadDepth, "payload-depth");
            } else if (emission.key() != null && emission.key().length() > KEY_LENGTH_MAX) {
                return Optional.of("a key may have " + KEY_LENGTH_MAX + " characters at most");
            }
        }
        if (total > waveBytes) {
            return over("about " + total + " bytes", waveBytes, "wave-bytes");
        }
        long footprint = footprintOf(emissions);
        return footprint <= waveMemory
                ? Optional.empty()
                : Optional.of("it takes about " + footprint + " bytes of heap, and this JVM has room for " + waveMemory
                        + " in one submission (-Xmx)");
    }

    /** About how much heap these take. */
    public static long footprintOf(List<Emission> emissions) {
        long total = 0;
        for (Emission emission : emissions) {
            total += StateSize.of(emission.key()) + emission.payload().footprint();
        }
        return total;
    }

    private static Optional<String> over(String what, long limit, String setting) {
        return Optional.of(what + " is over the limit of " + limit + " (bowline.limits." + setting + ")");
    }
}
