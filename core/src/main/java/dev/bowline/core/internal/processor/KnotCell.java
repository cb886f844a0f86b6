package dev.bowline.core.internal.processor;

import static java.util.Objects.requireNonNull;

import dev.bowline.core.Emission;
import dev.bowline.core.Fact;
import dev.bowline.core.Kind;
import dev.bowline.core.Knot;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.Durations;
import dev.bowline.core.internal.FactTypes;
import dev.bowline.core.internal.Fields;
import dev.bowline.core.internal.Reasons;
import dev.bowline.core.internal.Row;
import dev.bowline.core.internal.Rows;
import dev.bowline.core.internal.expression.ExpressionException;
import dev.bowline.core.internal.knot.BuiltInKnot;
import dev.bowline.core.internal.knot.Progress;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Runs one knot: keeps its clews, calls its five operations in order, and adds what every strategy gets alike, namely
 * {@code reset}, {@code reset_on} and deadlines.
 */
public final class KnotCell<C> extends ActiveDefinition {
    private final Knot<C> knot;
    private final C empty;
    private final Set<String> factTypes;
    private final Set<String> resetOn;
    private final boolean resetsWhenReady;
    private final @Nullable String timeout;

    private final Map<@Nullable String, C> clews = new HashMap<>();

    /** For each key with a running timer, the offset of the fact that started it. That makes its uid unique. */
    private final Map<@Nullable String, Long> deadlines = new HashMap<>();

    KnotCell(Emission definition, Knot<C> knot) {
        super(definition);
        Json declared = definition.payload().path("config").path("wind");
        Fields wind = new Fields(declared instanceof JsonObject object ? object : JsonObject.EMPTY);
        this.knot = knot;
        this.empty = knot.emptyClew();
        this.factTypes = Set.copyOf(knot.factTypes());
        this.resetOn = Set.copyOf(wind.list("reset_on", Json::asString));
        this.resetsWhenReady = wind.choice("reset", "on_ready", "never").equals("on_ready");
        this.timeout = wind.textOrNull("timeout");
        if (timeout != null) {
            Durations.parse(timeout);
        }
    }

    @Override
    Set<String> listensTo() {
        Set<String> types = new HashSet<>(factTypes);
        types.addAll(resetOn);
        return types;
    }

    void offer(Tuple tuple, Fact fact, Set<CorrelationId> openInferences, Effects effects) {
        String key = tuple.key();
        try {
            if (resetOn.contains(fact.type())) {
                reset(key, effects);
            }
            if (factTypes.contains(fact.type()) && knot.matches(fact)) {
                wind(tuple, fact, openInferences, effects);
            }
        } catch (RuntimeException | StackOverflowError e) {
            fail(key, e, effects);
        }
    }

    private void wind(Tuple tuple, Fact fact, Set<CorrelationId> openInferences, Effects effects) {
        String key = tuple.key();
        C before = clews.getOrDefault(key, empty);
        if (knot instanceof BuiltInKnot<C> builtIn && builtIn.ignores(before, fact)) {
            return;
        }
        KnotRequests requests = new KnotRequests(id(), key, openInferences);
        C clew = requireNonNull(knot.wind(before, fact, requests), "wind returned null");
        store(key, clew);
        effects.gathered(this, tuple);
        requests.release(request -> effects.emit(this, request));
        if (test(key, clew, effects)) {
            JsonObject ready = JsonObject.of("knotId", id(), "understanding", understanding(clew));
            effects.emit(this, new Emission(Kind.KNOT_READY, key, ready));
            cancelDeadline(key, effects);
            if (resetsWhenReady) {
                reset(key, effects);
            }
        } else if (timeout != null && deadlines.putIfAbsent(key, tuple.offset()) == null) {
            emit(key, FactTypes.TIMER_SET, timer(tuple.offset()).with("after", timeout), effects);
        }
    }

    /** A condition that errs is reported and counts as false, so the clew's deadline still runs. */
    private boolean test(@Nullable String key, C clew, Effects effects) {
        try {
            return knot.test(clew);
        } catch (ExpressionException e) {
            fail(key, e, effects);
            return false;
        }
    }

    private JsonObject understanding(C clew) {
        return requireNonNull(knot.understanding(clew), "understanding returned null");
    }

    /** Expires the clew, if this {@code timer.fired} is the one that it awaits. */
    void expire(Tuple fired, String uid, Effects effects) {
        String key = fired.key();
        Long startedAt = deadlines.get(key);
        if (startedAt == null || !uid.equals(timerUid(startedAt))) {
            return;
        }
        deadlines.remove(key);
        try {
            JsonObject expired =
                    JsonObject.of("knotId", id(), "understanding", understanding(clews.getOrDefault(key, empty)));
            emit(key, FactTypes.KNOT_EXPIRED, expired, effects);
            reset(key, effects);
        } catch (RuntimeException | StackOverflowError e) {
            fail(key, e, effects);
        }
    }

    private void reset(@Nullable String key, Effects effects) {
        cancelDeadline(key, effects);
        C clew = clews.get(key);
        if (clew != null) {
            store(key, requireNonNull(knot.reset(clew), "reset returned null"));
        }
        effects.cleared(this, key);
    }

    /** A failed expression says nothing against the clew, so it is kept. Any other exception loses it. */
    private void fail(@Nullable String key, Throwable problem, Effects effects) {
        emit(key, FactTypes.KNOT_FAILED, JsonObject.of("knotId", id(), "reason", Reasons.of(problem)), effects);
        if (!(problem instanceof ExpressionException)) {
            forget(key, effects);
        }
    }

    void forget(@Nullable String key, Effects effects) {
        cancelDeadline(key, effects);
        if (clews.remove(key) != null) {
            effects.cleared(this, key);
        }
    }

    private void store(@Nullable String key, C clew) {
        if (clew.equals(empty)) {
            clews.remove(key);
        } else {
            clews.put(key, clew);
        }
    }

    private void cancelDeadline(@Nullable String key, Effects effects) {
        Long startedAt = deadlines.remove(key);
        if (startedAt != null) {
            emit(key, FactTypes.TIMER_CANCELLED, timer(startedAt), effects);
        }
    }

    private JsonObject timer(long startedAt) {
        return JsonObject.of("knotId", id(), "uid", timerUid(startedAt));
    }

    private String timerUid(long startedAt) {
        return id() + "@" + startedAt;
    }

    private void emit(@Nullable String key, String factType, JsonObject data, Effects effects) {
        effects.emit(this, new Fact(factType, data).on(key));
    }

    /** The keys whose clews hold something and are not ready. A clew that is never reset rests while it is ready. */
    public List<@Nullable String> waitingKeys() {
        return clews.keySet().stream()
                .filter(key -> resetsWhenReady || !rests(key))
                .toList();
    }

    private boolean rests(@Nullable String key) {
        return test(key, clews.getOrDefault(key, empty), (by, emission) -> {});
    }

    public Progress progress(@Nullable String key) {
        if (knot instanceof BuiltInKnot<C> builtIn) {
            return builtIn.progress(clews.getOrDefault(key, empty));
        }
        return new Progress(List.of(), List.of(), "more of " + String.join(", ", new TreeSet<>(factTypes)), false);
    }

    @Override
    Optional<String> lossUnder(@Nullable ActiveDefinition successor) {
        return clews.isEmpty()
                ? Optional.empty()
                : Optional.of("knot " + id() + " holds facts for " + Bind.keys(clews.keySet()));
    }

    @Override
    void retire(@Nullable ActiveDefinition successor, Effects effects) {
        // In the order they were set: a hash map's order would differ after a snapshot.
        deadlines.entrySet().stream()
                .sorted(Map.Entry.comparingByValue())
                .forEachOrdered(
                        entry -> emit(entry.getKey(), FactTypes.TIMER_CANCELLED, timer(entry.getValue()), effects));
    }

    @Override
    Optional<Rows> cut() {
        return knot.codec()
                .map(codec -> Rows.concat(List.of(
                        Rows.of(clews, (key, clew) -> Row.of("clew", key, codec.save(clew))),
                        Rows.of(deadlines, (key, startedAt) -> Row.of("deadline", key, startedAt)))));
    }

    @Override
    void restore(Row row) {
        switch (row.tag()) {
            case "clew" ->
                clews.put(row.textOrNull(1), knot.codec().orElseThrow().load(row.get(2)));
            case "deadline" -> deadlines.put(row.textOrNull(1), row.number(2));
            default -> throw row.unknown();
        }
    }
}
