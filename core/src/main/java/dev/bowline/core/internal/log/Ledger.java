package dev.bowline.core.internal.log;

import static java.util.Objects.requireNonNull;

import dev.bowline.core.Fact;
import dev.bowline.core.Kind;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.Durations;
import dev.bowline.core.internal.FactTypes;
import dev.bowline.core.internal.Row;
import dev.bowline.core.internal.Rows;
import dev.bowline.core.internal.processor.CorrelationId;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonNull;
import dev.bowline.core.json.JsonNumber;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.json.JsonString;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The open work of a machine, as its log shows it: requests with no final answer, failed ones that may be retried, and
 * running timers. Answers are joined to requests by key and uid, never by position. Not thread-safe.
 */
public final class Ledger {
    /** How many failed requests can still be retried by hand; the oldest are forgotten first. */
    public static final int FAILED_MAX = 100_000;

    /** A knot and a bind may share an id, and so a uid. */
    record Id(CorrelationId handle, boolean inference) {
        static Id of(OpenRequest request) {
            return new Id(request.handle(), request.isInference());
        }
    }

    private final Map<Id, OpenRequest> open = new LinkedHashMap<>();
    private final FailedRequests failed = new FailedRequests();
    private final Map<CorrelationId, Timer> timers = new LinkedHashMap<>();
    private final SerialRequests strands = new SerialRequests();
    private final Chains chains = new Chains();

    /** Takes the next tuple of the log, and reports what it changes. */
    public void read(Tuple tuple, CommitStamp origin, Consumer<Change> changes) {
        JsonObject fields = tuple.payload();
        if (tuple.kind() == Kind.FACT) {
            Fact fact = tuple.fact();
            fields = fact.data();
            readFact(tuple, fact, origin, changes);
        }
        // Whatever an unfold sows answers it. Other implementations put only its head facts on the request's key.
        if (fields.get("emittedBy") instanceof JsonString uid) {
            OpenRequest request = open.get(new Id(new CorrelationId(tuple.key(), uid.value()), false));
            if (request != null && request.writes() == null) {
                close(request, JsonNull.NULL, changes);
            }
        }
        failed.read(tuple);
    }

    public void endWave() {
        chains.endWave();
    }

    private void readFact(Tuple tuple, Fact fact, CommitStamp origin, Consumer<Change> changes) {
        JsonObject data = fact.data();
        String uid = data.text("uid");
        if (uid == null) {
            return;
        }
        CorrelationId handle = new CorrelationId(tuple.key(), uid);
        switch (fact.type()) {
            case FactTypes.SERVICE_REQUEST, FactTypes.INFERENCE_REQUEST ->
                enter(OpenRequest.of(tuple, origin, chains.next(tuple.offset())), data, changes);
            case FactTypes.INFERENCE_RESPONSE -> close(open.get(new Id(handle, true)), JsonNull.NULL, changes);
            case FactTypes.INFERENCE_FAILED -> fail(new Id(handle, true), changes);
            case FactTypes.SERVICE_FAILED -> fail(new Id(handle, false), changes);
            case FactTypes.REDELIVERED ->
                mentioned(open::get, handle, data).ifPresent(request -> redeliver(request, changes));
            case FactTypes.RETRY ->
                mentioned(open::get, handle, data)
                        .or(() -> mentioned(failed::get, handle, data))
                        .ifPresent(request -> reopen(request, tuple.offset(), origin, changes));
            case FactTypes.TIMER_SET -> setTimer(handle, data, origin, changes);
            case FactTypes.TIMER_FIRED, FactTypes.TIMER_CANCELLED -> {
                if (timers.remove(handle) != null) {
                    changes.accept(new Change.TimerEnded(handle));
                }
            }
            default -> {
                CorrelationId asked = data.has("requestKey") ? new CorrelationId(data.text("requestKey"), uid) : handle;
                OpenRequest request = open.get(new Id(asked, false));
                if (request != null && fact.type().equals(request.writes()) && data.has("result")) {
                    close(request, data.path("result"), changes);
                }
            }
        }
    }

    private void enter(OpenRequest request, @Nullable JsonObject data, Consumer<Change> changes) {
        failed.remove(Id.of(request));
        if (open.put(Id.of(request), request) == null) {
            strands.join(request);
        }
        if (strands.mayGo(request)) {
            changes.accept(new Change.Opened(request, data, strands.resume(request)));
        }
    }

    private void close(@Nullable OpenRequest request, Json result, Consumer<Change> changes) {
        if (request == null) {
            return;
        }
        open.remove(Id.of(request));
        chains.closed(request.lineage(), request.role() != OpenRequest.Role.CALLER);
        changes.accept(new Change.Closed(request));
        CorrelationId next = strands.leave(request, result);
        if (next != null) {
            enter(requireNonNull(open.get(new Id(next, false))), null, changes);
        }
    }

    private void fail(Id id, Consumer<Change> changes) {
        OpenRequest request = open.get(id);
        if (request != null) {
            close(request, JsonNull.NULL, changes);
            failed.add(request);
        }
    }

    private void redeliver(OpenRequest request, Consumer<Change> changes) {
        OpenRequest next = request.atAttempt(request.attempt() + 1);
        open.put(Id.of(next), next);
        changes.accept(new Change.Redelivered(next));
    }

    /** A retry by hand starts a new chain. */
    private void reopen(OpenRequest request, long offset, CommitStamp origin, Consumer<Change> changes) {
        if (open.containsKey(Id.of(request))) {
            chains.closed(request.lineage(), false);
        }
        OpenRequest.Standing standing = origin.imported() ? OpenRequest.Standing.HELD : OpenRequest.Standing.RETRIED;
        enter(request.with(new Lineage(offset, 1, 1), request.attempt(), standing), null, changes);
    }

    private void setTimer(CorrelationId handle, JsonObject data, CommitStamp origin, Consumer<Change> changes) {
        Instant due;
        try {
            due = origin.time().plus(Durations.parse(String.valueOf(data.text("after"))));
        } catch (IllegalArgumentException e) {
            // It is from another implementation's log, and is no deadline of ours.
            return;
        }
        Timer timer = new Timer(handle, String.valueOf(data.text("knotId")), due);
        timers.put(handle, timer);
        changes.accept(new Change.TimerSet(timer));
    }

    private static Optional<OpenRequest> mentioned(
            Function<Id, @Nullable OpenRequest> requests, CorrelationId handle, JsonObject data) {
        return named(requests, handle)
                .filter(request -> JsonNumber.of(request.offset()).equals(data.get("request")))
                .findFirst();
    }

    private static Stream<OpenRequest> named(Function<Id, @Nullable OpenRequest> requests, CorrelationId handle) {
        return Stream.of(false, true)
                .flatMap(inference -> Stream.ofNullable(requests.apply(new Id(handle, inference))));
    }

    /** The request as it stands now, if it is still open. */
    Optional<OpenRequest> current(OpenRequest request) {
        return Optional.ofNullable(open.get(Id.of(request))).filter(found -> found.offset() == request.offset());
    }

    Optional<OpenRequest> openOrFailed(CorrelationId handle) {
        return Stream.concat(named(open::get, handle), named(failed::get, handle))
                .findFirst();
    }

    boolean isRunning(Timer timer) {
        return timers.containsKey(timer.handle());
    }

    public Collection<OpenRequest> openRequests() {
        return Collections.unmodifiableCollection(open.values());
    }

    public Collection<Timer> timers() {
        return Collections.unmodifiableCollection(timers.values());
    }

    /** What a membrane that has just started must take up. */
    public List<Change> afterRestart() {
        List<Change> changes = new ArrayList<>();
        for (OpenRequest request : open.values()) {
            if (strands.mayGo(request)) {
                OpenRequest recovered = request.standing() == OpenRequest.Standing.HELD
                        ? request
                        : request.with(request.lineage(), request.attempt(), OpenRequest.Standing.RECOVERED);
                changes.add(new Change.Opened(recovered, null, strands.resume(request)));
            }
        }
        timers.values().forEach(timer -> changes.add(new Change.TimerSet(timer)));
        return changes;
    }

    Rows cut() {
        return Rows.concat(List.of(
                Rows.of(open.values(), request -> request.toRow("open")),
                failed.cut(),
                Rows.of(
                        timers.values(),
                        timer -> Row.of(
                                "timer",
                                timer.handle().key(),
                                timer.handle().uid(),
                                timer.knotId(),
                                timer.due().toEpochMilli())),
                strands.cut(),
                chains.cut()));
    }

    void restore(Row row) {
        switch (row.tag()) {
            case "open" -> enter(OpenRequest.fromRow(row), null, change -> {});
            case "failed", "closer" -> failed.restore(row);
            case "timer" -> {
                CorrelationId handle = new CorrelationId(row.textOrNull(1), row.text(2));
                timers.put(handle, new Timer(handle, row.text(3), Instant.ofEpochMilli(row.number(4))));
            }
            case "strand" -> strands.restore(row);
            case "chain" -> chains.restore(row);
            default -> throw row.unknown();
        }
    }
}
