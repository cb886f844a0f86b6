package dev.bowline.core.internal.processor;

import static java.util.Objects.requireNonNull;

import dev.bowline.core.DefinitionId;
import dev.bowline.core.Knot;
import dev.bowline.core.internal.Row;
import dev.bowline.core.internal.Rows;
import dev.bowline.core.internal.knot.BuiltInKnot;
import dev.bowline.core.internal.waiting.Wait;
import dev.bowline.core.internal.waiting.WaitIndex;
import dev.bowline.core.reading.Waiting;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** One knot's clews, by key. One rests if it is ready and never reset, or has only what survives a reset. */
final class Clews<C> {
    /** What a clew of the host's own strategy is taken to hold. To measure it would mean saving it at each fact. */
    private static final int OWN_CLEW_BYTES = 256;

    final C empty;
    private final Knot<C> knot;
    private final Holdings<C> held;

    /** The knot, if it has {@code unique_by}. */
    private final @Nullable BuiltInKnot<C> remembering;

    /** The key of each clew that remembers values, by where it saw the oldest. */
    private final TreeMap<Long, @Nullable String> byFirstSeen = new TreeMap<>();

    Clews(DefinitionId owner, Knot<C> knot, WaitIndex waits) {
        this.knot = knot;
        this.empty = knot.emptyClew();
        this.held = new Holdings<>(waits, Waiting.Kind.CLEW, owner, this::footprintOf);
        this.remembering = knot instanceof BuiltInKnot<C> builtIn && builtIn.remembersValues() ? builtIn : null;
    }

    private long footprintOf(C clew) {
        return knot instanceof BuiltInKnot<C> builtIn ? builtIn.footprint(clew) : OWN_CLEW_BYTES;
    }

    @Nullable
    Wait<C> get(@Nullable String key) {
        return held.get(key);
    }

    C on(@Nullable String key) {
        Wait<C> wait = held.get(key);
        return wait == null ? empty : wait.value();
    }

    /** As {@link Holdings#since}. */
    long since(@Nullable String key, long otherwise) {
        return held.since(key, otherwise);
    }

    boolean remembersValues() {
        return remembering != null;
    }

    /** Whether all that it has would survive a reset. */
    boolean rests(C clew) {
        return knot instanceof BuiltInKnot<C> builtIn && builtIn.rests(clew);
    }

    void put(@Nullable String key, C clew, long since, Wait.Rest rest, Instant time) {
        if (clew.equals(empty)) {
            remove(key);
        } else {
            index(key, on(key), clew);
            held.put(key, clew, since, rest, time);
        }
    }

    void remove(@Nullable String key) {
        index(key, on(key), empty);
        held.remove(key);
    }

    private void index(@Nullable String key, C before, C after) {
        if (remembering != null && remembering.firstSeen(before) != remembering.firstSeen(after)) {
            byFirstSeen.remove(remembering.firstSeen(before));
            byFirstSeen.put(remembering.firstSeen(after), key);
            byFirstSeen.remove(Long.MAX_VALUE);
        }
    }

    /** Ends the memory of the values that were seen up to and with this offset. */
    void lapse(long through, Instant time) {
        while (remembering != null && !byFirstSeen.isEmpty() && byFirstSeen.firstKey() <= through) {
            Wait<C> wait = requireNonNull(held.get(byFirstSeen.firstEntry().getValue()));
            put(wait.key(), remembering.seenAfter(wait.value(), through), wait.offset(), wait.rest(), time);
        }
    }

    /** As {@link BuiltInKnot#adopt}. */
    C adopt(C clew, Map<String, String> keeps) {
        return knot instanceof BuiltInKnot<C> builtIn ? builtIn.adopt(clew, keeps) : clew;
    }

    /** Takes the clews of an earlier definition. */
    void takeFrom(Clews<C> earlier, Map<String, String> keeps, Instant time) {
        held.takeFrom(earlier.held);
        for (Wait<C> wait : held.oldestFirst()) {
            C clew = adopt(wait.value(), keeps);
            boolean isSettled = wait.rests() && wait.rest() != Wait.Rest.AT_REST;
            index(wait.key(), empty, clew);
            if (clew.equals(empty)) {
                held.remove(wait.key());
            } else {
                held.put(wait.key(), clew, wait.offset(), isSettled ? wait.rest() : Wait.Rest.of(rests(clew)), time);
            }
        }
    }

    Holdings<C> held() {
        return held;
    }

    Optional<Rows> cut() {
        return knot.codec().map(codec -> held.cut(codec::save));
    }

    void restore(Row row) {
        held.restore(row, knot.codec().orElseThrow()::load);
        index(row.textOrNull(2), empty, on(row.textOrNull(2)));
    }
}
