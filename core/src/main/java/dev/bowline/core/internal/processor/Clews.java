package dev.bowline.core.internal.processor;

import static java.util.Objects.requireNonNull;

import dev.bowline.core.DefinitionId;
import dev.bowline.core.Knot;
import dev.bowline.core.internal.Row;
import dev.bowline.core.internal.Rows;
import dev.bowline.core.internal.knot.BuiltInKnot;
import dev.bowline.core.internal.knot.Progress;
import dev.bowline.core.internal.waiting.Wait;
import dev.bowline.core.internal.waiting.WaitIndex;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.reading.Waiting;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One knot's clews, by key, and what the knot says of each. One rests if it is ready and never reset, or has only what survives a reset. */
public final class Clews<C> {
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

    boolean isBusy(C clew) {
        return knot instanceof BuiltInKnot<C> builtIn && builtIn.isBusy(clew);
    }

    void put(@Nullable String key, C clew, long since, Wait.Rest rest, Instant time) {
        if (clew.equals(empty)) {
            remove(key);
        } else {
            reindex(key, clew);
            held.put(key, clew, since, rest, time);
        }
    }

    void remove(@Nullable String key) {
        reindex(key, empty);
        held.remove(key);
    }

    /** Call before the key's clew is replaced by this. */
    private void reindex(@Nullable String key, C next) {
        if (remembering != null) {
            index(key, on(key), next);
        }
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

    /** Whether it grades with the standard integrator, which may be for want of the host's own. */
    public boolean usesStandardIntegrator() {
        return knot instanceof BuiltInKnot<C> builtIn && builtIn.usesStandardIntegrator();
    }

    /** What the key's clew holds: as a rule, the understanding that it would announce. Empty if its strategy cannot say yet. */
    public JsonObject contentOn(@Nullable String key) {
        try {
            return knot instanceof BuiltInKnot<C> builtIn
                    ? builtIn.content(on(key))
                    : requireNonNull(knot.understanding(on(key)));
        } catch (RuntimeException | AssertionError | LinkageError | StackOverflowError e) {
            return JsonObject.EMPTY;
        }
    }

    /** How many values of {@code unique_by} each of the key's slots remembers. */
    public Map<String, Integer> seenOn(@Nullable String key) {
        return knot instanceof BuiltInKnot<C> builtIn ? builtIn.seen(on(key)) : Map.of();
    }

    JsonObject emptySlots() {
        return knot instanceof BuiltInKnot<C> builtIn ? builtIn.emptySlots() : JsonObject.EMPTY;
    }

    /** How far the key's clew has come by now. The result may be taken later, on any thread. */
    public Supplier<Progress> progressOn(@Nullable String key) {
        C clew = on(key);
        return () -> knot instanceof BuiltInKnot<C> builtIn
                ? builtIn.progress(clew)
                : new Progress(
                        List.of(), List.of(), "more of " + String.join(", ", new TreeSet<>(knot.factTypes())), false);
    }

    boolean hasNothingToAnnounce(C clew) {
        return knot instanceof BuiltInKnot<C> builtIn ? !builtIn.holdsFacts(clew) : clew.equals(empty);
    }

    /** What a strategy of the host's keeps at a reset is its own affair. */
    boolean holdsFacts(C clew) {
        return knot instanceof BuiltInKnot<C> builtIn && builtIn.holdsFacts(clew);
    }

    C afterReset(C clew) {
        return clew.equals(empty) ? empty : requireNonNull(knot.reset(clew), "reset returned null");
    }

    boolean isReady(@Nullable String key, C clew) {
        return knot instanceof BuiltInKnot<C> builtIn ? builtIn.test(clew, key) : knot.test(clew);
    }

    List<@Nullable String> keysToRetest() {
        return held.oldestFirst().stream()
                .filter(wait -> isRetested(wait.rest(), wait.value()))
                .<@Nullable String>map(Wait::key)
                .toList();
    }

    boolean isRetested(Wait.Rest rest, C clew) {
        return rest != Wait.Rest.SINCE_EXPIRY && !hasNothingToAnnounce(clew);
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
