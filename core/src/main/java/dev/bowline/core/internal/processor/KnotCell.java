package dev.bowline.core.internal.processor;

import static java.util.Objects.requireNonNull;

import dev.bowline.core.Emission;
import dev.bowline.core.Fact;
import dev.bowline.core.Kind;
import dev.bowline.core.Knot;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.CorrelationId;
import dev.bowline.core.internal.FactTypes;
import dev.bowline.core.internal.Reasons;
import dev.bowline.core.internal.Row;
import dev.bowline.core.internal.Rows;
import dev.bowline.core.internal.definition.Definition;
import dev.bowline.core.internal.definition.Expiry;
import dev.bowline.core.internal.expression.Expression;
import dev.bowline.core.internal.expression.ExpressionException;
import dev.bowline.core.internal.knot.BuiltInKnot;
import dev.bowline.core.internal.log.Timers;
import dev.bowline.core.internal.waiting.Wait;
import dev.bowline.core.internal.waiting.WaitIndex;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonNull;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.reading.Entry;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Runs one knot: keeps its clews, calls its five operations in order, and adds what every strategy gets alike, namely
 * {@code reset}, {@code reset_on} and deadlines.
 */
public final class KnotCell<C> extends ActiveDefinition {
    private final Definition.Listen listen;
    final Knot<C> knot;
    private final Set<String> factTypes;
    private final KnotRequests requests;

    public final Clews<C> clews;
    private final Deadlines deadlines = new Deadlines(name);

    KnotCell(Definition definition, Definition.Listen listen, Knot<C> knot, WaitIndex waits, KnotRequests requests) {
        super(definition);
        this.listen = listen;
        this.knot = knot;
        this.requests = requests;
        this.factTypes = Set.copyOf(knot.factTypes());
        this.clews = new Clews<>(definition.id(), knot, waits);
    }

    @Override
    Set<String> listensTo() {
        Set<String> types = new HashSet<>(factTypes);
        types.addAll(listen.resetOn());
        return types;
    }

    void offer(Tuple tuple, Fact fact, Effects effects) {
        try {
            if (listen.resetOn().contains(fact.type())) {
                cancelDeadline(tuple.key(), effects);
                abandon(tuple.key(), fact.type(), effects);
                reset(
                        tuple.key(),
                        knot instanceof BuiltInKnot ? clews.empty : clews.on(tuple.key()),
                        tuple.offset(),
                        Wait.Rest.AT_REST,
                        effects);
            }
            if (factTypes.contains(fact.type())) {
                wind(tuple, fact, effects);
            }
        } catch (RuntimeException | StackOverflowError e) {
            fail(tuple.key(), e, effects);
        }
    }

    private void wind(Tuple tuple, Fact fact, Effects effects) {
        String key = tuple.key();
        Wait<C> held = clews.get(key);
        C before = held == null ? clews.empty : held.value();
        long since = held == null || (knot instanceof BuiltInKnot<C> builtIn && builtIn.beginsAnew(before))
                ? tuple.offset()
                : held.offset();
        C clew = knot instanceof BuiltInKnot<C> builtIn
                ? builtIn.take(before, fact, occasionOf(tuple, effects))
                : windOwn(before, key, fact, since, effects);
        if (clew != null) {
            effects.heard(id());
            settle(tuple, ask(key, clew, since, effects), since, true, effects);
        }
    }

    private BuiltInKnot.Occasion occasionOf(Tuple tuple, Effects effects) {
        return new BuiltInKnot.Occasion(
                tuple.key(),
                tuple.offset(),
                note -> effects.note(id() + " " + note),
                reason -> report(tuple.key(), reason, effects));
    }

    /** Winds with a strategy of the host's. What it asks for is appended only if it succeeds. */
    private @Nullable C windOwn(C clew, @Nullable String key, Fact fact, long since, Effects effects) {
        if (!knot.matches(fact)) {
            return null;
        }
        List<Fact> asked = new ArrayList<>(0);
        C next = requireNonNull(knot.wind(clew, fact, requests.gatherer(key, asked)), "wind returned null");
        asked.forEach(request -> requests.log(name, key, request, emission -> effects.emit(id(), since, emission)));
        return next;
    }

    /** The clew after a built-in knot has asked for what it needs. It learns only of the requests that the log has. */
    private C ask(@Nullable String key, C clew, long since, Effects effects) {
        C next = clew;
        if (knot instanceof BuiltInKnot<C> builtIn) {
            for (Fact request : builtIn.requests(clew, uid -> requests.isOpen(key, uid))) {
                Fact logged = requests.log(name, key, request, emission -> effects.emit(id(), since, emission));
                next = logged == null ? next : builtIn.asked(next, logged);
            }
        }
        return next;
    }

    /** Cancels the requests that must not outlive the key's clew, which a tuple of this type is about to drop. */
    void abandon(@Nullable String key, String by, Effects effects) {
        if (knot instanceof BuiltInKnot<C> builtIn) {
            for (Fact failure : builtIn.abandoned(clews.on(key))) {
                String uid = CorrelationId.in(key, failure).uid();
                if (requests.isOpen(key, uid)) {
                    JsonObject data =
                            Cancellations.failure(JsonObject.of("knotId", name, "uid", uid), by, JsonNull.NULL);
                    emit(key, failure.type(), data, effects);
                }
            }
        }
    }

    /** As {@link BuiltInKnot#resume}. */
    @Nullable
    JsonObject resume(@Nullable String key, String uid) {
        return knot instanceof BuiltInKnot<C> builtIn ? builtIn.resume(clews.on(key), uid) : JsonObject.EMPTY;
    }

    /** Takes a {@code sys.retest}. A clew that has had no fact since it was ready or expired does neither again. */
    void retest(Tuple retest, Effects effects) {
        Wait<C> held = clews.get(retest.key());
        try {
            if (held != null && clews.isRetested(held.rest(), held.value())) {
                effects.heard(id());
                if (held.rest() == Wait.Rest.SINCE_READINESS
                        || retest.fact().data().has(Retests.OVERDUE)) {
                    updateDeadline(retest, held.value(), false, false, effects);
                } else {
                    settle(retest, held.value(), held.offset(), false, effects);
                }
            }
        } catch (RuntimeException | StackOverflowError e) {
            fail(retest.key(), e, effects);
        }
    }

    /** Tests the clew, announces it if it is ready, and keeps what is left. */
    private void settle(Tuple cause, C clew, long since, boolean isFact, Effects effects) {
        String key = cause.key();
        boolean isReady = !effects.isHalted()
                && test(key, clew, effects)
                && effects.emit(id(), since, new Emission(Kind.KNOT_READY, key, about(clew)));
        // The deadline comes first, while the clew still shows where it began.
        C left = isReady && listen.resetsWhenReady() ? ask(key, clews.afterReset(clew), since, effects) : clew;
        if (!isReady) {
            store(key, clew, since, Wait.Rest.AT_REST, effects);
        }
        updateDeadline(cause, left, isReady, isFact, effects);
        if (isReady && !listen.resetsWhenReady()) {
            clews.put(key, left, since, Wait.Rest.SINCE_READINESS, effects.time());
        } else if (isReady) {
            store(key, left, clews.holdsFacts(left) ? since : cause.offset() + 1, Wait.Rest.SINCE_READINESS, effects);
        }
    }

    /** A condition that errs is reported and counts as false, so the clew's deadline still runs. */
    private boolean test(@Nullable String key, C clew, Effects effects) {
        try {
            return clews.isReady(key, clew);
        } catch (ExpressionException e) {
            fail(key, e, effects);
            return false;
        }
    }

    /**
     * A readiness ends a timeout. Other deadlines go on while something is left; one whose {@code until} errs stays as it is. Only
     * a fact starts a span.
     */
    private void updateDeadline(Tuple cause, C left, boolean wasReady, boolean isFact, Effects effects) {
        String key = cause.key();
        Expiry expiry = listen.expiry();
        if (expiry == null || clews.isBusy(left) || (wasReady && (!expiry.restarts() || !clews.holdsFacts(left)))) {
            cancelDeadline(key, effects);
        } else if (expiry.span() == null) {
            try {
                untilOf(key, left)
                        .ifPresentOrElse(
                                time -> deadlines.setAt(key, time, cause.offset(), logOf(key, effects)),
                                () -> cancelDeadline(key, effects));
            } catch (ExpressionException e) {
                fail(key, e, effects);
            }
        } else if (isFact && expiry.restarts()) {
            deadlines.setAfter(key, expiry.span(), cause.offset(), logOf(key, effects));
        } else if (isFact) {
            deadlines.setTimeout(key, expiry.span(), cause.offset(), logOf(key, effects));
        }
    }

    /** Whether the clew's deadline, which these timers of this id show, has passed and would stay so under this definition. */
    boolean isOverdue(@Nullable String key, C clew, String timersId, Timers timers, Instant now) {
        if (listen.expiry() == null
                || timers.on(key).stream()
                        .noneMatch(timer ->
                                timer.knotId().equals(timersId) && !timer.due().isAfter(now))) {
            return false;
        }
        try {
            return listen.expiry().span() != null
                    || untilOf(key, clew).filter(time -> !time.isAfter(now)).isPresent();
        } catch (ExpressionException e) {
            return true;
        }
    }

    boolean isOverdue(@Nullable String key, Timers timers, Instant now) {
        return isOverdue(key, clews.on(key), name, timers, now);
    }

    /** The time that its {@code until} gives for this clew, if any. */
    Optional<Instant> untilOf(@Nullable String key, C clew) {
        Expression until = listen.expiry() == null ? null : listen.expiry().until();
        if (until == null || !(knot instanceof BuiltInKnot<C> builtIn)) {
            return Optional.empty();
        }
        Json time = until.evaluate(builtIn.variables(clew, key), JsonNull.NULL);
        return time.isNull() ? Optional.empty() : Optional.of(until.timeIn(time));
    }

    private JsonObject about(C clew) {
        JsonObject understanding = requireNonNull(knot.understanding(clew), "understanding returned null");
        return JsonObject.of("knotId", name, "understanding", understanding);
    }

    /** Expires the clew, if this {@code timer.fired} is the one that it awaits. */
    void expire(Tuple fired, Effects effects) {
        String key = fired.key();
        if (!deadlines.end(key, fired.fact().data().path("uid"))) {
            return;
        } else if (listen.expiry() == null) {
            effects.note(id() + " has no deadline any more, so its clew stays");
            return;
        }
        try {
            JsonObject about = about(clews.on(key));
            boolean isAnnounced = emit(key, FactTypes.KNOT_EXPIRED, about, effects);
            if (listen.expiry().writes() != null) {
                emit(key, listen.expiry().writes(), about.path("understanding").asObject(), effects);
            }
            // One that is too large to be announced goes all the same, or nothing would ever end it.
            if (isAnnounced || effects.isHalted()) {
                reset(key, clews.on(key), fired.offset() + 1, Wait.Rest.SINCE_EXPIRY, effects);
            }
        } catch (RuntimeException | StackOverflowError e) {
            fail(key, e, effects);
        }
    }

    /** The timer with this uid will not fire. The clew stays. */
    void loseDeadline(@Nullable String key, Json uid) {
        deadlines.end(key, uid);
    }

    private void reset(@Nullable String key, C clew, long since, Wait.Rest ifAtRest, Effects effects) {
        C left = clews.afterReset(clew);
        store(key, left, clews.holdsFacts(left) ? clews.since(key, since) : since, ifAtRest, effects);
    }

    /** A fact that a built-in knot cannot take says nothing against its clew, which is kept. The host's own code may have spoilt one. */
    private void fail(@Nullable String key, Throwable problem, Effects effects) {
        if (report(key, Reasons.of(problem), effects) && !(knot instanceof BuiltInKnot)) {
            forget(key, effects);
        }
    }

    private boolean report(@Nullable String key, String reason, Effects effects) {
        return emit(key, FactTypes.KNOT_FAILED, JsonObject.of("knotId", name, "reason", reason), effects);
    }

    @Override
    void forget(@Nullable String key, Effects effects) {
        cancelDeadline(key, effects);
        clews.remove(key);
    }

    @Override
    void follow(Tuple logged, boolean acted, Effects effects) {
        String key = logged.key();
        boolean isReady = logged.kind() == Kind.KNOT_READY;
        if (logged.isFact(FactTypes.TIMER_SET) || logged.isFact(FactTypes.TIMER_CANCELLED)) {
            deadlines.follow(logged);
        } else if (FactTypes.isRequest(logged.payload().text("factType")) && knot instanceof BuiltInKnot<C> builtIn) {
            C clew = builtIn.asked(clews.on(key), logged.fact());
            store(key, clew, clews.since(key, logged.offset()), Wait.Rest.AT_REST, effects);
        } else if (!acted && isReady && !listen.resetsWhenReady()) {
            clews.put(key, clews.on(key), clews.since(key, logged.offset()), Wait.Rest.SINCE_READINESS, effects.time());
        } else if (!acted && (isReady || logged.isFact(FactTypes.KNOT_EXPIRED))) {
            try {
                cancelDeadline(key, effects);
                reset(
                        key,
                        clews.on(key),
                        logged.offset(),
                        isReady ? Wait.Rest.SINCE_READINESS : Wait.Rest.SINCE_EXPIRY,
                        effects);
            } catch (RuntimeException | StackOverflowError e) {
                fail(key, e, effects);
            }
        }
    }

    private void store(@Nullable String key, C clew, long since, Wait.Rest ifAtRest, Effects effects) {
        clews.put(key, clew, since, clews.rests(clew) ? ifAtRest : Wait.Rest.NONE, effects.time());
    }

    private void cancelDeadline(@Nullable String key, Effects effects) {
        if (deadlines.size() > 0) {
            deadlines.cancel(key, logOf(key, effects));
        }
    }

    private Deadlines.Log logOf(@Nullable String key, Effects effects) {
        return (factType, data) -> emit(key, factType, data, effects);
    }

    private boolean emit(@Nullable String key, String factType, JsonObject data, Effects effects) {
        return effects.emit(id(), clews.since(key, Entry.NONE), new Fact(factType, data).on(key));
    }

    @Override
    public @Nullable Wait<C> heldOn(@Nullable String key) {
        return clews.get(key);
    }

    @Override
    long footprintOn(@Nullable String key) {
        return clews.held().footprintOn(key);
    }

    boolean gathers(String factType) {
        return factTypes.contains(factType) && knot instanceof BuiltInKnot<C> builtIn && builtIn.gathers(factType);
    }

    public int deadlineCount() {
        return deadlines.size();
    }

    /** The other, if this can take its clews: it has the same strategy, which made the same class of knot. */
    @SuppressWarnings("unchecked")
    Optional<KnotCell<C>> alike(ActiveDefinition other) {
        return other instanceof KnotCell<?> cell
                        && cell.listen.strategy().equals(listen.strategy())
                        && cell.knot.getClass() == knot.getClass()
                ? Optional.of((KnotCell<C>) cell)
                : Optional.empty();
    }

    @Override
    boolean takeOver(ActiveDefinition predecessor, Map<String, String> keeps, Effects effects) {
        KnotCell<C> earlier = alike(predecessor).orElse(null);
        if (earlier != null) {
            List<@Nullable String> emptied = emptiedDeadlinesOf(earlier, keeps);
            clews.takeFrom(earlier.clews, keeps, effects.time());
            deadlines.takeFrom(earlier.deadlines, !Objects.equals(timeout(), earlier.timeout()));
            emptied.forEach(key -> cancelDeadline(key, effects));
        }
        return earlier != null;
    }

    /** The keys whose deadline would have nothing left to expire, once this has taken that one's clews. */
    List<@Nullable String> emptiedDeadlinesOf(KnotCell<C> earlier, Map<String, String> keeps) {
        if (!(earlier.knot instanceof BuiltInKnot<C> old)
                || keeps.keySet().containsAll(old.slots().names())) {
            return List.of();
        }
        return earlier.deadlines.keys().stream()
                .filter(key -> old.holdsFacts(earlier.clews.on(key))
                        && !clews.holdsFacts(clews.adopt(earlier.clews.on(key), keeps)))
                .toList();
    }

    private @Nullable String timeout() {
        return listen.expiry() == null || listen.expiry().restarts()
                ? null
                : listen.expiry().span();
    }

    @Override
    void retire(@Nullable ActiveDefinition successor, Effects effects) {
        clews.held()
                .oldestFirst(clews::isBusy)
                .forEach(held -> abandon(held.key(), Kind.KNOT_DEFINED.wireName(), effects));
        clews.held().clear();
        deadlines.keys().forEach(key -> cancelDeadline(key, effects));
    }

    boolean hasCodec() {
        return knot.codec().isPresent();
    }

    @Override
    Optional<Rows> cut() {
        return clews.cut().map(held -> Rows.concat(List.of(held, deadlines.cut())));
    }

    @Override
    void restore(Row row) {
        switch (row.tag()) {
            case "held" -> clews.restore(row);
            case "deadline" -> deadlines.restore(row);
            default -> throw row.unknown();
        }
    }
}
