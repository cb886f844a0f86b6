package dev.bowline.core.internal.log;

import static java.util.Objects.requireNonNull;

import dev.bowline.core.DefinitionId;
import dev.bowline.core.Emission;
import dev.bowline.core.Fact;
import dev.bowline.core.Kind;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.CorrelationId;
import dev.bowline.core.internal.Digest;
import dev.bowline.core.internal.FactTypes;
import dev.bowline.core.internal.Partition;
import dev.bowline.core.internal.Row;
import dev.bowline.core.internal.Rows;
import dev.bowline.core.internal.definition.Handover;
import dev.bowline.core.internal.definition.Items;
import dev.bowline.core.internal.waiting.Wait;
import dev.bowline.core.internal.waiting.WaitIndex;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonNull;
import dev.bowline.core.json.JsonNumber;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.reading.Entry;
import dev.bowline.core.reading.Waiting;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The open work of a machine, as its log shows it: requests with no final answer, failures, running timers and schedules, and facts for other
 * partitions. It alone joins answers to requests, by key and uid and never by position. Not thread-safe.
 */
public final class Ledger {
    private static final Comparator<Wait<?>> OLDEST_FIRST = Comparator.comparingLong(Wait::order);

    private final WaitIndex waits;
    private final KeyedTable<Uid, Wait<OpenRequest>> open;
    final RequestsOfKnots ofKnots;
    private final Timers timers;
    private final FailureLedger failures;
    private final SerialRequests serial;
    private final Forwards forwards;
    private final OpenLists lists;
    private final Schedules schedules = new Schedules();
    private final Chains chains = new Chains();
    private final Repeats repeats = new Repeats();
    final Origins origins = new Origins();

    /** The unfold that this wave answers. The first tuple that it sowed closed it. */
    private @Nullable OpenRequest unfolded;

    /** The offset of the last {@code sys.arrived} or firing of a schedule, which is the cause of the fact after it. */
    private long lead = Entry.NONE;

    Ledger(WaitIndex waits, AskingKnots knots) {
        this.waits = waits;
        this.ofKnots = new RequestsOfKnots(knots, chains, waits.stateSize());
        this.open = new KeyedTable<>(waits.stateSize(), wait -> wait.value().footprint());
        this.timers = new Timers(waits.stateSize(), chains, origins);
        this.lists = new OpenLists(waits.stateSize());
        this.failures = new FailureLedger(waits);
        this.serial = new SerialRequests(waits.stateSize());
        this.forwards = new Forwards(waits.stateSize());
    }

    /**
     * Takes the next tuple of the log, and reports what it changes. If it was submitted about a request, timer or failure, the
     * result has that as its cause.
     */
    Entry read(Entry entry, CommitStamp commit, Consumer<Change> changes) {
        Entry read = readTuple(entry, commit, changes);
        ofKnots.read(entry);
        return read;
    }

    private Entry readTuple(Entry entry, CommitStamp commit, Consumer<Change> changes) {
        Tuple tuple = entry.tuple();
        Fact fact = tuple.kind() == Kind.FACT ? tuple.fact() : null;
        if (tuple.kind().isDefinition() && tuple.key() == null) {
            readDefinition(entry);
        } else if (fact != null && entry.by() != null && !FactTypes.isReserved(fact.type())) {
            return readWritten(entry);
        }
        // Whatever an unfold sows answers it. Other implementations put only its head facts on the request's key.
        String sower = sowerOf(tuple.kind(), tuple.payload());
        if (sower != null) {
            OpenRequest request = unfoldNamed(tuple.key(), sower);
            if (request != null) {
                unfolded = close(request, JsonNull.NULL, changes);
            }
            if (unfolded != null && unfolded.uid().equals(sower)) {
                return about(entry, unfolded);
            }
        }
        if (fact == null) {
            return entry;
        } else if (fact.type().equals(FactTypes.FORWARDED)) {
            return readForwarded(entry, commit, changes);
        }
        String uid = fact.data().text("uid");
        Entry read = uid == null ? readWithoutUid(entry, fact, commit) : readWithUid(entry, fact, uid, commit, changes);
        return lead != Entry.NONE && lead == entry.offset() - 1 ? about(read, null, lead) : read;
    }

    private void readDefinition(Entry entry) {
        DefinitionId id = DefinitionId.definedBy(entry.tuple().emission());
        if (id.namesKnot()) {
            schedules.define(entry);
        }
        Handover.in(entry.tuple().emission()).ifPresent(handover -> {
            if (handover.dropsSimulations()) {
                serial.endAllOf(handover.from().id());
                failures.dropAllOf(handover.from());
            }
            if (!handover.from().equals(id)) {
                rename(handover.from(), id);
            }
        });
    }

    private void rename(DefinitionId from, DefinitionId to) {
        List<Wait<OpenRequest>> asked = requestsOf(from);
        asked.forEach(wait -> wait.update(wait.value().askedBy(to)));
        waits.pass(Waiting.Kind.REQUEST, asked, from, to);
        failures.rename(from, to);
        if (to.namesKnot()) {
            timers.rename(from.id(), to.id());
        } else {
            serial.rename(from.id(), to.id());
        }
    }

    /** A fact that a knot or bind wrote answers nothing, whatever its fields. If it tells of failures and a knot collects it, they
     * are handled.
     */
    private Entry readWritten(Entry entry) {
        boolean isCollected = !entry.heardBy().isEmpty();
        OpenLists.OpenList list = lists.endWith(entry);
        if (list != null) {
            origins.goOnFrom(list.origin());
            list.items().forEach(item -> failures.endItem(list.id().key(), item, isCollected));
        } else if (isCollected && failures.unhandledCount() > 0) {
            failures.unhandledAt(entry.tuple().key(), entry.cause())
                    .filter(wait -> wait.value().request() != null
                            && wait.owner().equals(entry.by())
                            && !wait.owner().namesKnot())
                    .ifPresent(failures::dismiss);
        }
        return entry;
    }

    /** The fact within may be an answer, which closes its request here. */
    private Entry readForwarded(Entry entry, CommitStamp commit, Consumer<Change> changes) {
        Tuple held = Partition.unwrap(entry.tuple());
        Fact fact = held.fact();
        String uid = fact.data().text("uid");
        boolean isWritten = entry.by() != null;
        if (isWritten) {
            readWritten(entry);
        }
        OpenRequest request = uid == null || isWritten
                ? null
                : close(resultOf(held.key(), fact, uid), fact.data().path("result"), changes);
        Partition.indexIn(entry.tuple().fact().data().path("partition")).ifPresent(to -> {
            Forward forward = new Forward(
                    to,
                    forwards.sent(to) + 1,
                    entry.offset(),
                    entry.tuple().key(),
                    held.emission(),
                    origins.ofSequel(held, commit),
                    chains.crossing(entry.offset()),
                    entry.trace());
            forwards.add(forward);
            changes.accept(new Change.Forwarded(forward));
        });
        return request == null ? entry : about(entry, request);
    }

    private static @Nullable String sowerOf(Kind kind, JsonObject payload) {
        return (kind == Kind.FACT ? payload.path("data").asObject() : payload).text("emittedBy");
    }

    private @Nullable OpenRequest unfoldNamed(@Nullable String key, String uid) {
        OpenRequest request = find(key, uid, false);
        return request != null && request.writes() == null ? request : null;
    }

    private @Nullable OpenRequest resultOf(@Nullable String key, Fact fact, String uid) {
        JsonObject data = fact.data();
        OpenRequest asked =
                find(data.has("requestKey") ? data.text("requestKey") : key, uid, FactTypes.isOfKnotsRequest(fact));
        return asked != null && fact.type().equals(asked.writes()) && data.has("result") ? asked : null;
    }

    /** The open request that this emission would close if it were appended, though its type is not the machine's own. */
    public @Nullable OpenRequest answeredBy(Emission emission) {
        String sower = sowerOf(emission.kind(), emission.payload());
        OpenRequest unfold = sower == null ? null : unfoldNamed(emission.key(), sower);
        String uid = emission.payload().path("data") instanceof JsonObject data ? data.text("uid") : null;
        return unfold != null || uid == null || emission.kind() != Kind.FACT
                ? unfold
                : resultOf(emission.key(), emission.fact(), uid);
    }

    private Entry readWithoutUid(Entry entry, Fact fact, CommitStamp commit) {
        if (fact.type().equals(FactTypes.KNOT_FAILED)
                || fact.type().equals(FactTypes.WAVE_HALTED)
                || FactTypes.isFailedBind(fact)) {
            failures.add(entry, null);
            Optional.ofNullable(fact.data().text(Timer.HALTED))
                    .ifPresent(uid -> timers.end(entry.tuple().key(), uid, false));
        } else if (fact.type().equals(FactTypes.FORGOTTEN)) {
            lists.forget(entry.tuple().key());
            timers.on(entry.tuple().key())
                    .forEach(timer -> timers.end(timer.id().key(), timer.id().uid(), false));
        } else if (fact.type().equals(FactTypes.PARTITION)) {
            Partition.in(fact.data()).ifPresent(schedules::keepOnlyThoseOf);
        } else if (fact.type().equals(FactTypes.TIMER_FIRED)) {
            Optional<Schedules.Running> fired = schedules.fired(entry, commit.imported());
            lead = fired.isPresent() ? entry.offset() : lead;
            return fired.map(running -> about(
                            entry,
                            DefinitionId.knot(running.id()),
                            running.definition().offset()))
                    .orElse(entry);
        } else if (fact.type().equals(FactTypes.ARRIVED)) {
            Arrived.in(entry.tuple()).ifPresent(arrived -> {
                lead = entry.offset();
                forwards.arrived(arrived);
                chains.arrived(arrived.chain());
            });
        } else if (fact.type().equals(FactTypes.DISMISSED)
                && fact.data().get("failure") instanceof JsonNumber at
                && at.isLong()) {
            Optional<Wait<FailureLedger.Failed>> failure =
                    failures.unhandledAt(entry.tuple().key(), at.asLong());
            failure.ifPresent(failures::dismiss);
            return failure.map(wait -> about(entry, wait.owner(), wait.offset()))
                    .orElse(entry);
        }
        return entry;
    }

    private Entry readWithUid(Entry entry, Fact fact, String uid, CommitStamp commit, Consumer<Change> changes) {
        JsonObject data = fact.data();
        String key = entry.tuple().key();
        boolean ofKnot = FactTypes.isOfKnotsRequest(fact);
        OpenRequest request = null;
        switch (fact.type()) {
            case FactTypes.SERVICE_REQUEST, FactTypes.INFERENCE_REQUEST -> {
                DefinitionId asker = entry.by() != null && entry.by().namesKnot() == ofKnot
                        ? entry.by()
                        : askerNamedIn(data, ofKnot);
                Items.Place place = ofKnot ? null : Items.placeOf(uid);
                OpenRequest first = place == null ? null : find(key, Items.uidOf(place.header(), 0), false);
                Lineage lineage =
                        first == null ? chains.next(entry.offset()) : chains.beside(first.lineage(), entry.offset());
                Digest name = origins.keyOf(entry.tuple());
                enter(OpenRequest.of(entry, asker, commit, lineage, name, repeats), entry.time(), data, changes);
            }
            case FactTypes.SERVICE_EACH -> lists.begin(entry.tuple(), origins.ofSequel(entry.tuple(), commit));
            case FactTypes.SERVICE_REASONING, FactTypes.INFERENCE_REASONING -> request = find(key, uid, ofKnot);
            case FactTypes.INFERENCE_RESPONSE -> request = close(find(key, uid, true), JsonNull.NULL, changes);
            case FactTypes.SERVICE_FAILED, FactTypes.INFERENCE_FAILED -> {
                request = close(find(key, uid, ofKnot), JsonNull.NULL, entry.by() != null, changes);
                if (request != null && !ofKnots.isSettled(request, entry)) {
                    failures.add(entry, request);
                }
            }
            case FactTypes.SENT, FactTypes.REDELIVERED, FactTypes.RETRY -> {
                request = openOrFailed(new CorrelationId(key, uid))
                        .filter(named -> JsonNumber.of(named.offset()).equals(data.get("request")))
                        .findFirst()
                        .orElse(null);
                if (request != null && fact.type().equals(FactTypes.RETRY)) {
                    reopen(request, entry, commit, changes);
                } else if (request != null) {
                    recordSend(request, request.attempt() + (fact.type().equals(FactTypes.SENT) ? 0 : 1), changes);
                }
            }
            case FactTypes.TIMER_SET -> timers.set(entry, commit);
            case FactTypes.TIMER_FIRED, FactTypes.TIMER_CANCELLED -> {
                Timer timer = timers.end(key, uid, fact.type().equals(FactTypes.TIMER_FIRED));
                if (timer != null) {

                    return about(entry, DefinitionId.knot(timer.knotId()), timer.offset());
                }
            }
            default -> request = close(resultOf(key, fact, uid), data.path("result"), changes);
        }
        if (request != null) {
            lists.mention(request, entry.offset());
        }
        return request == null ? entry : about(entry, request);
    }

    private static DefinitionId askerNamedIn(JsonObject request, boolean ofKnot) {
        String id = String.valueOf(request.text(ofKnot ? "knotId" : "bindId"));
        return ofKnot ? DefinitionId.knot(id) : DefinitionId.bind(id);
    }

    private static Entry about(Entry entry, OpenRequest request) {
        return about(entry, request.asker(), request.offset());
    }

    private static Entry about(Entry entry, @Nullable DefinitionId by, long cause) {
        return entry.cause() == Entry.NONE
                ? new Entry(
                        entry.tuple(),
                        entry.time(),
                        entry.trace(),
                        by,
                        cause,
                        Entry.NONE,
                        entry.heardBy(),
                        entry.notes())
                : entry;
    }

    /** In a log from elsewhere, other facts may cut what one unfold sowed into several waves. */
    void beginWave(CommitStamp commit, long origin) {
        origins.beginWave(origin);
        unfolded = commit.imported() ? unfolded : null;
    }

    void endWave(List<@Nullable String> closedKeys) {
        chains.endWave();
        lists.endWave();
        for (String key : closedKeys) {
            failures.closed(key);
            serial.closed(key, open.on(key));
        }
    }

    @Nullable
    OpenRequest find(@Nullable String key, String uid, boolean ofKnot) {
        Wait<OpenRequest> wait = open.get(key, new Uid(uid, ofKnot));
        return wait == null ? null : wait.value();
    }

    private void enter(OpenRequest request, Instant time, @Nullable JsonObject data, Consumer<Change> changes) {
        Uid uid = Uid.of(request);
        failures.remove(request.key(), uid);
        Wait<OpenRequest> wait = open.get(request.key(), uid);
        if (wait == null) {
            keep(waits.begin(
                    Waiting.Kind.REQUEST,
                    request.asker(),
                    request.key(),
                    request.offset(),
                    time,
                    Wait.Rest.NONE,
                    request));
        } else if (wait.value().offset() == request.offset()) {
            wait.update(request);
        } else {
            // Another implementation has used the uid again.
            open.remove(request.key(), uid);
            wait.update(request);
            open.add(request.key(), uid, wait);
        }
        offer(request, data, changes);
    }

    private void keep(Wait<OpenRequest> wait) {
        open.add(wait.key(), Uid.of(wait.value()), wait);
        serial.join(wait.value());
        ofKnots.opened(wait);
    }

    private void offer(OpenRequest request, @Nullable JsonObject data, Consumer<Change> changes) {
        if (request.isOfKnot()) {
            changes.accept(new Change.Opened(request, data, ofKnots.resume(request), null));
        } else if (serial.mayGo(request)) {
            OpenLists.OpenList list = lists.of(request);
            changes.accept(
                    new Change.Opened(request, data, serial.resume(request), list == null ? null : list.scope()));
        }
    }

    private @Nullable OpenRequest close(@Nullable OpenRequest request, Json result, Consumer<Change> changes) {
        return close(request, result, false, changes);
    }

    /** What is derived comes in the middle of a wave, and so leaves that wave in the chain that it is in. */
    private @Nullable OpenRequest close(
            @Nullable OpenRequest request, Json result, boolean isDerived, Consumer<Change> changes) {
        if (request != null) {
            waits.end(Waiting.Kind.REQUEST, requireNonNull(open.remove(request.key(), Uid.of(request))));
            ofKnots.closed(request);
            if (isDerived) {
                chains.dropped(request.lineage());
            } else {
                chains.closed(request.lineage(), !request.work().awaitsCaller());
            }
            changes.accept(new Change.Closed(request));
            CorrelationId next = serial.leave(request, result);
            if (next != null) {
                offer(requireNonNull(find(next.key(), next.uid(), false)), null, changes);
            }
        }
        return request;
    }

    private void recordSend(OpenRequest request, int attempt, Consumer<Change> changes) {
        Wait<OpenRequest> wait = open.get(request.key(), Uid.of(request));
        if (wait != null) {
            wait.update(request.sent(attempt));
            changes.accept(new Change.SendRecorded(wait.value()));
        }
    }

    /** A retry by hand starts a new chain. */
    private void reopen(OpenRequest request, Entry retry, CommitStamp commit, Consumer<Change> changes) {
        if (current(request).isPresent()) {
            chains.closed(request.lineage(), false);
        }
        OpenRequest.Standing standing = commit.imported() ? OpenRequest.Standing.HELD : OpenRequest.Standing.RETRIED;
        enter(
                request.with(new Lineage(retry.offset(), 1, 1), request.attempt(), standing),
                retry.time(),
                null,
                changes);
    }

    /** Whether it was for an item of a list that has had its one fact. */
    boolean isOfEndedList(OpenRequest request) {
        return !request.isOfKnot() && Items.placeOf(request.uid()) != null && lists.of(request) == null;
    }

    @Nullable
    OpenRequest awaitingCaller(CorrelationId id) {
        return Stream.of(find(id.key(), id.uid(), false), find(id.key(), id.uid(), true))
                .filter(request -> request != null && request.work().awaitsCaller())
                .findFirst()
                .orElse(null);
    }

    /** Whether an earlier request of its serial bind has yet to be answered. */
    public boolean isQueued(OpenRequest request) {
        return !serial.mayGo(request);
    }

    /** The request as it stands now, if it is still open. */
    Optional<OpenRequest> current(OpenRequest request) {
        return Optional.ofNullable(find(request.key(), request.uid(), request.isOfKnot()))
                .filter(found -> found.offset() == request.offset());
    }

    public Stream<OpenRequest> openOrFailed(CorrelationId id) {
        return Stream.of(
                        find(id.key(), id.uid(), false),
                        find(id.key(), id.uid(), true),
                        failures.retryable(id.key(), new Uid(id.uid(), false)),
                        failures.retryable(id.key(), new Uid(id.uid(), true)))
                .filter(Objects::nonNull);
    }

    /** About how much heap the key's open requests and failures take. */
    public long footprintOn(@Nullable String key) {
        return open.footprintOn(key) + failures.footprintOn(key) + lists.footprintOn(key);
    }

    /** The key's open requests, oldest first. */
    public List<Wait<OpenRequest>> requestsOn(@Nullable String key) {
        return open.on(key);
    }

    /** The open requests of one knot or bind. It looks at all. */
    public List<Wait<OpenRequest>> requestsOf(DefinitionId asker) {
        return open.all().stream().filter(wait -> wait.owner().equals(asker)).toList();
    }

    /** The keys on which a bind's graph has a saved state or may yet have, by an open request or the retry of an unhandled one. */
    public Set<@Nullable String> simulationsOf(DefinitionId bind) {
        Set<@Nullable String> keys = serial.keysOf(bind.id());
        failures.allOf(bind).stream().filter(wait -> !wait.rests()).forEach(wait -> keys.add(wait.key()));
        return keys;
    }

    public boolean hasOpenRequests() {
        return open.size() > 0;
    }

    public Timers timers() {
        return timers;
    }

    public Schedules schedules() {
        return schedules;
    }

    public FailureLedger failures() {
        return failures;
    }

    public Forwards forwards() {
        return forwards;
    }

    /** When the first timer or schedule falls due. */
    public Optional<Instant> nextDeadline() {
        return Stream.concat(
                        Stream.ofNullable(timers.next()).map(Timer::due),
                        Stream.ofNullable(schedules.next()).map(Schedules.Running::due))
                .min(Comparator.naturalOrder());
    }

    public OpenWork openWork() {
        Optional<Instant> oldest = waits.oldestFirst(Waiting.Kind.REQUEST, null, -1)
                .findFirst()
                .map(listed -> listed.item().time());
        return new OpenWork(
                open.size(),
                oldest,
                failures.unhandledCount(),
                nextDeadline(),
                waits.stateSize().bytes());
    }

    void holdRequests() {
        for (Wait<OpenRequest> wait : open.sorted(OLDEST_FIRST)) {
            OpenRequest request = wait.value();
            wait.update(request.with(request.lineage(), request.attempt(), OpenRequest.Standing.HELD));
        }
    }

    /** The oldest first. */
    public Stream<OpenRequest> openRequests() {
        return open.sorted(OLDEST_FIRST).stream().map(Wait::value);
    }

    /** What a machine that has just started must take up. */
    public List<Change> afterRestart() {
        List<Change> changes = new ArrayList<>();
        for (Wait<OpenRequest> wait : open.sorted(OLDEST_FIRST)) {
            OpenRequest request = wait.value();
            boolean isNew = request.standing() == OpenRequest.Standing.NEW;
            offer(
                    isNew
                            ? request.with(request.lineage(), request.attempt(), OpenRequest.Standing.RECOVERED)
                            : request,
                    null,
                    changes::add);
        }
        forwards.undelivered().map(Change.Forwarded::new).forEach(changes::add);

        return changes;
    }

    Rows cut() {
        return Rows.concat(List.of(
                lists.cut(),
                schedules.cut(),
                Wait.cut("open", open.sorted(OLDEST_FIRST), OpenRequest::toJson),
                failures.cut(),
                timers.cut(),
                serial.cut(),
                chains.cut(),
                forwards.cut()));
    }

    void restore(Row row) {
        switch (row.tag()) {
            case "open" -> {
                OpenRequest request = OpenRequest.fromJson(row.get(1), repeats);
                keep(waits.restore(Waiting.Kind.REQUEST, request.asker(), row, request));
            }
            case "scope" -> lists.restore(row);
            case "schedule", "schedules" -> schedules.restore(row);
            case "failed" -> failures.restore(row, repeats);
            case "timer" -> timers.add(Timer.fromRow(row, repeats));
            case "graph", "ending" -> serial.restore(row);
            case "chain" -> chains.restore(row);
            case "link", "forward" -> forwards.restore(row);
            default -> throw row.unknown();
        }
    }
}
