package dev.bowline.core.internal.step;

import dev.bowline.core.Emission;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.Halt;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The halts of one wave, by the key that each stops. */
final class Halts {
    private final Map<@Nullable String, List<Halt>> byKey = new HashMap<>();

    void add(@Nullable String key, Halt halt) {
        byKey.computeIfAbsent(key, unused -> new ArrayList<>(1)).add(halt);
    }

    /** Whether one stops this tuple from deriving another at the offset {@code next}. */
    boolean stop(Tuple cause, long next) {
        return !byKey.isEmpty() && stopping(cause, next).findAny().isPresent();
    }

    /** As {@link #stop}, unless the emission is one that a halt spares. */
    boolean leaveOut(Tuple cause, long next, Emission emission) {
        return !byKey.isEmpty() && stopping(cause, next).anyMatch(halt -> !halt.spares(emission));
    }

    private Stream<Halt> stopping(Tuple cause, long next) {
        return byKey.getOrDefault(cause.key(), List.of()).stream().filter(halt -> halt.stops(cause.offset(), next));
    }
}
