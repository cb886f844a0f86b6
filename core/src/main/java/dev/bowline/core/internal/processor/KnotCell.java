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
import dev.bowline.core.internal.expression.ExpressionException;
import dev.bowline.core.internal.knot.BuiltInKnot;
import dev.bowline.core.internal.knot.Progress;
import dev.bowline.core.internal.waiting.Wait;
import dev.bowline.core.internal.waiting.WaitIndex;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonNull;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.reading.Entry;
import dev.bowline.core.reading.Waiting;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs one knot: keeps its clews, calls its five operations in order, and adds what every strategy gets alike, namely
 * {@code reset}, {@code reset_on} and deadlines.
 */
public final class KnotCell<C> extends ActiveDefinition {
    /** What a clew of the host's own strategy is taken to hold. To measure it would mean saving it at each fact. */
    private static final int OWN_CLEW_BYTES = 256;

    private final Definition.Listen listen;
    private final Knot<C> knot;
    private final C empty;
    private final Set<String> factTypes;

    /** A clew rests if it is ready and never reset, or has only what survives a reset. */
    private final Holdings<C> clews;

    private final Deadlines deadlines = new Deadlines(name);

    KnotCell(Definition definition, Definition.Listen listen, Knot<C> knot, WaitIndex waits) {
        super(definition);
        this.listen = listen;
        this.knot = knot;
        this.empty = knot.emptyClew();
        this.factTypes = Set.copyOf(knot.factTypes());
        this.clews = new Holdings<>(waits, Waiting.Kind.CLEW, definition.id(), this::footprintOf);
    }

    private long footprintOf(C clew) {
        return knot instanceof BuiltInKnot<C> builtIn ? builtIn.footprint(clew) : OWN_CLEW_BYTES;
    }

    @Override
    Set<String> listensTo() {
        Set<String> types = new HashSet<>(factTypes);
        types.addAll(listen.resetOn());
        return types;
    }

    void offer(Tuple tuple, Fact fact, Set<CorrelationId> openInferences, Effects effects) {
        try {
            if (listen.resetOn().contains(fact.type())) {
                cancelDeadline(tuple.key(), effects);
                reset(tuple.key(), knot instanceof BuiltInKnot ? empty : clewOn(tuple.key()), tuple.offset(), effects);
            }
            if (factTypes.contains(fact.type())) {
                wind(tuple, fact, openInferences, effects);
            }
        } catch (RuntimeException | StackOverflowError e) {
            fail(tuple.key(), e, effects);
        }
    }

    private void wind(Tuple tuple, Fact fact, Set<CorrelationId> openInferences, Effects effects) {
        String key = tuple.key();
        Wait<C> held = clews.get(key);
        C before = held == null ? empty : held.value();
        long since = held == null ? tuple.offset() : held.offset();
        KnotRequests requests = new KnotRequests(name, key, openInferences);
        C clew = take(before, key, fact, requests, effects);
        if (clew == null) {
            return;
        }
        effects.heard(id());
        if (!requests.release(request -> effects.emit(id(), since, request))
                && knot instanceof BuiltInKnot<C> builtIn) {
            clew = builtIn.takeWithoutAsking(before, fact, key);
        }
        boolean isReady = !effects.isHalted()
                && test(key, clew, effects)
                && effects.emit(id(), since, new Emission(Kind.KNOT_READY, key, about(clew)));
        // The deadline comes first, while the clew still shows where it began.
        C left = isReady && listen.resetsWhenReady() ? afterReset(clew) : clew;
        if (!isReady) {
            store(key, clew, since, false, effects);
        }
        updateDeadline(tuple, left, isReady, effects);
        if (isReady) {
            boolean goesOn = !listen.resetsWhenReady() || holdsFacts(left);
            store(key, left, goesOn ? since : tuple.offset() + 1, !listen.resetsWhenReady(), effects);
        }
    }

    private @Nullable C take(C clew, @Nullable String key, Fact fact, KnotRequests requests, Effects effects) {
        if (knot instanceof BuiltInKnot<C> builtIn) {
            return builtIn.take(
                    clew, fact, new BuiltInKnot.Occasion(key, requests, note -> effects.note(id() + " " + note)));
        }
        return knot.matches(fact) ? requireNonNull(knot.wind(clew, fact, requests), "wind returned null") : null;
    }

    /** A condition that errs is reported and counts as false, so the clew's deadline still runs. */
    private boolean test(@Nullable String key, C clew, Effects effects) {
        try {
            return knot instanceof BuiltInKnot<C> builtIn ? builtIn.test(clew, key) : knot.test(clew);
        } catch (ExpressionException e) {
            fail(key, e, effects);
            return false;
        }
    }

    /** A readiness ends a timeout. Other deadlines go on while something is left; one whose {@code until} errs stays as it is. */
    private void updateDeadline(Tuple wound, C left, boolean wasReady, Effects effects) {
        String key = wound.key();
        Expiry expiry = listen.expiry();
        if (wasReady && (expiry == null || !expiry.restarts() || !holdsFacts(left))) {
            cancelDeadline(key, effects);
        } else if (expiry != null && expiry.span() != null) {
            if (expiry.restarts() || !deadlines.runsOn(key)) {
                deadlines.setAfter(key, expiry.span(), wound.offset(), logOf(key, effects));
            }
        } else if (expiry != null && expiry.until() != null && knot instanceof BuiltInKnot<C> builtIn) {
            try {
                Json time = expiry.until().evaluate(builtIn.variables(left, key), JsonNull.NULL);
                if (time.isNull()) {
                    cancelDeadline(key, effects);
                } else {
                    deadlines.setAt(key, expiry.until().timeIn(time), wound.offset(), logOf(key, effects));
                }
            } catch (ExpressionException e) {
                fail(key, e, effects);
            }
        }
    }

    /** What a strategy of the host's keeps at a reset is its own affair. */
    private boolean holdsFacts(C clew) {
        return knot instanceof BuiltInKnot<C> builtIn && builtIn.holdsFacts(clew);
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
        }
        try {
            JsonObject about = about(clewOn(key));
            boolean isAnnounced = emit(key, FactTypes.KNOT_EXPIRED, about, effects);
            if (listen.expiry() != null && listen.expiry().writes() != null) {
                emit(key, listen.expiry().writes(), about.path("understanding").asObject(), effects);
            }
            // One that is too large to be announced goes all the same, or nothing would ever end it.
            if (isAnnounced || effects.isHalted()) {
                reset(key, clewOn(key), fired.offset() + 1, effects);
            }
        } catch (RuntimeException | StackOverflowError e) {
            fail(key, e, effects);
        }
    }

    /** The timer with this uid will not fire. The clew stays. */
    void loseDeadline(@Nullable String key, Json uid) {
        deadlines.end(key, uid);
    }

    private void reset(@Nullable String key, C clew, long since, Effects effects) {
        C left = afterReset(clew);
        store(key, left, holdsFacts(left) ? clews.since(key, since) : since, false, effects);
    }

    private C afterReset(C clew) {
        return clew.equals(empty) ? empty : requireNonNull(knot.reset(clew), "reset returned null");
    }

    /** A fact that a built-in knot cannot take says nothing against its clew, which is kept. The host's own code may have spoilt one. */
    private void fail(@Nullable String key, Throwable problem, Effects effects) {
        if (emit(key, FactTypes.KNOT_FAILED, JsonObject.of("knotId", name, "reason", Reasons.of(problem)), effects)
                && !(knot instanceof BuiltInKnot)) {
            forget(key, effects);
        }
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
        } else if (logged.isFact(FactTypes.INFERENCE_REQUEST) && knot instanceof BuiltInKnot<C> builtIn) {
            String uid = CorrelationId.in(key, logged.fact()).uid();
            C clew = builtIn.asked(clewOn(key), uid, (int) numberIn(logged, '#').orElse(0));
            store(key, clew, clews.since(key, logged.offset()), false, effects);
        } else if (!acted && isReady && !listen.resetsWhenReady()) {
            store(key, clewOn(key), clews.since(key, logged.offset()), true, effects);
        } else if (!acted && (isReady || logged.isFact(FactTypes.KNOT_EXPIRED))) {
            try {
                cancelDeadline(key, effects);
                reset(key, clewOn(key), logged.offset(), effects);
            } catch (RuntimeException | StackOverflowError e) {
                fail(key, e, effects);
            }
        }
    }

    private C clewOn(@Nullable String key) {
        Wait<C> held = clews.get(key);
        return held == null ? empty : held.value();
    }

    private void store(@Nullable String key, C clew, long since, boolean rests, Effects effects) {
        if (clew.equals(empty)) {
            clews.remove(key);
        } else {
            boolean isAtRest = rests || (knot instanceof BuiltInKnot<C> builtIn && builtIn.rests(clew));
            clews.put(key, clew, since, isAtRest, effects.time());
        }
    }

    private void cancelDeadline(@Nullable String key, Effects effects) {
        deadlines.cancel(key, logOf(key, effects));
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
        return clews.footprintOn(key);
    }

    boolean gathers(String factType) {
        return factTypes.contains(factType) && knot instanceof BuiltInKnot<C> builtIn && builtIn.gathers(factType);
    }

    /** Whether it grades with the standard integrator, which may be for want of the host's own. */
    public boolean usesStandardIntegrator() {
        return knot instanceof BuiltInKnot<C> builtIn && builtIn.usesStandardIntegrator();
    }

    public int deadlineCount() {
        return deadlines.size();
    }

    /** What the key's clew holds: the understanding that it would announce. Empty if its strategy cannot say yet. */
    public JsonObject contentOn(@Nullable String key) {
        try {
            return requireNonNull(knot.understanding(clewOn(key)));
        } catch (RuntimeException | AssertionError | LinkageError | StackOverflowError e) {
            return JsonObject.EMPTY;
        }
    }

    /** How many values of {@code unique_by} each of the key's slots remembers. */
    public Map<String, Integer> seenOn(@Nullable String key) {
        return knot instanceof BuiltInKnot<C> builtIn ? builtIn.seen(clewOn(key)) : Map.of();
    }

    JsonObject emptySlots() {
        return knot instanceof BuiltInKnot<C> builtIn ? builtIn.emptySlots() : JsonObject.EMPTY;
    }

    /** How far the key's clew has come by now. The result may be taken later, on any thread. */
    public Supplier<Progress> progressOn(@Nullable String key) {
        C clew = clewOn(key);
        return () -> knot instanceof BuiltInKnot<C> builtIn
                ? builtIn.progress(clew)
                : new Progress(List.of(), List.of(), "more of " + String.join(", ", new TreeSet<>(factTypes)), false);
    }

    @Override
    Optional<String> lossUnder(Definition.Body successor) {
        return clews.keys().isEmpty()
                ? Optional.empty()
                : Optional.of(id() + " holds facts for " + describeKeys(clews.keys()));
    }

    @Override
    void retire(@Nullable ActiveDefinition successor, Effects effects) {
        clews.clear();
        deadlines.keys().forEach(key -> cancelDeadline(key, effects));
    }

    @Override
    Optional<Rows> cut() {
        return knot.codec().map(codec -> Rows.concat(List.of(clews.cut(codec::save), deadlines.cut())));
    }

    @Override
    void restore(Row row) {
        switch (row.tag()) {
            case "held" -> clews.restore(row, knot.codec().orElseThrow()::load);
            case "deadline" -> deadlines.restore(row);
            default -> throw row.unknown();
        }
    }
}
