package dev.bowline.core.internal.log;

import static java.util.Objects.requireNonNullElse;

import dev.bowline.core.Cause;
import dev.bowline.core.DefinitionId;
import dev.bowline.core.internal.FactTypes;
import dev.bowline.core.internal.Row;
import dev.bowline.core.internal.Rows;
import dev.bowline.core.internal.StateSize;
import dev.bowline.core.internal.waiting.Wait;
import dev.bowline.core.internal.waiting.WaitIndex;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.reading.Entry;
import dev.bowline.core.reading.Reading;
import dev.bowline.core.reading.Waiting;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The failures that still matter: those that nothing has handled, and failed requests that may be retried by hand. A knot or
 * bind that keeps failing on a key has one, its latest.
 */
public final class FailureLedger {
    /** How many are kept that are unhandled, and again how many that are handled. The oldest go first. */
    public static final int KEPT_MAX = 100_000;

    /** Nobody need ever clear those that are handled, so they must leave room for other state even in a small heap. */
    private static final long HANDLED_BYTES_MAX = 32 << 20;

    /** A failure, with its request if it had one. */
    public record Failed(Reading.Failure failure, @Nullable OpenRequest request) {
        private DefinitionId owner() {
            if (request != null) {
                return request.asker();
            }
            return uid().ofKnot() ? DefinitionId.knot(uid().text()) : DefinitionId.bind(uid().text());
        }

        private long footprint() {
            return 300
                    + StateSize.of(failure.reason())
                    + (request == null ? StateSize.of(failure.key()) : request.footprint() - 250);
        }

        private Uid uid() {
            return request == null
                    ? new Uid(
                            requireNonNullElse(failure.subject(), failure.factType()),
                            !failure.factType().equals(FactTypes.BIND_REJECTED))
                    : Uid.of(request);
        }
    }

    private final WaitIndex waits;
    private final KeyedTable<Uid, Wait<Failed>> byKey;
    private final Map<Long, Wait<Failed>> unhandled = new LinkedHashMap<>();

    /** These rest. */
    private final Map<Long, Wait<Failed>> handled = new LinkedHashMap<>();

    private long handledBytes;

    FailureLedger(WaitIndex waits) {
        this.waits = waits;
        this.byKey = new KeyedTable<>(waits.stateSize(), wait -> wait.value().footprint());
    }

    /** Enters a {@code *.failed}, a {@code wave.halted} or a bind's failure. */
    void add(Entry entry, @Nullable OpenRequest request) {
        // A knot winds the failure of its own inference only to learn that it is stalled.
        boolean collected = entry.heardBy().stream().anyMatch(knot -> request == null || !knot.equals(request.asker()));
        boolean cancelled =
                Cause.CANCELLED.wireName().equals(entry.tuple().fact().data().text("cause"));
        add(new Failed(Reading.Failure.of(entry.tuple()), request), entry.time(), collected || cancelled);
    }

    private void add(Failed failed, Instant time, boolean isHandled) {
        String key = failed.failure().key();
        remove(key, failed.uid());
        if (!isHandled || failed.request() != null) {
            keep(waits.begin(
                    Waiting.Kind.FAILURE,
                    failed.owner(),
                    key,
                    failed.failure().offset(),
                    time,
                    Wait.Rest.of(isHandled),
                    failed));
        }
    }

    private void keep(Wait<Failed> wait) {
        Map<Long, Wait<Failed>> kept = wait.rests() ? handled : unhandled;
        byKey.add(wait.key(), wait.value().uid(), wait);
        kept.put(wait.offset(), wait);
        handledBytes += wait.rests() ? wait.value().footprint() : 0;
        while (kept.size() > KEPT_MAX || handledBytes > HANDLED_BYTES_MAX) {
            Wait<Failed> oldest = kept.values().iterator().next();
            remove(oldest.key(), oldest.value().uid());
        }
    }

    void remove(@Nullable String key, Uid uid) {
        Wait<Failed> wait = byKey.remove(key, uid);
        if (wait != null) {
            (wait.rests() ? handled : unhandled).remove(wait.offset());
            handledBytes -= wait.rests() ? wait.value().footprint() : 0;
            waits.end(Waiting.Kind.FAILURE, wait);
        }
    }

    /** The programme has settled the key, perhaps by making up for a failure, so its effect must not happen after all. */
    void closed(@Nullable String key) {
        byKey.on(key).forEach(wait -> remove(key, wait.value().uid()));
    }

    /** Its failures go, so that none of its requests can be retried. */
    void dropAllOf(DefinitionId owner) {
        allOf(owner).forEach(wait -> remove(wait.key(), wait.value().uid()));
    }

    void rename(DefinitionId from, DefinitionId to) {
        List<Wait<Failed>> renamed = allOf(from);
        for (Wait<Failed> wait : renamed) {
            Failed old = wait.value();
            if (old.request() != null) {
                wait.update(new Failed(old.failure(), old.request().askedBy(to)));
            } else {
                Reading.Failure was = old.failure();
                Failed next = new Failed(
                        new Reading.Failure(was.key(), was.offset(), was.factType(), to.id(), was.reason(), false),
                        null);
                remove(wait.key(), next.uid());
                byKey.remove(wait.key(), old.uid());
                wait.update(next);
                byKey.add(wait.key(), next.uid(), wait);
            }
        }
        waits.pass(Waiting.Kind.FAILURE, renamed, from, to);
    }

    List<Wait<Failed>> allOf(DefinitionId owner) {
        return byKey.all().stream().filter(wait -> wait.owner().equals(owner)).toList();
    }

    /** The request's list has ended, so it cannot be retried. Its failure goes if it was handled, or is now. */
    void endItem(@Nullable String key, Uid uid, boolean isHandled) {
        Wait<Failed> wait = byKey.get(key, uid);
        if (wait != null && (isHandled || wait.rests())) {
            remove(key, uid);
        }
    }

    /** Takes it off the list. Its request can still be retried. */
    void dismiss(Wait<Failed> wait) {
        add(wait.value(), wait.time(), true);
    }

    @Nullable
    OpenRequest retryable(@Nullable String key, Uid uid) {
        Wait<Failed> wait = byKey.get(key, uid);
        return wait == null ? null : wait.value().request();
    }

    Optional<Wait<Failed>> unhandledAt(@Nullable String key, long offset) {
        return Optional.ofNullable(unhandled.get(offset)).filter(wait -> Objects.equals(key, wait.key()));
    }

    public Stream<Wait<Failed>> unhandledOn(@Nullable String key) {
        return byKey.on(key).stream().filter(wait -> !wait.rests());
    }

    long footprintOn(@Nullable String key) {
        return byKey.footprintOn(key);
    }

    int unhandledCount() {
        return unhandled.size();
    }

    Rows cut() {
        Function<Failed, Json> save = failed -> JsonArray.of(
                Tallies.save(failed.failure()),
                failed.request() == null ? null : failed.request().toJson());
        return Rows.concat(
                List.of(Wait.cut("failed", unhandled.values(), save), Wait.cut("failed", handled.values(), save)));
    }

    void restore(Row row, Repeats repeats) {
        JsonArray saved = row.get(1).asArray();
        Failed failed = new Failed(
                Tallies.load(saved.get(0)), saved.get(1).isNull() ? null : OpenRequest.fromJson(saved.get(1), repeats));
        keep(waits.restore(Waiting.Kind.FAILURE, failed.owner(), row, failed));
    }
}
