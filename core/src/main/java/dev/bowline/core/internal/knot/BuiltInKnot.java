package dev.bowline.core.internal.knot;

import dev.bowline.core.Fact;
import dev.bowline.core.Knot;
import dev.bowline.core.internal.expression.Variables;
import dev.bowline.core.json.JsonObject;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A knot that knows its clew's key, can say what a clew is waiting for, and can go into a snapshot. Through the operations of a
 * plain {@link Knot} it works as on no key.
 */
public interface BuiltInKnot<C> extends Knot<C>, Knot.ClewCodec<C> {
    /**
     * Where a fact is wound.
     *
     * @param notes takes what a reader of the log should be told about the fact
     * @param failures takes the reason of a {@code knot.failed} that does not stop the fact from being wound
     */
    record Occasion(@Nullable String key, long offset, Consumer<String> notes, Consumer<String> failures) {}

    /** The clew after this fact; null if the fact means nothing to it, and so cannot make it ready. */
    @Nullable
    C take(C clew, Fact fact, Occasion occasion);

    Progress progress(C clew);

    /** About how much heap the clew takes. Takes constant time. */
    long footprint(C clew);

    /** Whether each fact of this type may add to a clew, rather than replace a part of it. */
    boolean gathers(String factType);

    default boolean test(C clew, @Nullable String key) {
        return test(clew);
    }

    /** What its expressions see. */
    default Variables variables(C clew, @Nullable String key) {
        return Variables.of(JsonObject.EMPTY, JsonObject.EMPTY, key);
    }

    /** What each slot reads as while it is empty. */
    default JsonObject emptySlots() {
        return JsonObject.EMPTY;
    }

    /** Whether the clew has anything that a readiness would announce. */
    default boolean holdsFacts(C clew) {
        return !clew.equals(emptyClew());
    }

    /** Whether all that the clew has would survive a readiness, so that it waits for nothing. */
    default boolean rests(C clew) {
        return false;
    }

    /** For each slot with {@code unique_by}, how many values it remembers, if any. */
    default Map<String, Integer> seen(C clew) {
        return Map.of();
    }

    /** Whether it has a slot with {@code unique_by}. */
    default boolean remembersValues() {
        return false;
    }

    /** The offset at which the oldest value that the clew remembers was seen; {@link Long#MAX_VALUE} if there is none. */
    default long firstSeen(C clew) {
        return Long.MAX_VALUE;
    }

    /** The clew without the values that it saw up to and with this offset. */
    default C seenAfter(C clew, long offset) {
        return clew;
    }

    default SlotRules slots() {
        return new SlotRules(List.of());
    }

    default Collection<String> filled(C clew) {
        return List.of();
    }

    /** A clew of an earlier definition as one of its own. {@code keeps} has the new name of each slot that stays. */
    default C adopt(C clew, Map<String, String> keeps) {
        return clew;
    }

    default boolean usesStandardIntegrator() {
        return false;
    }

    /** What the clew would ask for now. A request with no uid is given one. */
    default List<Fact> requests(C clew, Predicate<String> isOpen) {
        return List.of();
    }

    /** The clew once the log has this request. In a replay that may be another than {@link #requests} gave. */
    default C asked(C clew, Fact request) {
        return clew;
    }

    /** What a controller needs for this request beside its data; null if the clew has no use for an answer. */
    default @Nullable JsonObject resume(C clew, String uid) {
        return JsonObject.EMPTY;
    }

    /** The type and uid of a failure for each request that is to be cancelled if the clew is dropped. */
    default List<Fact> abandoned(C clew) {
        return List.of();
    }

    /** What a reader of the key's state is shown. */
    default JsonObject content(C clew) {
        return understanding(clew);
    }

    /** Whether the causes of its next readiness are to be counted from its next fact, though it holds earlier ones. */
    default boolean beginsAnew(C clew) {
        return false;
    }

    /** Whether the clew is at work, and so has no deadline for now. */
    default boolean isBusy(C clew) {
        return false;
    }

    @Override
    default C wind(C clew, Fact fact, Requests requests) {
        C next = take(clew, fact, new Occasion(null, 0, note -> {}, reason -> {}));
        if (next == null) {
            return clew;
        }
        for (Fact request : requests(next, uid -> requests.isOpen(uid))) {
            requests.add(request);
            next = asked(next, request);
        }
        return next;
    }

    @Override
    default C reset(C clew) {
        return emptyClew();
    }

    @Override
    default Optional<ClewCodec<C>> codec() {
        return Optional.of(this);
    }
}
